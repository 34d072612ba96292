#include "rows.hpp"

#include <algorithm>
#include <numeric>

#include <fusile/mpi/elementwise.hpp>

namespace fusile::mpi::detail {
namespace {

/// The part of `wanted` that lies in `held`, counted from the start of that.
row_range within(const row_range& held, const row_range& wanted) {
  const row_range common{std::max(held.first, wanted.first) - held.first,
                         std::min(held.end, wanted.end) - held.first};
  return common.count() == 0 ? row_range() : common;
}

/// The input whose rows stay where they are: the widest, and of those the most evenly cut.
const array* anchor_among(const char* call, const std::vector<array>& inputs,
                          const shape& lengths) {
  const auto cost_of_staying = [](const array& x) {
    return std::pair(-with_rows(x.shape(), 1).elements(), std::ranges::max(counts_of(*x.parts())));
  };
  const array* anchor = nullptr;
  for (const array& x : inputs) {
    if (!x.parts()) continue;
    if (x.ndim() < lengths.size()) {
      fail(
          "{}: the sharded shape {} would broadcast to {}, along its cut axis; gather it, or "
          "reshape it to have as many axes",
          call, to_string(x.shape()), to_string(lengths));
    }
    if (x.shape()[0] != lengths[0]) continue;
    if (anchor == nullptr ||
        (x.parts() != anchor->parts() && cost_of_staying(x) < cost_of_staying(*anchor)))
      anchor = &x;
  }
  return anchor;
}

}  // namespace

shared_partition partition_of(const communicator& ranks, const std::vector<std::int64_t>& counts) {
  partition made{ranks, {0}};
  std::inclusive_scan(counts.begin(), counts.end(), std::back_inserter(made.starts));
  return std::make_shared<const partition>(std::move(made));
}

shared_partition even_partition(const communicator& ranks, std::int64_t rows) {
  std::vector<std::int64_t> counts(ranks.size(), rows / ranks.size());
  for (std::int64_t rank = 0; rank < rows % ranks.size(); ++rank) ++counts[rank];
  return partition_of(ranks, counts);
}

std::vector<std::int64_t> counts_of(const partition& parts) {
  std::vector<std::int64_t> counts(parts.ranks.size());
  for (int rank = 0; rank < parts.ranks.size(); ++rank) counts[rank] = rows_on(parts, rank).count();
  return counts;
}

std::vector<bool> holders_of(const partition& parts) {
  const std::vector<std::int64_t> counts = counts_of(parts);
  return {counts.begin(), counts.end()};
}

core::array fetch_rows(const char* call, const array& x,
                       const std::function<row_range(int)>& wanted) {
  const partition& parts = *x.parts();
  const int own = parts.ranks.rank();
  std::vector<row_range> leaving;
  std::vector<std::int64_t> arriving;
  bool moves_any = false;
  for (int rank = 0; rank < parts.ranks.size(); ++rank) {
    leaving.push_back(within(own_rows(parts), wanted(rank)));
    arriving.push_back(within(rows_on(parts, rank), wanted(own)).count());
    moves_any =
        moves_any || within(rows_on(parts, rank), wanted(rank)).count() < wanted(rank).count();
  }
  return moves_any ? exchange(call, group_of(x), x.local(), leaving, arriving)
                   : rows_of(x.local(), leaving[own]);
}

core::array rows_as(const char* call, const array& x, const partition& parts) {
  if (!x.parts()) return rows_of(x.local(), own_rows(parts));
  if (x.parts()->ranks != parts.ranks)
    fail("{}: the arrays belong to different communicators", call);
  if (x.parts().get() == &parts) return x.local();
  return fetch_rows(call, x, [&](int rank) { return rows_on(parts, rank); });
}

std::vector<core::array> held_if_failed(group& ranks, std::span<const core::array> inputs,
                                        const local_function& body) {
  try {
    return body(inputs);
  } catch (const error&) {
    // With no data behind them, these fail only for a mistake that all ranks have made.
    std::vector<core::array> blanks;
    for (const core::array& x : inputs) blanks.push_back(core::zeros_like(x));
    blanks = body(blanks);
    ranks.hold_current_exception();
    return blanks;
  }
}

array on_own_rows(const array& x, const std::function<core::array(const core::array&)>& body) {
  if (!x.parts()) return array(body(x.local()));
  const auto listed = [&](std::span<const core::array> own) { return std::vector{body(own[0])}; };
  return {held_if_failed(group_of(x), {&x.local(), 1}, listed).front(), x.parts()};
}

std::vector<array> on_rows(const char* call, const std::vector<array>& inputs,
                           const local_function& body) {
  std::vector<shape> shapes;
  for (const array& x : inputs) shapes.push_back(x.shape());
  shape lengths;
  try {
    lengths = broadcast_shapes(shapes);
  } catch (const error& problem) {
    fail("{}: {}", call, problem.what());
  }
  const array* anchor = anchor_among(call, inputs, lengths);
  const shared_partition parts = anchor != nullptr ? anchor->parts() : nullptr;

  std::vector<core::array> own;
  for (const array& x : inputs) {
    const bool has_all_rows = parts && x.ndim() == lengths.size() && x.shape()[0] == lengths[0];
    own.push_back(has_all_rows ? rows_as(call, x, *parts) : x.gather());
  }
  std::vector<array> results;
  for (const core::array& made :
       parts ? held_if_failed(parts->ranks.state(), own, body) : body(own))
    results.emplace_back(made, parts);
  return results;
}

array& assign(const char* call, array& a, array result) {
  if (result.shape() != a.shape() || result.dtype() != a.dtype()) {
    fail("{}: the result, {} {}, would not fit {} {}; write a = a + b instead", call,
         to_string(result.dtype()), to_string(result.shape()), to_string(a.dtype()),
         to_string(a.shape()));
  }
  return a = std::move(result);
}

void evaluate(const std::vector<array>& arrays) {
  std::vector<core::array> own;
  for (const array& x : arrays) own.push_back(x.local());
  const auto sharded = std::ranges::find_if_not(arrays, is_on_one_rank);
  if (sharded == arrays.end()) return core::eval(own);
  group_of(*sharded).attempt([&] { core::eval(own); });
}

std::size_t resolve_axis(const char* call, std::int64_t axis, const array& x) {
  const auto rank = static_cast<std::int64_t>(x.ndim());
  if (axis < -rank || axis >= rank)
    fail("{}: axis {} is out of range for shape {}", call, axis, to_string(x.shape()));
  return axis < 0 ? axis + rank : axis;
}

}  // namespace fusile::mpi::detail
