#include "algorithms/segments.hpp"

#include <bit>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/order.hpp"
#include "algorithms/short_segments.hpp"
#include "algorithms/totals.hpp"
#include "ops/nodes.hpp"

// Long segments are cut into pieces at every multiple of one length, and a plain reduction folds
// each piece, padded to that length. The pieces' totals are short segments.
namespace fusile::algorithms {
namespace {

/// Each segment pads about one piece's worth, so this many or more keep the waste small.
constexpr std::int64_t pieces_in_segment = 16;
constexpr std::int64_t min_piece_length = 32;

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

/// The state of `fold` over each piece of `x`.
columns fold_pieces(const char* call, const array& x, const std::optional<array>& order,
                    const columns& limits, std::int64_t length, const graph::reducer& fold) {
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

  graph::reducer padded = unfinished(fold);
  padded.lift = function_on({items, rows[1]}, [&](composer& f, const values& given) {
                  values neutral;
                  for (const scalar part : fold.identity) neutral.push_back(f.code().literal(part));
                  return select_element(
                      given[1], f.code().inline_function(fold.lift, part_of(given, 0, 1)), neutral);
                }).closure.body;
  const graph::node_ptr totals = ops::add_node(
      call, home, graph::reduction{std::move(padded), 0b010},
      graph::outputs_like(replace_axes(x.shape(), 0, 1, count), fold.lift.result_types()),
      {items.state().values, ops::broadcast_view(call, rows[1].state().values, items.shape())});
  columns states;
  for (std::size_t part = 0; part < fold.identity.size(); ++part) {
    states.push_back(ops::to_array(graph::view::whole(totals, part), home));
  }
  return states;
}

}  // namespace

columns segment_totals(const char* call, const array& x, const array& bounds,
                       const graph::reducer& fold, const std::optional<array>& order) {
  const std::int64_t rows = order ? order->size() : x.shape()[0];
  const std::int64_t segments = bounds.size() - 1;
  const bool are_long = segments > 0 && rows / segments >= pieces_in_segment * min_piece_length;
  if (!are_long || x.ndim() == max_rank) return totals_by_loops(call, {x}, bounds, fold, order);

  const auto length =
      static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(rows / segments / pieces_in_segment));
  const array inside = minimum(bounds.astype(u64), rows).astype(i64);
  const array firsts = inside / length + counting(call, bounds.size(), x.device());
  const columns limits = piece_limits(call, inside, firsts, rows, length);
  graph::reducer of_states = fold;
  of_states.lift = unfinished(fold).finish;
  return totals_by_loops(call, fold_pieces(call, x, order, limits, length, fold), firsts,
                         of_states);
}

array is_filled(const array& bounds, std::size_t rank) {
  return lay_along(bounds.slice({range(0, -1)}) < bounds.slice({range(1, {})}), 0, rank);
}

}  // namespace fusile::algorithms
