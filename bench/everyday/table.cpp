#include "everyday/table.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <stdexcept>

#include <fmt/core.h>

#include "everyday/workloads.hpp"
#include "timing.hpp"

namespace bench {
namespace {

namespace fu = fusile;

constexpr int full_power = 28;
constexpr int max_shrinking = 14;

void print_row(const everyday::workload& work, int shrinking, const options& chosen) {
  everyday::inputs in(shrinking);
  const everyday::job compute = work.prepare(in);
  fu::array result;
  const auto run = [&] {
    result = {};
    result = compute();
    fu::eval(result);
    fu::synchronize();
  };
  fu::synchronize();
  const double first_ms = milliseconds_of(run);

  result = {};
  fu::reset_counters();
  const std::uint64_t input_bytes = fu::counters().bytes_in_use;
  run();
  const auto counted = fu::counters();
  if (counted.kernels_launched == 0)
    throw std::runtime_error(fmt::format("{} ran nothing", work.name));
  const double ms = median_milliseconds(run, chosen.seconds);
  fmt::print("{:{}}\t{}\t{:.4f}\t{:.0f}\t{}\t{:.1f}\t{:.9g}\n", work.name, chosen.tsv ? 1 : 18,
             fu::default_device().id(), ms, first_ms, counted.kernels_launched,
             static_cast<double>(counted.peak_bytes - input_bytes) / (1U << 20U),
             everyday::checksum(result));
}

}  // namespace

void print_everyday_table(const options& chosen) {
  const std::string& group = chosen.filters.front();
  std::vector<everyday::workload> works = everyday::toolbox_workloads();
  if (group == "everyday") {
    works = everyday::fusion_workloads();
    std::ranges::copy(everyday::algorithm_workloads(), std::back_inserter(works));
  }
  if (const std::span names = std::span(chosen.filters).subspan(1); !names.empty()) {
    for (const std::string& name : names) {
      if (std::ranges::count(works, name, &everyday::workload::name) == 0) {
        throw std::runtime_error(fmt::format("{}: there is no \"{}\"; see --list", group, name));
      }
    }
    std::erase_if(works,
                  [&](const auto& work) { return std::ranges::count(names, work.name) == 0; });
  }
  if (chosen.list) {
    for (const everyday::workload& work : works) fmt::print("{}\n", work.name);
    return;
  }
  const auto size = static_cast<std::uint64_t>(chosen.sizes.front());
  const int shrinking = full_power - std::countr_zero(size);
  if (chosen.sizes.size() > 1 || !std::has_single_bit(size) || shrinking < 0 ||
      shrinking > max_shrinking) {
    throw std::runtime_error(group + ": the size must be one power of two, from 2^14 to 2^28");
  }

  std::vector<fu::device> devices(chosen.devices.begin(), chosen.devices.end());
  if (devices.empty()) devices.push_back(fu::default_device());
  fmt::print("{:{}}\tdevice\tms\tfirst_ms\tkernels\tpeak_MiB\tchecksum\n", "workload",
             chosen.tsv ? 1 : 18);
  for (const everyday::workload& work : works) {
    for (const fu::device& where : devices) {
      fu::set_default_device(where);
      print_row(work, shrinking, chosen);
      where.trim();
    }
  }
}

}  // namespace bench
