#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "plan/step.hpp"

namespace fusile::gpu {

/// How a source or a target moves along the fast axis. Kernels are specialised on this, and never
/// on the strides themselves.
enum class access_pattern : std::uint8_t {
  broadcast,    // stride 0
  aligned,      // stride 1, and each pack is aligned, so it moves as vectors
  unaligned,    // stride 1, through Philox words, with packs that may span two blocks
  contiguous,   // stride 1, moved element by element
  interleaved,  // the stride is the length of the run that it leads, as for an image's red
  strided,      // any other
  transposed,   // strided, but next to its neighbours along a tile's other axis
};

/// How the threads of a kernel walk a step.
struct traversal {
  /// The axis along which neighbouring threads lie.
  std::size_t fast_axis = 0;

  /// The consecutive elements that a thread takes at once. A power of two, or all of a short axis.
  int pack = 1;

  /// Whether positions need 64 bits.
  bool is_wide = false;

  std::vector<access_pattern> sources;
  std::vector<access_pattern> targets;
  /// For each source that leads a run, how many of the run's elements one load may take.
  std::vector<int> run_vectors;

  /// The grid that a kernel's `locate` functions count through: of elements, or of tiles.
  shape grid;
};

/// Whether a source lies in memory, in the order of the walk.
bool is_dense(const plan::step& planned, const traversal& walk, std::size_t source);

/// The axes along which a source is not broadcast. A kernel knows them, so that its compiler can
/// take a load out of a loop. An axis of length one counts as such, like any other length.
graph::axis_set moving_axes(const plan::step& planned, const plan::source& input);

bool draws_philox(const plan::step& planned);

/// Whether a scan has totals of its own beside its flags, as a reduction by key does.
inline bool totals_runs(const plan::scan& scanning) {
  return scanning.has_flags() && scanning.state_size() > 0;
}

/// The most that a thread moves with one instruction.
inline constexpr std::size_t vector_bytes = 16;

inline constexpr int any_pack = 16;

/// The widest pack of which `length` is a multiple, so that no pack straddles two rows.
constexpr int pack_dividing(std::int64_t length) {
  return static_cast<int>(std::gcd(length, any_pack));
}

/// Takes the widest packs that pay, up to `max_pack` and to that many `vectors`.
traversal traverse(const plan::step& planned, plan::alignment aligned, std::size_t fast_axis,
                   int max_pack, int vectors = 1);

/// For a map, or a fold along its kept axes: takes a short fast axis whole if some source is
/// broadcast along it, so that its elements share what is computed from that. Otherwise as
/// `traverse`.
traversal traverse_sharing(const plan::step& planned, plan::alignment aligned,
                           std::size_t fast_axis, int max_pack);

/// Takes this pack, whether it pays or not.
traversal traverse_in_packs(const plan::step& planned, plan::alignment aligned,
                            std::size_t fast_axis, int pack);

/// How many packs a thread should have under way so as to hold `wanted_bytes` of loads, as far as
/// registers and compile time allow. A power of two.
int batch_size(const plan::step& planned, int pack, std::size_t wanted_bytes);

/// The same for a map, counting only the bytes that no other thread loads too.
int map_batch_size(const plan::step& planned, int pack, std::size_t wanted_bytes);

constexpr std::uint64_t divide_up(std::uint64_t amount, std::uint64_t unit) {
  return (amount + unit - 1) / unit;
}

/// A `base::reciprocal`, as the kernels' `quotient` takes it.
std::uint64_t reciprocal(std::uint64_t divisor);

}  // namespace fusile::gpu
