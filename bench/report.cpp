#include "report.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <string>

#include <fmt/core.h>

namespace bench {
namespace {

struct column {
  std::string_view title;
  std::size_t width;
  bool is_text = false;
};

constexpr std::array<column, 13> layout{{{"workload", 19, true},
                                         {"device", 6, true},
                                         {"elements", 10},
                                         {"ms", 9},
                                         {"kernels", 7},
                                         {"GB/s", 7},
                                         {"of_copy", 7},
                                         {"peer", 17, true},
                                         {"peer_ms", 9},
                                         {"ratio", 6},
                                         {"of_cuda0", 8},
                                         {"first_ms", 9},
                                         {"check", 0, true}}};

using line = std::array<std::string, layout.size()>;

void print(const line& cells, bool tsv) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t width = tsv ? 0 : layout[i].width;
    const std::string padding(width - std::min(width, cells[i].size()), ' ');
    const char* gap = tsv ? "\t" : "  ";
    fmt::print("{}{}", layout[i].is_text ? cells[i] + padding : padding + cells[i],
               i + 1 == cells.size() ? "\n" : gap);
  }
  std::fflush(stdout);
}

// A missing figure is NaN, which carries through every figure derived from it.

double seconds(const std::optional<measurement>& side) {
  return side && side->ok() ? side->seconds : NAN;
}

std::string figure(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

std::string verdict(const row& result) {
  if (result.ok()) return "ok";
  std::string text = "FAILED: " + (result.ours.ok() ? "peer: " + result.peer->fault  //
                                                    : result.ours.fault);
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return text;
}

}  // namespace

void print_heading(bool tsv) {
  line titles;
  std::ranges::transform(layout, titles.begin(), &column::title);
  print(titles, tsv);
}

void print_row(const row& result, bool tsv) {
  const double ours = seconds(result.ours);
  const double rate = result.bytes > 0 ? result.bytes / ours : NAN;
  print({std::string(result.workload), std::string(result.device), std::to_string(result.size),
         figure(ours * 1e3, 4), std::to_string(result.kernels), figure(rate / 1e9, 1),
         figure(rate / result.ceiling.value_or(NAN), 3),
         std::string(result.peer ? result.peer_name : "-"), figure(seconds(result.peer) * 1e3, 4),
         figure(seconds(result.peer) / ours, 3), figure(seconds(result.on_cuda0) / ours, 3),
         figure(result.ours.ok() ? result.ours.first_seconds * 1e3 : NAN, 2), verdict(result)},
        tsv);
}

}  // namespace bench
