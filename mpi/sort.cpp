#include <algorithm>
#include <bit>

#include <fusile/mpi/algorithms.hpp>

#include "rows.hpp"

// Each rank sorts its elements. The ranks then search together for the places at which the sorted
// whole is to be cut, send each other the runs between those, and sort what arrives. Every step
// keeps equal keys in the order of their ranks, so the sort is stable and its parts are even.
namespace fusile::mpi {
namespace {

using namespace detail;
using plain = core::array;

/// About so many keys are looked up in each round of the search.
constexpr std::uint64_t probes_per_round = 4096;

/// Unsigned integers in the order of the sort: the zeros are equal, and NaN comes last.
plain ordered_bits(const plain& x, bool descending) {
  const dtype type = integer_type(size_of(x.dtype()), /*is_signed=*/false);
  const auto constant = [&](std::uint64_t bits) {
    return core::full({}, scalar(bits).astype(type), x.device());
  };
  const plain sign = constant(std::uint64_t{1} << (8 * size_of(type) - 1));
  plain bits = x.dtype() == boolean ? x.astype(type) : x.bit_cast(type);
  if (is_signed_integer(x.dtype())) bits = bits ^ sign;
  if (is_float(x.dtype())) bits = where(bits > sign, ~bits, bits | sign);
  if (descending) bits = ~bits;
  return is_float(x.dtype()) ? where(isnan(x), constant(UINT64_MAX), bits) : bits;
}

/// How many of this rank's keys lie below each probe, or with `side::right` not above it.
std::vector<std::int64_t> places_of(const char* call, group& ranks, const plain& keys,
                                    const std::vector<std::uint64_t>& probes, side end) {
  std::vector<std::int64_t> places;
  ranks.together(call, [&] {
    places = searchsorted(keys, asarray(probes, keys.device()), end).to_vector<std::int64_t>();
  });
  return places;
}

/// The key at each of the `cuts` of the sorted whole, found a few bits at a time.
std::vector<std::uint64_t> keys_at(const char* call, group& ranks, const plain& keys,
                                   const std::vector<std::int64_t>& cuts) {
  const int most_bits =
      std::max(static_cast<int>(std::bit_width(probes_per_round / cuts.size())) - 1, 2);
  std::vector<std::uint64_t> found(cuts.size());
  for (int left = static_cast<int>(8 * size_of(keys.dtype())); left > 0;) {
    const int bits = std::min(most_bits, left);
    left -= bits;
    std::vector<std::uint64_t> probes;
    for (const std::uint64_t known : found) {
      for (std::uint64_t digit = 0; digit >> bits == 0; ++digit)
        probes.push_back(known | digit << left);
    }
    const std::vector<std::int64_t> below =
        ranks.totals(places_of(call, ranks, keys, probes, side::left));
    for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
      const std::span own = std::span(below).subspan(cut << bits, std::size_t{1} << bits);
      found[cut] =
          probes[(cut << bits) + (std::ranges::upper_bound(own, cuts[cut]) - own.begin()) - 1];
    }
  }
  return found;
}

/// The run of this rank's sorted `keys` that each rank of `parts` gets.
std::vector<row_range> runs_for(const char* call, const partition& parts, const plain& keys) {
  group& ranks = parts.ranks.state();
  const std::vector<std::int64_t> cuts(parts.starts.begin() + 1, parts.starts.end() - 1);
  const std::vector<std::uint64_t> borders = keys_at(call, ranks, keys, cuts);
  const std::vector<std::int64_t> below = places_of(call, ranks, keys, borders, side::left);
  std::vector<std::int64_t> equal = places_of(call, ranks, keys, borders, side::right);
  std::ranges::transform(equal, below, equal.begin(), std::minus());
  const std::vector<std::int64_t> all_below = ranks.totals(below);
  const std::vector<std::int64_t> earlier_equal = ranks.totals_before(equal);

  std::vector<row_range> runs(ranks.size());
  for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
    const std::int64_t wanted = cuts[cut] - all_below[cut] - earlier_equal[cut];
    runs[cut].end = runs[cut + 1].first =
        below[cut] + std::clamp<std::int64_t>(wanted, 0, equal[cut]);
  }
  runs.back().end = keys.size();
  return runs;
}

array sorted_line(const char* call, const array& x, bool descending, bool gives_indices) {
  group& ranks = group_of(x);
  const shared_partition even = even_partition(x.parts()->ranks, x.size());
  plain values;
  plain indices;
  plain keys;
  ranks.together(call, [&] {
    if (gives_indices) indices = core::argsort(x.local(), 0, descending);
    values = gives_indices ? core::take(x.local(), indices) : core::sort(x.local(), 0, descending);
    eval(values, keys = ordered_bits(values, descending));
  });
  const std::vector<row_range> runs = runs_for(call, *even, std::exchange(keys, {}));
  std::vector<std::int64_t> lengths;
  lengths.reserve(runs.size());
  for (const row_range& run : runs) lengths.push_back(run.count());
  const std::vector<std::int64_t> arriving = ranks.from_each(lengths);

  values = exchange(call, ranks, values, runs, arriving);
  if (!gives_indices)
    return on_own_rows({values, even},
                       [&](const plain& own) { return core::sort(own, 0, descending); });
  indices = exchange(call, ranks, indices + x.first_row(), runs, arriving);
  return on_own_rows({values, even}, [&](const plain& own) {
    return core::take(indices, core::argsort(own, 0, descending));
  });
}

array sorted(const char* call, const array& x, int axis, bool descending, bool gives_indices) {
  const auto own = [&](const plain& rows) {
    return gives_indices ? core::argsort(rows, axis, descending)
                         : core::sort(rows, axis, descending);
  };
  own(blank_like(x));
  if (resolve_axis(call, axis, x) != 0 || is_on_one_rank(x) || x.size() == 0)
    return on_own_rows(x, own);
  if (x.ndim() == 1) return sorted_line(call, x, descending, gives_indices);

  const array matrix = x.reshape({x.shape()[0], -1});
  std::vector<array> columns;
  for (std::int64_t column = 0; column < matrix.shape()[1]; ++column)
    columns.push_back(
        sorted_line(call, matrix.slice({range(), column}), descending, gives_indices));
  return stack(columns, 1).reshape(x.shape());
}

}  // namespace

array functions::sort(const array& x, int axis, bool descending) {
  return sorted("sort", x, axis, descending, /*gives_indices=*/false);
}

array functions::argsort(const array& x, int axis, bool descending) {
  return sorted("argsort", x, axis, descending, /*gives_indices=*/true);
}

}  // namespace fusile::mpi
