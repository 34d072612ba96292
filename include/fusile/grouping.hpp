#pragma once

#include <concepts>
#include <cstdint>

#include <fusile/array.hpp>

namespace fusile::core {
struct histogram_result;
}

namespace fusile::detail {
core::histogram_result histogram(const array& x, std::int64_t bins, scalar low, scalar high);
}

// Totals and counts of groups of elements. Each gives the same bits on every run.
namespace fusile::core {

/// How a group's elements combine. `min` and `max` propagate NaN, and f16 accumulates in f32. The
/// last three take integers and booleans.
enum class reduction : std::uint8_t { sum, prod, min, max, bitwise_and, bitwise_or, bitwise_xor };

/// `target`, with row `i` of `values` combined into its row `indices[i]`. The indices are 1-d, and
/// checked as by `take`. `values` are broadcast, and converted to the target's dtype, which for
/// `min` and `max` they saturate. Lazy.
[[nodiscard]] array scatter_reduce(const array& target, const array& indices, const operand& values,
                                   reduction how);

/// Row `i` of the result combines the rows of `values` from `offsets[i]` up to `offsets[i + 1]`.
/// Typed as `sum`, `prod`, `min` or `max`. An empty segment gives 0, 1, or the type's highest or
/// lowest value. Lazy; offsets that are out of range or decrease are thrown as by `take`.
array segmented_reduce(const array& values, const array& offsets, reduction how);

/// The same from `begins[i]` up to `ends[i]`. These segments may overlap, and come in any order. A
/// long one costs no more than one of about a thousand rows.
array segmented_reduce(const array& values, const array& begins, const array& ends, reduction how);

/// How often each number from 0 to the greatest occurs in a 1-d array of integers, as `i64`.
/// Waits, to learn the result's length. Throws for a negative number.
array bincount(const array& x, detail::integer min_length = 0);

/// The sum of each number's weights, typed as `sum`.
array bincount(const array& x, const array& weights, detail::integer min_length = 0);

struct histogram_result {
  array counts;
  array edges;
};

/// The `i64` number of elements in each bin between ascending 1-d `edges`. A bin holds its left
/// edge, and the last holds both. NaN and elements outside the edges are left out. Lazy; edges that
/// decrease are thrown when the counts are read.
histogram_result histogram(const array& x, const array& edges);

/// Bins of one width from `low` to `high`. The edges are `f32`, or `f64` for wider elements, for
/// 32-bit integers, and where `f32` cannot tell them apart. Past 2^53, 64-bit integers have edges
/// of their own type. Throws if no type can tell the edges apart.
histogram_result histogram(const array& x, detail::integer bins, double low, double high);

/// The same between integers, which a `double` would round.
template <std::integral Low, std::integral High>
histogram_result histogram(const array& x, detail::integer bins, Low low, High high) {
  return detail::histogram(x, bins.value, low, high);
}

/// Bins of one width from the least element to the greatest, for which it waits.
histogram_result histogram(const array& x, detail::integer bins = 10);

}  // namespace fusile::core
