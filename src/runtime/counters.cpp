#include "runtime/counters.hpp"

#include <atomic>

#include <fusile/evaluation.hpp>

namespace fusile::runtime {
namespace {

std::atomic<std::uint64_t> launches;
std::atomic<std::uint64_t> compiles;
std::atomic<std::uint64_t> plans;
std::atomic<std::uint64_t> host_fallbacks;
std::atomic<std::uint64_t> bytes_in_use;
std::atomic<std::uint64_t> peak_bytes;

}  // namespace

void count_launch() { ++launches; }
void count_compile() { ++compiles; }
void count_plan() { ++plans; }
void count_host_fallback() { ++host_fallbacks; }
void count_release(std::uint64_t bytes) { bytes_in_use -= bytes; }

void count_allocation(std::uint64_t bytes) {
  const std::uint64_t now = bytes_in_use += bytes;
  std::uint64_t peak = peak_bytes;
  while (peak < now && !peak_bytes.compare_exchange_weak(peak, now)) {
  }
}

}  // namespace fusile::runtime

namespace fusile::core {

counter_values counters() {
  return {.kernels_launched = runtime::launches,
          .kernels_compiled = runtime::compiles,
          .host_fallbacks = runtime::host_fallbacks,
          .bytes_in_use = runtime::bytes_in_use,
          .peak_bytes = runtime::peak_bytes,
          .schedules_planned = runtime::plans};
}

void reset_counters() {
  runtime::launches = 0;
  runtime::compiles = 0;
  runtime::plans = 0;
  runtime::host_fallbacks = 0;
  runtime::peak_bytes = runtime::bytes_in_use.load();
}

}  // namespace fusile::core
