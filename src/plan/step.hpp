#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/node_kinds.hpp"

// A step is all that a back end sees. It holds no data, no scalar and no offset, only their
// numbers, so a back end prepares it once for any number of launches.
namespace fusile::plan {

/// One of the buffers of a schedule.
struct buffer_ref {
  std::uint32_t number = 0;
  dtype type = f32;
  shape lengths;

  std::int64_t elements() const { return lengths.elements(); }
  friend bool operator==(const buffer_ref& a, const buffer_ref& b) { return a.number == b.number; }
};

/// One of the 64-bit values that a schedule gets at each launch; see plan/launch_values.hpp.
struct value_ref {
  std::uint32_t number = 0;

  value_ref operator+(std::size_t steps) const {
    return {static_cast<std::uint32_t>(number + steps)};
  }
  friend bool operator==(const value_ref&, const value_ref&) = default;
};

struct scalar_ref {
  dtype type;
  value_ref bits;
};

/// Where an element lies, in elements: `offset + sum(coordinate[axis] * strides[axis])` over the
/// step's axes.
struct access {
  graph::per_axis strides;
  value_ref offset;
  /// The offset, if it is the same at every launch.
  std::optional<std::int64_t> fixed_offset;

  friend bool operator==(const access&, const access&) = default;
};

/// What feeds one argument of a step's function. Counters and Philox behave like buffers that are
/// never stored, so every view of them is index arithmetic too.
struct source {
  enum class kind : std::uint8_t {
    memory,   // the element of `buffer` at the position
    counter,  // the position itself, as i64
    philox,   // the u32 word at the position, or the two words of a u64 at twice that
  };

  kind from = kind::memory;
  dtype type = f32;
  access at;
  buffer_ref buffer = {};
  /// The values of the `graph::philox_words`.
  value_ref seed = {};
  value_ref stream() const { return seed + 1; }
  value_ref first_word() const { return seed + 2; }

  bool reads(const buffer_ref& wanted) const { return from == kind::memory && buffer == wanted; }

  /// How it lies beside the other sources of its buffer; see plan/neighbours.hpp.
  struct relation {
    /// An earlier source that has the same strides.
    std::optional<std::uint32_t> same_strides;
    /// If it is one of a run of sources with consecutive offsets: the first of those, and how many
    /// elements lie between the two.
    std::optional<std::uint32_t> leader;
    std::uint32_t distance = 0;
    /// If it is that first one, how many they are.
    std::uint32_t run_length = 1;
  };
  relation neighbours = {};
};

/// Where one result of a step's function goes.
struct target {
  buffer_ref buffer;
  access at;
};

/// A buffer that a step brings into being.
struct output {
  buffer_ref buffer;
  /// A buffer that nothing reads after this step, whose memory this one takes over. If the step
  /// reads that too, each element is read at the coordinates at which it is then written.
  std::optional<buffer_ref> reuses = {};
  /// Whether it is a status word, which starts as zeros.
  bool is_status = false;
};

// The kinds of step.

/// Stores each result of `element` to its target. It may have none, and only write or report.
struct map {};

/// Reduces by the `graph::reducer`s that share the step, side by side. `element` gives a state.
struct fold {
  /// The first `kept_rank` axes of the step index the results, and the others are folded. Each
  /// group has at least one axis. Targets have zero strides along the folded axes.
  std::size_t kept_rank = 1;
  /// Whether the sources lie closest along the last kept axis rather than the last folded one.
  bool runs_along_kept = false;

  /// Whether the result depends on the order of the elements, as a float sum's does. The axes of
  /// each group then keep the order and the lengths that the reduction gave them. A back end must
  /// choose its order from those, `folds_last_axis` and the device alone.
  bool is_ordered = false;
  /// Whether it is ordered and `is_short_fold`. Each result must then take its elements one by one,
  /// from the identity on, as it does if the planner unrolls it.
  bool is_sequential = false;
  /// Whether the last axis of the reduction's input is folded.
  bool folds_last_axis = true;

  /// Associative and commutative, from two states to one.
  graph::function combine;
  scalars identity;
  /// From a state to one result for each target. It shares the step's scalars.
  graph::function finish;
};

/// Several folds along the same rows and then a map, each of which may read the results of those
/// before it for its own row. A row is read from memory once, and after that from the cache.
///
/// The targets are those of each fold in turn, and then those of the map, which is the step's
/// `element` and may have none. A fold's result reaches later stages as a source with its buffer.
/// Every stage's function takes all the sources. Folds give the bits that they would alone.
struct row_stages {
  struct stage {
    graph::function element;
    plan::fold fold;
  };
  std::vector<stage> folds;

  /// How many targets the folds have.
  std::size_t row_results() const;
};

/// Running totals, in row-major order of the step's axes; see `graph::scan`. `element` gives the
/// state, the payload and any flag. The functions share the step's scalars and tables. Targets are
/// filled from their start, whatever their accesses say.
struct scan {
  graph::scan_output stores = graph::scan_output::every;
  graph::function combine;
  graph::function finish;
  std::int64_t row_length = 0;

  std::size_t state_size() const { return combine.results.size(); }
  bool has_flags() const { return takes_flags(stores); }

  /// Whether it is a reduction whose result depends on how the elements are grouped. A back end
  /// must then choose the grouping from their number, the state's types and the device alone.
  bool is_ordered_total() const { return stores == graph::scan_output::last && combine.rounds(); }
};

/// `element` gives an i64 position and a u32 or u64, which is added to the one target's element
/// there. A u32 may instead replace it if it is greater. A position that is out of range is passed
/// over.
struct scatter {
  bool adds = true;
};

/// Sorts whole sources in memory into the targets of the same numbers; see `graph::sort`. A
/// target may have its own source's memory. If it compares, `element` is the comparison.
struct sort {
  std::size_t keys = 1;
  bool compares = false;
  bool descending = false;
};

/// A `graph::routine`. The sources are its inputs in memory, and the targets its whole outputs.
/// `element` is its epilogue, and the step's axes are those of its first output.
struct library_call {
  graph::routine name;
  /// The axes of each source's access.
  std::vector<shape> source_lengths;
  std::vector<value_ref> arguments;
};

using step_kind = std::variant<map, fold, row_stages, scan, scatter, sort, library_call>;

/// One pass over an index space: load the sources, apply `element`, then do with its results what
/// `kind` says. Functions may hold any operation; see `math::lower`.
struct step {
  /// No length is zero. Axes that every access walks as one are merged, and the last is the one
  /// along which the targets lie closest, unless the kind says otherwise.
  shape lengths;

  /// One for each argument of `element`.
  std::vector<source> sources;
  /// The buffers of `op::read`, `op::write` and `op::report`, and the values of `op::parameter`.
  std::vector<buffer_ref> tables;
  std::vector<scalar_ref> scalars;
  graph::function element;

  step_kind kind;
  std::vector<target> targets;
  /// The buffers of the targets, and the tables that the step writes or reports to.
  std::vector<output> outputs;

  /// Null unless it is of this kind.
  template <class Kind>
  const Kind* get() const {
    return std::get_if<Kind>(&kind);
  }

  /// The fold that says which axes are kept, if the step has any.
  const fold* first_fold() const;

  /// `element`, and the functions of the kind.
  std::vector<const graph::function*> functions() const;
};

/// The powers of two, up to 16, that divide the offsets of one launch which are not fixed. A GPU
/// has a kernel for aligned sources and one for the others. Taking the least over a whole step
/// keeps their number small.
struct alignment {
  /// In elements.
  int memory = 16;
  /// In words.
  int philox = 16;

  static alignment of(const step& planned, std::span<const std::uint64_t> values);
  friend bool operator==(const alignment&, const alignment&) = default;
};

/// A step's sizes, strides, addresses and scalars fit in this many 64-bit words, with room for 32
/// more that a kernel may add: CUDA passes 4 KiB of parameters.
inline constexpr std::size_t max_parameter_words = 480;

/// What a scalar takes of those words.
constexpr std::size_t passed_bytes(dtype type) { return size_of(type) == 8 ? 8 : 4; }

/// The states of a step's folds fit in this many bytes, even with each value padded to 8, so that
/// half a workgroup's states fit Vulkan's least shared memory.
inline constexpr std::size_t max_state_bytes = 128;

/// The most numbers in the state of a scan.
inline constexpr std::size_t max_scan_values = 16;

/// A sort of up to this many elements never works in place, so that it can take a single pass.
inline constexpr std::uint64_t max_small_sort = 8192;

/// What a GPU needs of shared memory for each element of a row that it sorts. It rounds the row's
/// length up to a power of two, and has `found_device::row_sort_bytes` for it.
constexpr std::size_t sorted_row_bytes(dtype key) { return size_of(key) == 8 ? 12 : 8; }

/// Whether a reduction has so many results, of so few elements each, that a thread should compute a
/// whole result. With fewer results it would not be worth a kernel for each length.
constexpr bool is_short_fold(std::int64_t results, std::int64_t count) {
  return count <= 32 && results >= 2048;
}

/// The rows of `row_stages` are shorter than this. They fit a cache, and a GPU folds each with the
/// threads of one workgroup.
inline constexpr std::int64_t staged_row_limit = 32768;

/// Whether a function that the user traced for this step has a loop.
bool has_traced_loop(const step& planned);

/// Whether `planned` keeps to the limits on parameters and states.
bool fits_one_kernel(const step& planned);

/// Appends all that decides the code of `planned`: its functions, types, kinds and rank. Sizes,
/// strides and scalars are left out. A back end adds whatever else it specialises on.
void append_structure(const step& planned, std::vector<std::uint64_t>& words);

/// One line: what the step does, over which shape, with how many reads and writes.
std::string summary(const step& planned);

/// The summary, then each source, instruction and target, with the values of one launch.
std::string to_string(const step& planned, std::span<const std::uint64_t> values);

}  // namespace fusile::plan
