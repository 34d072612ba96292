#include <algorithm>

#include <fusile/mpi/algorithms.hpp>
#include <fusile/mpi/elementwise.hpp>

#include "rows.hpp"

// Other arrangements of an array's elements.
namespace fusile::mpi {
namespace {

using namespace detail;

void check_keeps_rows(const char* call, const array& x, bool keeps) {
  if (x.parts() && !keeps)
    fail("{}: that would move axis 0 of the sharded shape {}; gather it first", call,
         to_string(x.shape()));
}

std::vector<core::array> blanks_like(const std::vector<array>& pieces) {
  std::vector<core::array> blanks;
  std::ranges::transform(pieces, std::back_inserter(blanks), blank_like);
  return blanks;
}

const array* first_sharded(const std::vector<array>& pieces) {
  const auto found =
      std::ranges::find_if(pieces, [](const array& piece) { return piece.parts() != nullptr; });
  return found == pieces.end() ? nullptr : &*found;
}

using joiner = core::array (*)(const std::vector<core::array>&, int);

array side_by_side(const char* call, const std::vector<array>& pieces, joiner join, int axis) {
  const array* anchor = first_sharded(pieces);
  const shared_partition parts = anchor != nullptr ? anchor->parts() : nullptr;
  std::vector<core::array> own;
  own.reserve(pieces.size());
  for (const array& piece : pieces)
    own.push_back(parts ? rows_as(call, piece, *parts) : piece.local());
  const auto body = [&](std::span<const core::array> rows) {
    return std::vector{join({rows.begin(), rows.end()}, axis)};
  };
  return {parts ? held_if_failed(parts->ranks.state(), own, body) : body(own), parts};
}

array end_to_end(const char* call, const std::vector<array>& pieces, dtype type,
                 const shared_partition& parts) {
  std::vector<core::array> runs;
  for (std::int64_t end = 0; const array& given : pieces) {
    const array piece = given.astype(type);
    const std::int64_t first = std::exchange(end, end + piece.shape()[0]);
    const auto wanted = [&](int rank) {
      const row_range all = rows_on(*parts, rank);
      return row_range{std::max(all.first, first) - first, std::min(all.end, end) - first};
    };
    if (piece.parts() && piece.parts()->ranks != parts->ranks)
      fail("{}: the arrays belong to different communicators", call);
    const std::vector<core::array> own =
        piece.parts() ? fetch_runs(call, piece, wanted)
                      : std::vector{rows_of(piece.local(), wanted(parts->ranks.rank()))};
    std::ranges::copy_if(own, std::back_inserter(runs),
                         [](const core::array& run) { return run.shape()[0] > 0; });
  }
  if (runs.empty())
    runs.push_back(
        core::zeros(with_rows(pieces.front().shape(), 0), type, pieces.front().device()));
  return {runs, parts};
}

}  // namespace

array functions::rebalance(const array& x) {
  if (!x.parts()) return x;
  const shared_partition even = even_partition(x.parts()->ranks, x.shape()[0]);
  return {rows_as("rebalance", x, *even), even};
}

array functions::expand_dims(const array& x, int axis) {
  check_keeps_rows("expand_dims", x, axis != 0 && std::cmp_not_equal(-axis, x.ndim() + 1));
  return on_own_rows(x, [&](const core::array& own) { return core::expand_dims(own, axis); });
}

array functions::squeeze(const array& x, int axis) {
  if (resolve_axis("squeeze", axis, x) == 0 && x.shape()[0] == 1) return x.slice({0});
  check_keeps_rows("squeeze", x, resolve_axis("squeeze", axis, x) != 0);
  return on_own_rows(x, [&](const core::array& own) { return core::squeeze(own, axis); });
}

array functions::permute_dims(const array& x, const axes& order) {
  const auto& list = order.list();
  check_keeps_rows("permute_dims", x,
                   !list || list->empty() || resolve_axis("permute_dims", list->front(), x) == 0);
  return on_own_rows(x, [&](const core::array& own) { return core::permute_dims(own, order); });
}

array functions::stack(const std::vector<array>& pieces, int axis) {
  const array whole(core::stack(blanks_like(pieces), axis));
  for (const array& piece : pieces)
    check_keeps_rows("stack", piece, resolve_axis("stack", axis, whole) != 0);
  return side_by_side("stack", pieces, core::stack, axis);
}

array functions::concat(const std::vector<array>& pieces, int axis) {
  const array whole(core::concat(blanks_like(pieces), axis));
  const array* anchor = first_sharded(pieces);
  if (anchor == nullptr || resolve_axis("concat", axis, whole) != 0)
    return side_by_side("concat", pieces, core::concat, axis);
  return end_to_end("concat", pieces, whole.dtype(),
                    even_partition(anchor->parts()->ranks, whole.shape()[0]));
}

array functions::flip(const array& x, int axis) {
  const auto flipped = [&](const core::array& own) { return core::flip(own, axis); };
  if (resolve_axis("flip", axis, x) != 0 || is_on_one_rank(x)) return on_own_rows(x, flipped);
  const std::int64_t rows = x.shape()[0];
  const shared_partition even = even_partition(x.parts()->ranks, rows);
  const auto mirrored = [&](int rank) {
    return row_range{rows - even->starts[rank + 1], rows - even->starts[rank]};
  };
  return {flipped(fetch_rows("flip", x, mirrored)), even};
}

array functions::roll(const array& x, fusile::detail::integer shift, int axis) {
  if (resolve_axis("roll", axis, x) != 0 || is_on_one_rank(x) || x.size() == 0)
    return on_own_rows(x, [&](const core::array& own) { return core::roll(own, shift, axis); });
  const std::int64_t rows = x.shape()[0];
  const std::int64_t cut = (rows - shift.value % rows) % rows;
  return end_to_end("roll", {x.slice({range(cut, {})}), x.slice({range(0, cut)})}, x.dtype(),
                    x.parts());
}

array functions::diff(const array& x, int axis, int order) {
  if (resolve_axis("diff", axis, x) != 0 || !x.parts() || order < 1)
    return on_own_rows(x, [&](const core::array& own) { return core::diff(own, axis, order); });
  const array later = x.slice({range(1, {})});
  const array earlier = x.slice({range({}, -1)});
  const array once = x.dtype() == boolean ? later != earlier : later - earlier;
  return order == 1 ? once : diff(once, 0, order - 1);
}

}  // namespace fusile::mpi
