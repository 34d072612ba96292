#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "graph/node.hpp"

namespace fusile::plan {

/// Where an element lies, in elements: `offset + sum(coordinate[axis] * strides[axis])` over the
/// step's axes.
struct access {
  std::int64_t offset = 0;
  std::array<std::int64_t, max_rank> strides{};

  static access of(const graph::layout& map) { return {map.offset, map.strides}; }

  friend bool operator==(const access&, const access&) = default;
};

/// One output of a node: a buffer, once the node is stored.
struct slot {
  graph::node_ptr node;
  std::size_t output = 0;

  dtype type() const { return node->types[output]; }
  std::int64_t elements() const { return node->elements_of(output); }

  friend bool operator==(const slot&, const slot&) = default;
};

/// What feeds one argument of a step's function. Counters and Philox behave like buffers that are
/// never stored, so every view of them is index arithmetic too.
struct source {
  enum class kind : std::uint8_t {
    memory,   // the element of `buffer` at the position
    counter,  // the position itself, as i64
    philox,   // u32: word `words.position + position`. u64: that at twice the position, then the
              // next
  };

  kind from = kind::memory;
  dtype type = f32;
  access at;
  slot buffer;
  graph::philox_words words;
};

/// Where one result of a step goes.
struct target {
  slot buffer;
  access at;

  /// A slot that nothing reads after this step, whose buffer this target takes over. If the step
  /// reads it too, each element is read at the coordinates at which it is then written.
  std::optional<slot> reuses;
};

/// Ends a reducing step: the `graph::reducer`s that share its pass, side by side. `element` gives a
/// state.
struct fold {
  /// The first `kept_rank` axes of the step index the results, and the others are folded. Each
  /// group has at least one axis. Targets have zero strides along the folded axes.
  std::size_t kept_rank = 1;

  /// Whether the sources lie closest along the last kept axis rather than the last folded one.
  bool runs_along_kept = false;

  /// Associative and commutative, from two states to one.
  graph::function combine;
  scalars identity;

  /// From a state to one result for each target. It shares the step's scalars.
  graph::function finish;
};

/// Ends a step that writes each result of `element` to its target.
struct stores {};

/// Ends a step with running totals, in row-major order of its axes; see `graph::scan`. `element`
/// gives the state, the riders and any mark. The functions share the step's scalars and tables.
/// Targets are filled from their start, whatever their accesses say.
struct scan {
  graph::scan_output stores = graph::scan_output::every;
  graph::function combine;
  graph::function finish;

  std::size_t state_size() const { return combine.results.size(); }
  bool has_marks() const { return stores >= graph::scan_output::kept; }
};

/// Ends a step whose `element` gives an i64 position and a value; see `graph::scatter`. The one
/// target already holds the values that are not replaced.
struct scatter {
  graph::scatter_mode mode = graph::scatter_mode::assign;
};

// In the steps below, every source is in memory, and the axes are as given.

/// Sorts whole 1-d sources into the targets of the same numbers; see `graph::sort`. A target may
/// have its own source's buffer. If it compares, `element` is the comparison.
struct sort {
  std::size_t keys = 1;
  bool compares = false;
  bool descending = false;
};

/// The axes are (batch..., m, n, k). The row-major target sums the product of the two sources
/// along k. `element` is empty.
struct product {};

/// The source is the state, and the targets are the elements and the next state; see
/// `graph::mtgp32_draw`. `element` is the conversion, and the one axis counts elements.
struct mtgp32_draw {
  std::int64_t streams = 0;
  std::uint64_t position = 0;
};

/// One pass over an index space: load the sources, apply `element`, then do what `ending` says with
/// its results. It is all that a back end sees. Functions may hold any operation; see
/// `math::lower`.
struct step {
  /// At least one axis, and no length is zero. Axes that every access walks as one are merged, and
  /// the last is the one along which the targets (or, in a fold, the sources) lie closest.
  shape lengths;

  /// One for each argument of `element`.
  std::vector<source> sources;

  /// The buffers of `op::read`, and the values of `op::parameter`.
  std::vector<slot> tables;
  detail::scalars scalars;

  graph::function element;
  std::variant<stores, fold, scan, scatter, sort, product, mtgp32_draw> ending;
  std::vector<target> targets;

  /// While it is planned, where each scalar lies in its node. Null if no node holds it.
  std::vector<const scalar*> scalar_origins = {};

  /// Adds scalars that a node holds, and returns the number of the first.
  std::size_t add_scalars(std::span<const scalar> held);

  template <class Ending>
  const Ending* ends_in() const {
    return std::get_if<Ending>(&ending);
  }

  /// Null unless it reduces.
  const fold* folded() const { return ends_in<fold>(); }
};

/// A step's sizes, strides, addresses and scalars fit in this many 64-bit words, with room for 32
/// more that a kernel may add: CUDA passes 4 KiB of parameters.
inline constexpr std::size_t max_parameter_words = 480;

/// What a scalar takes of those words.
constexpr std::size_t passed_bytes(scalar number) { return size_of(number.type()) == 8 ? 8 : 4; }

/// A fold's state fits in this many bytes, even with each value padded to 8, so that half a
/// workgroup's states fit Vulkan's least shared memory.
inline constexpr std::size_t max_state_bytes = 128;

/// The most numbers in the state of a scan.
inline constexpr std::size_t max_scan_values = 16;

/// A sort of up to this many elements never works in place, so that it can take a single pass.
inline constexpr std::uint64_t max_small_sort = 8192;

/// Whether a function that the user traced for this step has a loop.
bool has_traced_loop(const step& planned);

/// Whether `planned` keeps to both limits.
bool fits_one_kernel(const step& planned);

/// Appends all that decides the code of `planned`: its functions, types, kinds and rank. Sizes,
/// strides and scalars are left out. A back end adds whatever else it specialises on.
void append_structure(const step& planned, std::vector<std::uint64_t>& words);

/// One line: what the step does, over which shape, with how many reads and writes.
std::string summary(const step& planned);

/// The summary, then each source, instruction and target.
std::string to_string(const step& planned);

}  // namespace fusile::plan
