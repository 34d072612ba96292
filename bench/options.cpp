#include "options.hpp"

#include <cstdlib>

#include <CLI/CLI.hpp>

namespace bench {
namespace {

// The matrix needs a few rows for its columns to vary, and the peers count in 32 bits.
constexpr int least_power = 10;
constexpr int greatest_power = 31;

constexpr const char* columns_help = R"(Columns:
  ms        median wall-clock time of a warm call that waits; single numbers reach the host
  kernels   launches in that call
  GB/s      the bytes that the workload must move, over its time
  of_copy   that rate as a share of the copy's: the peer's copy, or with no peer Fusile's own
  ratio     peer_ms / ms, so above 1 Fusile is faster
  of_cuda0  the time on cuda0 over the time on this device
  first_ms  the first call, which compiles its kernels unless they are in the cache
Every element of every result is checked, the peers' too. A fault makes the exit status 1.
Peers stand beside the devices of their processor. -DFUSILE_CUDA_PEERS=ON builds those for NVIDIA
cards, and -DFUSILE_OPENMP_PEERS=ON those for the CPU.

`fusile-bench everyday [NAME...]` times everyday array work, and `fusile-bench toolbox [NAME...]` FFTs,
factorisations, convolutions and sparse products. bench/everyday/compare.py runs either beside
NumPy, PyTorch, JAX and CuPy, and checks its checksums against theirs.

`fusile-bench functors [NAME...]` times Thrust programs with ordinary functors, beside nvcc's build.

`fusile-bench streaming` times pipelines of uploads, kernels and downloads beside their slowest stage,
calls beside a long kernel, and rolling maxima beside a deque. Each batch has a sixteenth of the size.

`fusile-bench loops [NAME...]` times plain loops instead, each beside its form with eval on every turn:
  kernels, eval_k     kernels compiled by each form
  cold_ms, eval_cold  the first run in a new process with empty caches, which also opens the device
  ms, eval_ms         the median of later runs; ratio is eval_ms / ms
  memory              the peak of the plain form over that of the other
  tenfold             the time of ten times the turns, over ms)";

std::string expand_power_of_two(const std::string& text) {
  for (int power = 0; power < 63; ++power) {
    if (text == "2^" + std::to_string(power)) return std::to_string(std::int64_t{1} << power);
  }
  return text;
}

}  // namespace

options parse_options(int argc, char** argv) {
  options chosen;
  CLI::App app("Times Fusile's workloads beside their peers, on random f32 data.", "fusile-bench");
  app.footer(columns_help);
  app.add_option("workloads", chosen.filters,
                 "Run only those whose names contain one of these; or everyday, toolbox, "
                 "streaming, loops or functors");
  app.add_option("-d,--device", chosen.devices, "Device ids, such as cuda0,d0 (default: the best)")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("-n,--size", chosen.sizes, "Elements, such as 1000003,2^20 (default: 2^28)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(expand_power_of_two)
      ->check(CLI::Range(std::int64_t{1} << least_power, std::int64_t{1} << greatest_power));
  app.add_option("-s,--seconds", chosen.seconds, "How long to time each side of each row")
      ->check(CLI::Range(0.0, 3600.0))
      ->capture_default_str();
  app.add_flag("--tsv", chosen.tsv, "Print tab-separated values");
  app.add_flag("--host-costs", chosen.host_costs, "Print what warm calls cost the host, and stop");
  app.add_flag("--list", chosen.list, "Print the workloads' names and stop");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& problem) {
    std::exit(app.exit(problem) == 0 ? 0 : 2);
  }
  return chosen;
}

}  // namespace bench
