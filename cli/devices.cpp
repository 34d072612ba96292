#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include <fusile/device.hpp>

#include "commands.hpp"

namespace cli {
namespace {

using row = std::array<std::string, 6>;

void print_table(const std::vector<row>& rows) {
  std::array<std::size_t, std::tuple_size_v<row>> widths{};
  for (const row& cells : rows) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  for (const row& cells : rows) {
    for (std::size_t i = 0; i + 1 < cells.size(); ++i) fmt::print("{:{}}  ", cells[i], widths[i]);
    fmt::print("{}\n", cells.back());
  }
}

}  // namespace

void list_devices() {
  std::vector<row> rows{{"id", "name", "API", "memory", "f64", "subnormals"}};
  for (const fusile::device& where : fusile::devices()) {
    rows.push_back(
        {where.id(), where.name(), where.api(), fmt::format("{:.1f} GiB", where.memory() / 0x1p30),
         where.has_f64() ? "yes" : "emulated", where.flushes_subnormals() ? "flushed" : "kept"});
  }
  print_table(rows);
  fmt::print("\n");
  for (const auto& [name, reason] : fusile::unavailable_backends()) {
    fmt::print("{} is unavailable: {}\n", name, reason);
  }
}

}  // namespace cli
