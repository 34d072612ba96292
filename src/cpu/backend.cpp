#include "cpu/backend.hpp"

#include <fmt/format.h>

#include "base/host_memory.hpp"
#include "base/system.hpp"
#include "cpu/engine.hpp"
#include "cpu/lapack.hpp"

namespace fusile::cpu {
namespace {

constexpr std::string_view device_id = "cpu";

/// Results must not depend on how many cores a process may use, so work is always cut for this
/// many.
constexpr int assumed_cores = 64;

runtime::discovery discover() {
  // Linux gives most Arm processors no name.
  const std::string name = base::processor_name();
  const runtime::found_device host{
      .id = std::string(device_id),
      .name = name.empty() ? "Host processor" : name,
      .api = fmt::format("LLVM {}", llvm::api::get().version()),
      .memory = base::own_cgroup_caps().capacity(),
      .multiprocessors = assumed_cores,
      .unrolled_instructions = runtime::unrolled_on_cpu,
      .row_sort_bytes = SIZE_MAX,
      // A vector's worth of such lines fits the second-level cache.
      .fourier_line_bytes = 32 << 10,
      .strided_fourier_line_bytes = 32 << 10,
      .factorises = has_lapack,
      .multiplies_halves = false,
      .open = [] { return std::make_unique<engine>(); },
  };
  return {.devices = {host}};
}

}  // namespace

runtime::backend backend() {
  return {"CPU", [](std::string_view id) { return id == device_id; }, discover};
}

}  // namespace fusile::cpu
