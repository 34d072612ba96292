#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include <algorithm>
#include <cstdio>
#include <optional>
#include <stdexcept>

#include <fmt/core.h>

#include "everyday/table.hpp"
#include "functors/table.hpp"
#include "host_costs.hpp"
#include "loops/table.hpp"
#include "options.hpp"
#include "peers.hpp"
#include "report.hpp"
#include "streaming.hpp"
#include "workload.hpp"

namespace bench {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The copy comes first whatever the filters, because the other rows are measured against it.
std::vector<workload> choose_workloads(const std::vector<std::string>& filters) {
  std::vector<workload> works = all_workloads();
  works.insert(works.begin(), copy_workload);
  for (const std::string& filter : filters) {
    if (std::ranges::none_of(works, [&](const workload& w) { return contains(w.name, filter); })) {
      throw std::runtime_error(fmt::format("no workload matches \"{}\"; see --list", filter));
    }
  }
  std::erase_if(works, [&](const workload& work) {
    const auto matches = [&](const std::string& filter) { return contains(work.name, filter); };
    return !filters.empty() && work.name != copy_workload.name &&
           std::ranges::none_of(filters, matches);
  });
  return works;
}

std::vector<fu::device> choose_devices(const std::vector<std::string>& ids) {
  if (ids.empty()) return {fu::default_device()};
  std::vector<fu::device> devices(ids.begin(), ids.end());
  return devices;
}

std::vector<peer_group> choose_peers(const std::vector<fu::device>& devices,
                                     const host_inputs& host) {
  std::vector<peer_group> groups;
#ifdef FUSILE_CUDA_PEERS
  const auto is_nvidia = [](const fu::device& where) {
    return where.id().starts_with("cuda") || contains(where.name(), "NVIDIA");
  };
  if (std::ranges::any_of(devices, is_nvidia)) groups.push_back(cuda_peers(host));
#endif
  if (std::ranges::count(devices, "cpu", &fu::device::id) > 0) {
    groups.push_back(openblas_peers(host));
#ifdef FUSILE_OPENMP_PEERS
    groups.push_back(openmp_peers(host));
    groups.push_back(loop_peers(host));
#endif
  }
  return groups;
}

/// Runs workloads of one size on the chosen devices and on the peers, from the same data.
class runner {
 public:
  runner(std::int64_t size, double seconds, const std::vector<fu::device>& devices)
      : seconds_(seconds), host_(size), peers_(choose_peers(devices, host_)) {
    for (const fu::device& where : devices) stations_.push_back({where, {host_, where}});
  }

  /// A row for each device and each of its peers.
  std::vector<row> run(const workload& work) {
    const std::vector<expectation> expected = work.expect(host_);
    const std::vector<rival> rivals = measure_peers(work, expected);
    const std::int64_t elements = work.elements(host_.size);

    std::vector<row> rows;
    for (station& at : stations_) {
      row alone{work.name, at.where.id(), elements, work.bytes_per_element * elements};
      const auto prepare = [&] { return fusile_contender(work, at.inputs, alone.kernels); };
      alone.ours = measure(prepare, expected, seconds_);
      for (row& result : beside(rivals, at.where, alone)) {
        if (work.name == copy_workload.name) {
          const measurement copy = result.peer.value_or(result.ours);
          if (copy.ok()) at.ceiling = result.bytes / copy.seconds;
        }
        result.ceiling = at.ceiling;
        rows.push_back(result);
      }
    }
    compare_with_cuda0(rows);
    return rows;
  }

 private:
  struct station {
    fu::device where;
    device_inputs inputs;
    std::optional<double> ceiling;
  };

  struct rival {
    std::string_view processor;
    std::string_view name;
    measurement result;
  };

  std::vector<rival> measure_peers(const workload& work, const std::vector<expectation>& expected) {
    std::vector<rival> rivals;
    for (const peer_group& group : peers_) {
      for (const peer& other : group.peers) {
        if (other.workload != work.peers_of) continue;
        rivals.push_back({group.processor, other.name, measure(other.prepare, expected, seconds_)});
      }
    }
    return rivals;
  }

  /// The row once for each rival on the same processor, or alone if there is none.
  static std::vector<row> beside(const std::vector<rival>& rivals, const fu::device& where,
                                 const row& alone) {
    std::vector<row> rows;
    for (const rival& other : rivals) {
      if (where.id() != other.processor && !contains(where.name(), other.processor)) continue;
      row& paired = rows.emplace_back(alone);
      paired.peer_name = other.name;
      paired.peer = other.result;
    }
    if (rows.empty()) rows.push_back(alone);
    return rows;
  }

  static void compare_with_cuda0(std::vector<row>& rows) {
    const auto cuda0 = std::ranges::find(rows, "cuda0", &row::device);
    if (cuda0 == rows.end()) return;
    for (row& other : rows) {
      if (other.device != cuda0->device) other.on_cuda0 = cuda0->ours;
    }
  }

  double seconds_;
  host_inputs host_;
  std::vector<peer_group> peers_;
  std::vector<station> stations_;
};

int run(const options& chosen) {
  if (!chosen.filters.empty() && chosen.filters.front() == "loops") {
    return print_loop_table(chosen) ? 0 : 1;
  }
  if (!chosen.filters.empty() && chosen.filters.front() == "streaming") {
    return print_streaming_table(chosen) ? 0 : 1;
  }
  if (!chosen.filters.empty() && chosen.filters.front() == "functors") {
    return print_functor_table(chosen) ? 0 : 1;
  }
  if (!chosen.filters.empty() &&
      (chosen.filters.front() == "everyday" || chosen.filters.front() == "toolbox")) {
    print_everyday_table(chosen);
    return 0;
  }
  const std::vector<workload> works = choose_workloads(chosen.filters);
  if (chosen.list) {
    for (const workload& work : works) fmt::print("{}\n", work.name);
    return 0;
  }
  const std::vector<fu::device> devices = choose_devices(chosen.devices);
  for (const fu::device& where : devices) {
    fmt::print(stderr, "{}: {}, {}\n", where.id(), where.name(), where.api());
  }
  if (chosen.host_costs) {
    for (const fu::device& where : devices) print_host_costs(where);
    return 0;
  }
  print_heading(chosen.tsv);
  bool all_ok = true;
  for (const std::int64_t size : chosen.sizes) {
    runner benchmark(size, chosen.seconds, devices);
    for (const workload& work : works) {
      for (const row& result : benchmark.run(work)) {
        print_row(result, chosen.tsv);
        all_ok = all_ok && result.ok();
      }
    }
  }
  return all_ok ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
#ifdef M_MMAP_MAX
  // The checks fetch gigabytes again and again, and fresh pages would cost more than the rest.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
#endif
  try {
    return bench::run(bench::parse_options(argc, argv));
  } catch (const std::exception& failure) {
    fmt::print(stderr, "fusile-bench: {}\n", failure.what());
    return 1;
  }
}
