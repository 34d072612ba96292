#include "algorithms/selection.hpp"

#include <bit>

#include <fusile/creation.hpp>
#include <fusile/cumulative.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/row_sort.hpp"
#include "algorithms/tally.hpp"
#include "math/sort_keys.hpp"
#include "ops/nodes.hpp"

namespace fusile::algorithms {
namespace {

/// Selecting takes several small steps, so fewer elements than this are sorted.
constexpr std::int64_t fewest_to_select = 1 << 16;

/// Shorter blocks would leave more than half of the elements to sort.
constexpr std::int64_t min_block_length = 4;

/// A histogram for each shorter row would be about as large as the row.
constexpr std::int64_t shortest_row_to_select = 4097;

/// Each place takes passes of its own, which for more than these cost as much as a sort.
constexpr std::size_t most_places_to_select = 4;

array ranks_of(const char* call, const array& x, bool descending = false) {
  return map_columns(call, {x}, [&](composer&, const values& given) -> values {
    return {math::rank_of(given[0], descending)};
  })[0];
}

array numbers_of(const char* call, const array& ranks, dtype type) {
  return map_columns(call, {ranks}, [&](composer&, const values& given) -> values {
    return {math::number_of_rank(given[0], type)};
  })[0];
}

/// The columns of the `k` least of each row's `ranks`, in their order.
array columns_of_least(const char* call, const array& ranks, std::int64_t k) {
  const array numbers = column_numbers(call, ranks.shape(), ranks.device());
  return slice_axis(sort_rows(call, {ranks, numbers})[1], 1, range(0, k));
}

/// About the root of twice the elements for each one sought, which leaves the fewest to sort.
std::int64_t block_length_for(std::int64_t length, std::int64_t k) {
  return std::int64_t{1} << (std::bit_width<std::uint64_t>(2 * length / k) - 1) / 2;
}

/// The i64 column of each of the `candidates`, which count through the `chosen` blocks of their
/// row, and then through the elements that make no whole block.
array columns_of_candidates(const char* call, const array& candidates, const array& chosen,
                            std::int64_t block_length, std::int64_t blocks) {
  const array slots = candidates >> std::countr_zero<std::uint64_t>(block_length);
  const array block =
      where(slots < chosen.shape()[1], gather_along(call, chosen, slots, 1).astype(i64), blocks);
  return block * block_length + (candidates & (block_length - 1));
}

/// The first k elements lie in the k blocks whose own first elements come first. So one pass finds
/// the first of each block, and only those, and then the chosen blocks, are left to choose from.
array columns_by_blocks(const char* call, const array& rows, std::int64_t k, bool descending) {
  const auto choose = [&](const array& ranks) {
    const std::int64_t left = ranks.shape()[1];
    const bool selects_again =
        left >= shortest_row_to_select && block_length_for(left, k) > min_block_length;
    return selects_again ? columns_by_blocks(call, ranks, k, /*descending=*/false)
                         : columns_of_least(call, ranks, k);
  };
  const std::int64_t length = rows.shape()[1];
  const std::int64_t block_length = block_length_for(length, k);
  const std::int64_t blocks = length / block_length;
  const array whole_blocks = slice_axis(rows, 1, range(0, blocks * block_length))
                                 .reshape({rows.shape()[0], blocks, block_length});
  const array firsts = min(ranks_of(call, whole_blocks, descending), {2});
  // In the order of their columns, so that the earlier of equal elements wins.
  const array chosen = sort_rows(call, {choose(firsts)}).front();
  const auto columns_of = [&](const array& candidates) {
    return columns_of_candidates(call, candidates, chosen, block_length, blocks);
  };
  const array all = counting(call, {1, k * block_length + length % block_length}, rows.device());
  const array candidates = gather_along(call, rows, columns_of(all), 1, reach::within);
  return columns_of(choose(ranks_of(call, candidates, descending)).astype(i64));
}

/// The rank at each of the u32 `places`, shaped (places, 1), in each row of `ranks`. A radix
/// select: it counts the next digit of those ranks that start with the digits found so far.
array ranks_at(const char* call, const array& ranks, bool lies_across_rows, const array& places) {
  constexpr std::int64_t long_row = 1 << 16;
  const dtype type = ranks.dtype();
  const device home = ranks.device();
  const int width = 8 * static_cast<int>(size_of(type));
  const int digit_bits = ranks.shape()[1] >= long_row && width >= 32 ? 11 : 8;
  const std::int64_t bins = std::int64_t{1} << digit_bits;
  const shape searches{places.size(), ranks.shape()[0], 1};
  const array first_bins = counting(call, searches, home) * bins;
  const array digits = counting(call, bins, home).astype(type);

  array found = zeros(searches, type, home);
  array remaining = expand_dims(places, 2);
  for (int end = width; end > 0; end -= digit_bits) {
    const scalar shift = scalar(std::max(end - digit_bits, 0)).astype(type);
    const scalar known = scalar(end == width ? 0 : UINT64_MAX << end).astype(type);
    const scalar unknown = scalar(~known.bits()).astype(type);
    const auto bin_of = [&](composer& f, const values& given) -> values {
      const value matches = (given[0] & f.parameter(known)) == given[1];
      const value digit = (given[0] & f.parameter(unknown)) >> f.parameter(shift);
      return {select(matches, given[2] + cast(i64, digit), -1)};
    };
    const array positions = map_columns(call, {ranks, found, first_bins}, bin_of).front();
    const array counts = tally(call, lies_across_rows ? move_axis(positions, 2, 1) : positions,
                               searches.elements() * bins)
                             .reshape({searches[0], searches[1], bins});
    const array before = cumulative_sum(counts, 2, u32) - counts;
    const array is_reached = before <= remaining;
    found = max(where(is_reached, found | digits << shift, 0), {2}, keepdims);
    remaining = min(where(is_reached, remaining - before, UINT32_MAX), {2}, keepdims);
  }
  return found;
}

order_statistics by_selecting(const char* call, const array& rows, const array& places) {
  const graph::per_axis& strides = rows.state().values.map.strides;
  const bool lies_across_rows = strides[0] != 0 && std::abs(strides[0]) < std::abs(strides[1]);
  const array ranks = ranks_of(call, rows);
  const array found = ranks_at(call, ranks, lies_across_rows, places.astype(u32));

  const array each = broadcast_to(ranks, {places.size(), rows.shape()[0], rows.shape()[1]});
  const array last = max(each, {2});
  const array repeats = count_nonzero(each <= found, {2}) > places + 1;
  const array next = min(where(each > found, each, scalar(-1).astype(ranks.dtype())), {2});
  const array at = squeeze(found, {2});
  return {numbers_of(call, at, rows.dtype()),
          numbers_of(call, where(repeats, at, minimum(next, last)), rows.dtype()),
          numbers_of(call, last.slice({0}), rows.dtype())};
}

}  // namespace

array columns_of_first(const char* call, const array& rows, std::int64_t k, bool descending) {
  if (k == 0 || rows.size() < fewest_to_select ||
      block_length_for(rows.shape()[1], k) < min_block_length) {
    return columns_of_least(call, ranks_of(call, rows, descending), k).astype(i64);
  }
  return columns_by_blocks(call, rows, k, descending);
}

order_statistics elements_in_order(const char* call, const array& rows,
                                   const std::vector<std::int64_t>& places) {
  const std::int64_t length = rows.shape()[1];
  const array wanted = lay_along(asarray(places, rows.device()), 0, 2);
  if (rows.size() >= fewest_to_select && length >= shortest_row_to_select && length < UINT32_MAX &&
      !places.empty() && places.size() <= most_places_to_select) {
    return by_selecting(call, rows, wanted);
  }
  const array sorted = transpose(sort_rows(call, {rows}).front());
  return {gather_along(call, sorted, wanted, 0), gather_along(call, sorted, wanted + 1, 0),
          sorted.slice({-1})};
}

}  // namespace fusile::algorithms
