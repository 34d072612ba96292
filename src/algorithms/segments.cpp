#include "algorithms/segments.hpp"

#include <bit>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/order.hpp"
#include "algorithms/runs.hpp"
#include "ops/nodes.hpp"
#include "ops/reducers.hpp"

// Long segments are cut into pieces at every multiple of one length, and a plain reduction folds
// each piece, padded to that length. The pieces' totals are short segments, which a scan adds up.
namespace fusile::algorithms {
namespace {

/// Each segment pads about one piece's worth, so this many or more keep the waste small.
constexpr std::int64_t pieces_in_segment = 16;
constexpr std::int64_t min_piece_length = 32;

array scanned_totals(const char* call, const array& x, const array& bounds, op code, dtype result) {
  const device home = x.device();
  const array is_first = counting(call, x.shape()[0], home) == 0;
  const array starts = ops::scatter(call, is_first, bounds, full({}, true, home));
  const array lasts = maximum(bounds.slice({range(1, {})}) - 1, 0);
  return take_rows(call, totals_along(call, x, 0, code, result, starts), lasts);
}

/// The first row and the end of each piece. Each bound adds a piece, so piece `p` of segment
/// `s` lies in block `p - s`. `firsts` holds each segment's first piece.
columns piece_limits(const char* call, const array& bounds, const array& firsts, std::int64_t rows,
                     std::int64_t length) {
  const dtype index = rows <= INT32_MAX / 2 ? i32 : i64;
  const array inner_firsts = firsts.slice({range(1, -1)});
  const auto limits = [&](composer& f, const values& piece) -> values {
    const value segment =
        count_leading(f, {inner_firsts}, [&](const values& first) { return first[0] <= piece[0]; });
    const value block_start = (piece[0] - segment) * f.parameter(length);
    const value block_end = block_start + f.parameter(length);
    return {cast(index, emit(op::maximum, f.read(bounds, segment), block_start)),
            cast(index, emit(op::minimum, f.read(bounds, segment + 1), block_end))};
  };
  const std::int64_t count = rows / length + bounds.size() - 1;
  return map_columns(call, {counting(call, count, bounds.device())}, limits);
}

/// The total of each piece of `x`.
array fold_pieces(const char* call, const array& x, const std::optional<array>& order,
                  const columns& limits, std::int64_t length, op code, dtype working) {
  const device home = x.device();
  const std::int64_t count = limits[0].size();
  const auto locate = [&](composer& f, const values& given) -> values {
    const value wanted = f.read(limits[0], given[0]) + cast(limits[0].dtype(), given[1]);
    const value is_inside = wanted < f.read(limits[1], given[0]);
    const value row = cast(i64, select(is_inside, wanted, 0));
    return {order ? cast(i64, f.read(*order, row)) : row, is_inside};
  };
  const std::size_t rank = x.ndim() + 1;
  const columns rows = map_columns(call,
                                   {lay_along(counting(call, count, home), 0, rank),
                                    lay_along(counting(call, length, home), 1, rank)},
                                   locate);
  const array items =
      gather_along(call, expand_dims(ops::worth_storing(call, x), 0), rows[0], 1, reach::within);

  const scalar neutral = ops::neutral_element(code, working);
  const auto pad = [&](composer& f, const values& given) -> values {
    return {select(given[1], cast(working, given[0]), f.code().literal(neutral))};
  };
  const array padded = map_columns(call, {items, rows[1]}, pad).front();
  graph::reduction along_pieces{ops::monoid(working, code, neutral, working), 0b010};
  return ops::add_array(call, home, std::move(along_pieces), replace_axes(x.shape(), 0, 1, count),
                        working, {padded.state().values});
}

}  // namespace

array segment_totals(const char* call, const array& x, const array& bounds, op code, dtype result,
                     const std::optional<array>& order) {
  const std::int64_t rows = order ? order->size() : x.shape()[0];
  const std::int64_t segments = bounds.size() - 1;
  if (!are_long(segments, rows) || x.ndim() == max_rank) {
    return scanned_totals(call, order ? take_rows(call, x, *order) : x, bounds, code, result);
  }

  const auto length =
      static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(rows / segments / pieces_in_segment));
  const array firsts = bounds / length + counting(call, bounds.size(), x.device());
  const columns limits = piece_limits(call, bounds, firsts, rows, length);
  const dtype working = ops::accumulator_for(result);
  const array totals =
      fold_pieces(call, x, order, limits, length, for_type(code, working), working);
  return scanned_totals(call, totals, firsts, code, result);
}

array is_filled(const array& bounds, std::size_t rank) {
  return lay_along(bounds.slice({range(0, -1)}) < bounds.slice({range(1, {})}), 0, rank);
}

bool are_long(std::int64_t segments, std::int64_t rows) {
  return segments > 0 && rows / segments >= pieces_in_segment * min_piece_length;
}

}  // namespace fusile::algorithms
