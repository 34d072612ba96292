#include "signals/rolling_median.hpp"

#include <algorithm>
#include <bit>

#include <fusile/creation.hpp>
#include <fusile/cumulative.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/rolling.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/writing.hpp"
#include "ops/reducers.hpp"

namespace fusile::signals {
namespace {

using namespace algorithms;

/// Up to this length, each thread sorts a window in its registers.
constexpr std::int64_t longest_sorted_window = 16;

/// A piece takes some ten times its size in memory, and some hundred launches.
constexpr std::int64_t pieces = 16;
constexpr std::int64_t shortest_piece = 1 << 16;

/// The middle of two elements, of which the sum may overflow.
array middle(const array& low, const array& high, dtype type) {
  const array a = low.astype(ops::accumulator_for(type));
  const array b = high.astype(a.dtype());
  return where(a == b, a, a / 2 + b / 2).astype(type);
}

/// Odd-even transposition. Its minimums and maximums carry a NaN to every place.
array by_sorting(const char* call, const array& x, std::int64_t window, dtype type) {
  columns shifted;
  for (std::int64_t first = 0; first < window; ++first)
    shifted.push_back(x[range(first, x.size() - window + 1 + first)]);
  const columns two = map_columns(call, shifted, [](composer&, values v) -> values {
    for (std::size_t round = 0; round < v.size(); ++round) {
      for (std::size_t i = round % 2; i + 1 < v.size(); i += 2) {
        const value least = emit(op::minimum, v[i], v[i + 1]);
        v[i + 1] = emit(op::maximum, v[i], v[i + 1]);
        v[i] = least;
      }
    }
    return {v[(v.size() - 1) / 2], v[v.size() / 2]};
  });
  return middle(two[0], two[1], type);
}

/// A wavelet matrix over the ranks of the elements, of which only one level exists at a time. A
/// level moves the ranks whose bit is 0 to the front, and each query follows the half of its range
/// that holds the element it seeks.
array by_wavelet_matrix(const char* call, const array& x, std::int64_t window, dtype type) {
  const std::int64_t n = x.size();
  const dtype index = index_type(n);
  const device home = x.device();
  const array places = counting(call, n, home).astype(index);
  const columns sorted = ops::sort_by_first(call, {x, places});
  array ranks = ops::scatter(call, zeros(n, index, home), sorted[1].astype(i64), places);

  // A query is a range, and how many elements of it come before the one that it seeks.
  const array before = arange((window - 1) / 2, window / 2 + 1, index, home).reshape({-1, 1});
  const array firsts = places[range(0, n - window + 1)];
  columns queries{firsts, firsts + window, before};
  for (int bit = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n - 1))); bit-- > 0;) {
    const array is_clear = (ranks >> bit & 1) == 0;
    const array cleared = cumulative_sum(is_clear, 0, index);
    const auto cleared_before = [&](composer& f, value place) {
      return select(place == 0, 0, f.read(cleared, cast(i64, emit(op::maximum, place, 1) - 1)));
    };
    const auto moved = [&](composer& f, value place, value stays_in_front) {
      const value in_front = cleared_before(f, place);
      return select(stays_in_front, in_front,
                    f.read(cleared, f.parameter(n - 1)) + place - in_front);
    };
    queries = map_columns(call, queries, [&](composer& f, const values& query) -> values {
      const value in_front = cleared_before(f, query[1]) - cleared_before(f, query[0]);
      const value stays = query[2] < in_front;
      return {moved(f, query[0], stays), moved(f, query[1], stays),
              select(stays, query[2], query[2] - in_front)};
    });
    const array next = where(is_clear, cleared - 1, cleared[-1] + places - cleared);
    ranks = ops::scatter(call, zeros(n, index, home), next.astype(i64), ranks);
    eval(ranks, queries[0]);
  }
  const auto found = [&](int query) {
    return take_rows(call, sorted[0], take_rows(call, ranks, queries[0][query]));
  };
  const array medians = middle(found(0), found(-1), type);
  return is_float(x.dtype()) ? where(rolling::max(isnan(x), window), NAN, medians) : medians;
}

}  // namespace

array medians_of_windows(const char* call, const array& x, std::int64_t window, dtype type) {
  const array numbers = x.dtype() == boolean ? x.astype(u8) : x;
  if (window <= longest_sorted_window) return by_sorting(call, numbers, window, type);
  const std::int64_t count = x.size() - window + 1;
  const std::int64_t step = std::max({(count - 1) / pieces + 1, shortest_piece, window});
  array medians = zeros(count, type, x.device());
  for (std::int64_t first = 0; first < count; first += step) {
    medians.set(
        {range(first, first + step)},
        by_wavelet_matrix(call, numbers[range(first, first + step + window - 1)], window, type));
    eval(medians);
  }
  return medians;
}

}  // namespace fusile::signals
