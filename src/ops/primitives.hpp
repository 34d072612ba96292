#pragma once

#include "ops/tracing.hpp"

// The few operations that the named algorithms are made of; graph/node_kinds.hpp says what each
// computes. They are lazy unless a comment says otherwise, take empty inputs, and check devices.
namespace fusile::ops {

/// `f` of each element of the inputs, which broadcast against each other.
columns map(const char* call, const traced_function& f, const columns& inputs);

/// Whether its results are all literals, as for a `for_each` that assigns to nothing.
bool gives_only_literals(const traced_function& f);

/// The inputs of a scan. With no state, leave out `combine`. With no `finish`, the results are the
/// total up to and with each element, then its payload.
struct scan_inputs {
  columns state;
  const traced_function* combine = nullptr;
  columns payload;
  const traced_function* finish = nullptr;
  /// See `graph::scan::row_length`.
  std::int64_t row_length = 0;
};

/// The results of every element, in the inputs' shape.
columns scan(const char* call, const scan_inputs& inputs);

/// The 0-d results of the last element, of which there must be one: a reduction that keeps order.
columns scan_total(const char* call, const scan_inputs& inputs);

/// The 1-d results of the elements whose boolean flag is set. Waits, to learn their number.
/// A few are copied to smaller buffers, unless their destination has a `reusable_length` for all
/// the elements. No buffer is longer than `capacity`, unless more than that are flagged.
columns compact(const char* call, const scan_inputs& inputs, const array& flags,
                std::int64_t reusable_length = 0, std::int64_t capacity = INT64_MAX);

/// The same, written over the starts of stored 1-d arrays that are long enough for all the elements
/// and that nothing else refers to. Gives views of those, or nothing if they have other types.
std::optional<columns> compact_over(const char* call, const scan_inputs& inputs, const array& flags,
                                    const columns& memory);

struct counted_columns {
  columns results;
  std::int64_t flagged;
};

/// The 1-d results of the elements whose flag is set, then those of the others. Waits likewise.
counted_columns partition(const char* call, const scan_inputs& inputs, const array& flags);

/// `base` with `values` sent to the row-major i64 `positions`, which have their shape.
array scatter(const char* call, const array& base, const array& positions, const array& values,
              graph::scatter_mode mode = graph::scatter_mode::assign);

/// The longest rows of such keys that `sort_by_first` takes on a device.
std::int64_t longest_sorted_row(dtype key, const device& where);

/// 1-d columns in the numeric order of the first. Of 2-d ones, each row is sorted by itself.
columns sort_by_first(const char* call, const columns& inputs, bool descending = false);

/// 1-d columns in the order that `less` gives to the first `keys` of them.
columns sort_by(const char* call, const columns& inputs, std::size_t keys,
                const traced_function& less);

}  // namespace fusile::ops
