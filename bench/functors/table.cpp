#include "functors/table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>

#include <fmt/core.h>

#include <fusile/device.hpp>
#include <fusile/evaluation.hpp>

#include "functors/programs.hpp"
#include "timing.hpp"

namespace bench {
namespace {

struct functor_figures {
  double first_ms = 0;
  double median_ms = 0;
  /// After the first run.
  double checksum = 0;
};

functor_figures time_program(const functor_program& program, int size, double seconds) {
  const functor_run prepared = program.prepare(size);
  functor_figures figures{.first_ms = milliseconds_of(prepared.run),
                          .checksum = prepared.checksum()};
  figures.median_ms = median_milliseconds(prepared.run, seconds);
  return figures;
}

std::optional<functor_figures> time_peer([[maybe_unused]] std::size_t number,
                                         [[maybe_unused]] int size,
                                         [[maybe_unused]] double seconds) {
#ifdef FUSILE_CUDA_PEERS
  if (fusile::default_device().name().find("NVIDIA") != std::string::npos) {
    return time_program(nvcc_programs().at(number), size, seconds);
  }
#endif
  return {};
}

bool print_row(const functor_program& program, std::size_t number, int size,
               const options& chosen) {
  fusile::reset_counters();
  const functor_figures ours = time_program(program, size, chosen.seconds);
  const std::optional<functor_figures> peer = time_peer(number, size, chosen.seconds);
  const char* fault = fusile::counters().host_fallbacks > 0 ? "ran on the host" : "";
  if (peer && !(std::abs(ours.checksum - peer->checksum) <= 1e-3 * std::abs(peer->checksum)))
    fault = "results differ";
  const std::string beside =
      peer ? fmt::format("{:.3f}\t{:.2f}", peer->median_ms, peer->median_ms / ours.median_ms)
           : "-\t-";
  fmt::print("{:{}}\t{}\t{}\t{:.0f}\t{:.3f}\t{}\t{}\n", program.name, chosen.tsv ? 1 : 15,
             fusile::default_device().id(), size, ours.first_ms, ours.median_ms, beside, fault);
  return *fault == 0;
}

}  // namespace

bool print_functor_table(const options& chosen) {
#ifdef FUSILE_LIFTED_PROGRAMS
  const std::vector<functor_program> programs = lifted_programs();
#else
  const std::vector<functor_program> programs;
#endif
  if (programs.empty())
    throw std::runtime_error("functors: this build had no clang for fusile-c++");
  const std::span names = std::span(chosen.filters).subspan(1);
  std::vector<fusile::device> devices(chosen.devices.begin(), chosen.devices.end());
  if (devices.empty()) devices.push_back(fusile::default_device());

  fmt::print("{:{}}\tdevice\tsize\tfirst ms\tms\tnvcc ms\tratio\tfault\n", "program",
             chosen.tsv ? 1 : 15);
  bool all_ok = true;
  for (const std::int64_t size : chosen.sizes) {
    if (size > std::numeric_limits<int>::max())
      throw std::runtime_error("functors: the programs count in int");
    for (std::size_t number = 0; number < programs.size(); ++number) {
      if (!names.empty() && std::ranges::count(names, programs[number].name) == 0) continue;
      for (const fusile::device& where : devices) {
        fusile::set_default_device(where);
        all_ok = print_row(programs[number], number, static_cast<int>(size), chosen) && all_ok;
      }
    }
  }
  return all_ok;
}

}  // namespace bench
