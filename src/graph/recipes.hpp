#pragma once

#include <bitset>
#include <optional>
#include <variant>

#include <fusile/scalar.hpp>

#include "graph/function.hpp"
#include "graph/layout.hpp"

namespace fusile::graph {

using axis_set = std::bitset<max_rank>;

/// How a reduction folds elements. Its state is a tuple. `combine` must be associative and
/// commutative, with `identity` as its neutral element.
struct reducer {
  /// The elements of the inputs to a state.
  function lift;

  /// Two states, one after the other, to one.
  function combine;
  scalars identity;

  /// A state to the outputs. Only this function has parameters.
  function finish;
  scalars parameters;
};

// What a node computes.

/// Nothing is left to compute.
struct stored {};

/// One value everywhere.
struct constant {
  scalar value;
};

/// Each element's row-major position, as i64.
struct counter {};

/// Consecutive Philox words from `position`: one for each u32 element, two for each u64.
struct philox_words {
  std::uint64_t seed = 0;
  std::uint64_t stream = 0;
  std::uint64_t position = 0;
};

/// One operation on inputs of the node's shape.
struct elementwise {
  op code;
};

/// A traced function. Its arguments come first among the inputs, then the whole tables it reads.
struct call {
  function body;
  scalars parameters;
};

/// Folds inputs of one shape along `axes`. The node's shape is that of the other axes.
struct reduction {
  reducer fold;
  axis_set axes;
};

/// All of the first input, with the second written over `region`.
struct update {
  layout region;
};

/// Which elements of a scan give results, and where those go.
enum class scan_output : std::uint8_t {
  every,      // each at its own position
  last,       // only the last, so the node is 0-d
  kept,       // those marked, packed at the front. A side output holds their count, as i64
  partition,  // as `kept`, with the others after them
};

/// Running totals through inputs of one shape, in row-major order.
///
/// The inputs are an element's state, which may be empty; its riders, which are only passed on; for
/// `kept` and `partition` its boolean mark; then the tables of `combine`, and those of `finish`.
/// A `kept` node may be shorter than its inputs. If more are marked than fit, only the count is
/// right.
struct scan {
  scan_output stores = scan_output::every;

  /// An earlier and a later state to one. Associative; it need not commute or have an identity.
  call combine;
  std::size_t combine_tables = 0;

  /// The total up to and with an element, the total before it, and its riders, to its results. The
  /// first element has no total before it, and gets its own state instead.
  call finish;

  std::size_t state_size() const { return combine.body.results.size(); }
  bool has_marks() const { return stores >= scan_output::kept; }
  std::size_t streamed_inputs() const {
    return finish.body.arguments.size() - state_size() + (has_marks() ? 1 : 0);
  }
};

/// What happens where several elements of a scatter meet. None of these depends on their order.
enum class scatter_mode : std::uint8_t {
  assign,   // they must not meet, unless they are equal
  add,      // u32
  maximum,  // u32
};

/// All of the first input, with the third's elements sent to the row-major i64 positions in the
/// second. A position that is out of range is passed over.
struct scatter {
  scatter_mode mode;
};

/// The 1-d inputs, all reordered by one stable sort. Each is the whole of a node's output.
struct sort {
  /// How many of the inputs, from the first, make up an element's key.
  std::size_t keys = 1;

  /// From two keys to whether the first belongs before the second. Its tables end the inputs.
  /// Without it there is one key, in numeric order, with the zeros equal and NaN above all else.
  std::optional<call> less;

  /// Only without `less`. Equal keys still keep their order.
  bool descending = false;
};

/// Matrix products of views shaped (batch..., m, k) and (batch..., k, n), of the node's type.
struct product {};

/// Elements made of MTGP32's next words. The only input is the generator's state, and a side output
/// is its state afterwards.
struct mtgp32_draw {
  std::int64_t streams = 0;

  /// How far the generator's sequence had come.
  std::uint64_t position = 0;

  /// One element's u32 words, in order, to that element.
  call convert;
};

using recipe = std::variant<stored, constant, counter, philox_words, elementwise, call, reduction,
                            update, scan, scatter, sort, product, mtgp32_draw>;

}  // namespace fusile::graph
