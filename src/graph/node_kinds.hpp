#pragma once

#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#include "graph/function.hpp"
#include "graph/layout.hpp"

// What a node can compute.
namespace fusile::graph {

using axis_set = std::bitset<max_rank>;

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

/// A function with the numbers that it captured. As a node, it is applied to each element. Its
/// arguments then come first among the inputs, followed by the whole tables that it reads.
struct closure {
  function body;
  scalars parameters;
  /// Whether it reads each element of its tables about once, so that a cheap one may be computed
  /// where it is read, and never stored.
  bool inlines_tables = false;
};

/// How a reduction folds elements. Its state is a tuple. `combine` must be associative and
/// commutative, with `identity` as its neutral element.
struct reducer {
  /// From the elements of the inputs to a state.
  function lift;
  /// From two states, one after the other, to one.
  function combine;
  scalars identity;
  /// From a state to the outputs. Only this function has parameters.
  function finish;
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
  kept,       // those flagged, packed at the front. One more output holds their count, as i64
  partition,  // as `kept`, with the others after them
};

constexpr bool takes_flags(scan_output stores) {
  return stores == scan_output::kept || stores == scan_output::partition;
}

/// Running totals through inputs of one shape, in row-major order.
///
/// The inputs are an element's state, which may be empty; its payload, which is only passed on; for
/// `kept` and `partition` its boolean flag; then the tables of `combine`, and those of `finish`.
/// A `kept` node may be shorter than its inputs. If more are flagged than fit, only the count is
/// right.
struct scan {
  scan_output stores = scan_output::every;
  /// From an earlier and a later state to one. It must be associative, but need not commute or have
  /// an identity.
  closure combine;
  std::size_t combine_tables = 0;
  /// From the total up to and with an element, the total before it, and its payload, to its
  /// results. The first element has no total before it, and gets its own state instead.
  closure finish;
  /// If not 0, the totals start afresh after each so many elements. Only for `every`, on a device
  /// that `scans_rows`.
  std::int64_t row_length = 0;

  std::size_t state_size() const { return combine.body.results.size(); }
  bool has_flags() const { return takes_flags(stores); }
  std::size_t streamed_inputs() const {
    return finish.body.arguments.size() - state_size() + (has_flags() ? 1 : 0);
  }
};

/// What happens where several elements of a scatter meet. None of these depends on their order.
enum class scatter_mode : std::uint8_t {
  assign,   // they must not meet, unless they are equal
  add,      // u32 or u64, also to the signed integer of that size
  maximum,  // u32
};

/// All of the first input, with the third's elements sent to the row-major i64 positions in the
/// second. A position that is out of range is passed over.
struct scatter {
  scatter_mode mode;
};

/// The 1-d inputs, all reordered by one stable sort. Each is the whole of a node's output. Without
/// `less` they may be 2-d, and each row is then sorted by itself; see `plan::sorted_row_bytes`.
struct sort {
  /// How many of the inputs, from the first, make up an element's key.
  std::size_t keys = 1;
  /// From two keys to whether the first belongs before the second. Its tables end the inputs.
  /// Without it there is one key, in numeric order, with the zeros equal and NaN above all else.
  std::optional<closure> less;
  /// Only without `less`. Equal keys still keep their order.
  bool descending = false;
};

/// The work on whole arrays that a back end does by a vendor's library or by a kernel of its own.
enum class routine : std::uint8_t {
  /// Matrix products of inputs shaped (batch..., m, k) and (batch..., k, n).
  matrix_product,
  /// MTGP32's next words, each made an element by the epilogue. The input is the generator's state,
  /// and the second output is its state afterwards. The arguments are the stream whose chunk comes
  /// next, and how many words of that chunk were drawn before.
  mtgp32,
  /// One pass of Stockham's FFT; see runtime/fourier_pass.hpp.
  fourier_pass,
  /// A sparse matrix times a vector, from the f32 or f64 values, the i32 columns and row offsets,
  /// and the vector, each the whole of an output.
  sparse_product,

  // These are only for a device that has `held_matrix_bytes`. They take and give batches shaped
  // (matrices, rows, columns), with one input or output for each part of a complex number. A
  // *panel*
  // has at most `runtime::max_panel_width` columns, and no fewer rows.

  /// The panel of Cholesky's L, from that of the matrix. The first pivot that is not positive gives
  /// NaN or 0.
  cholesky_panel,
  /// The X for which LX = B, from a square panel whose lower triangle is L, and B. The argument
  /// says
  /// whether the diagonal is taken as ones.
  substitution,
  /// From a panel and perhaps more columns beside it: L and U in one matrix, with those columns
  /// eliminated too, and for each row the i32 row that it came from.
  lu_panel,
  /// R, and below it the vectors of Householder's reflections without their leading ones. Each
  /// column of the panel has its largest element near 1.
  qr_panel,
  /// The rows after one or more sweeps of one-sided Jacobi, and for each pair of them whether a
  /// rotation still mattered in the last. The arguments are how many columns are measured, and
  /// their
  /// `math::rotation_noise`.
  jacobi_sweeps,

  // The rest are only for a device that `factorises`. They take and give batches of column-major
  // matrices, each the whole of an output shaped (matrices, columns, rows, parts), with two parts
  // for complex numbers. An *info* is LAPACK's, as one i32 for each matrix.

  /// The U for which A = U^H U, from the upper triangle and over it, and an info. It is L for a
  /// device that `factors_lower_triangle`.
  cholesky,
  /// L and U in one matrix, and LAPACK's i32 pivots.
  lu,
  /// The X for which TX = B, from T and B. The arguments say whether T is upper triangular, and
  /// whether its diagonal is taken as ones.
  triangular_solve,
  /// A matrix whose upper triangle is R, and as many columns of Q as the output has.
  qr,
  /// The ascending eigenvalues from the lower triangle, an info, and the vectors if there is a
  /// third
  /// output.
  eigh,
  /// The same for the descending singular values, with U and V^H of the outputs' shapes. There are
  /// no
  /// more columns than rows.
  svd,
};

/// A routine. The planner knows nothing of it, but that its inputs must be in memory.
struct library_call {
  routine name;
  scalars arguments = {};
  closure epilogue = {};
};

/// A `runtime::status_word`, with the greatest of the input's u64 faults; see graph/faults.hpp. It
/// takes no pass of its own if another step goes over as many elements.
struct status {};

/// Holds a large kind apart from its node, to keep all nodes small.
template <class Kind>
class boxed {
 public:
  boxed(Kind kind) : kind_(std::make_unique<const Kind>(std::move(kind))) {}
  const Kind& operator*() const { return *kind_; }

 private:
  std::unique_ptr<const Kind> kind_;
};

using node_kind = std::variant<stored, constant, counter, philox_words, elementwise, boxed<closure>,
                               boxed<reduction>, boxed<update>, boxed<scan>, scatter, boxed<sort>,
                               boxed<library_call>, status>;

}  // namespace fusile::graph
