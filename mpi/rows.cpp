#include "rows.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <fusile/mpi/elementwise.hpp>

namespace fusile::mpi::detail {
namespace {

/// The part of `wanted` that lies in `held`, counted from the start of that.
row_range within(const row_range& held, const row_range& wanted) {
  const row_range common{std::max(held.first, wanted.first) - held.first,
                         std::min(held.end, wanted.end) - held.first};
  return common.count() == 0 ? row_range() : common;
}

/// Past so many runs, their launches would cost more than joining them.
constexpr std::size_t max_runs = 5;

/// Those rows of runs that lie end to end. No rows give one empty run.
std::vector<core::array> part_of(const std::vector<core::array>& runs, const row_range& wanted) {
  std::vector<core::array> found;
  for (std::int64_t start = 0; const core::array& run : runs) {
    const row_range part = within({start, start + run.shape()[0]}, wanted);
    if (part.count() > 0) found.push_back(rows_of(run, part));
    start += run.shape()[0];
  }
  if (found.empty()) found.push_back(rows_of(runs.front(), {}));
  return found;
}

/// Replaces `leaving`, which are ranges of `runs`, by ranges of one array that holds no other rows.
core::array packed(group& ranks, const std::vector<core::array>& runs,
                   std::vector<row_range>& leaving) {
  std::vector<core::array> parts = part_of(runs, {});
  for (std::int64_t end = 0; row_range & part : leaving) {
    if (part.count() > 0) std::ranges::copy(part_of(runs, part), std::back_inserter(parts));
    part = {end, end + part.count()};
    end = part.end;
  }
  return joined_runs(ranks, std::move(parts));
}

/// How the inputs are cut for their result: as the widest is, and of those the most evenly cut.
/// Null if no sharded one has all the rows.
shared_partition common_partition(const char* call, const std::vector<array>& inputs,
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
  if (anchor == nullptr) return nullptr;
  const shared_partition& parts = anchor->parts();
  const auto differs = [&](const array& x) {
    return x.parts() && x.parts()->rows() == parts->rows() && x.parts()->starts != parts->starts;
  };
  return parts->centred && std::ranges::any_of(inputs, differs) ? parts->centred : parts;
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

std::vector<core::array> fetch_runs(const char* call, const array& x,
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
  std::vector<core::array> runs = part_of(x.runs(), std::exchange(leaving[own], {}));
  if (!moves_any) return runs;

  arriving[own] = 0;
  const core::array source =
      x.runs().size() == 1 ? x.local() : packed(group_of(x), x.runs(), leaving);
  const core::array foreign = exchange(call, group_of(x), source, leaving, arriving);
  const std::int64_t before =
      std::reduce(arriving.begin(), arriving.begin() + own, std::int64_t{0});
  runs.insert(runs.begin(), rows_of(foreign, {0, before}));
  runs.push_back(rows_of(foreign, {before, foreign.shape()[0]}));
  return part_of(runs, {0, wanted(own).count()});
}

std::vector<core::array> runs_as(const char* call, const array& x, const partition& parts) {
  if (!x.parts()) return {rows_of(x.local(), own_rows(parts))};
  if (x.parts()->ranks != parts.ranks)
    fail("{}: the arrays belong to different communicators", call);
  if (x.parts()->starts == parts.starts) return x.runs();
  return fetch_runs(call, x, [&](int rank) { return rows_on(parts, rank); });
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
  shapes.reserve(inputs.size());
  for (const array& x : inputs) shapes.push_back(x.shape());
  shape lengths;
  try {
    lengths = broadcast_shapes(shapes);
  } catch (const error& problem) {
    fail("{}: {}", call, problem.what());
  }
  const shared_partition parts = common_partition(call, inputs, lengths);
  std::vector<std::vector<core::array>> runs;
  std::vector<bool> has_rows;
  std::set<std::int64_t> ends;
  for (const array& x : inputs) {
    has_rows.push_back(parts && x.ndim() == lengths.size() && x.shape()[0] == lengths[0]);
    runs.push_back(has_rows.back() ? runs_as(call, x, *parts) : std::vector{x.gather()});
    if (!has_rows.back()) continue;
    if (ends.size() + runs.back().size() > max_runs + 1)
      runs.back() = {joined_runs(parts->ranks.state(), runs.back())};
    for (std::int64_t end = 0; const core::array& run : runs.back())
      ends.insert(end += run.shape()[0]);
  }
  if (ends.empty()) ends.insert(0);

  std::vector<std::vector<core::array>> results;
  for (std::int64_t first = 0; const std::int64_t end : ends) {
    std::vector<core::array> own;
    own.reserve(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i)
      own.push_back(has_rows[i] ? part_of(runs[i], {first, end}).front() : runs[i].front());
    const std::vector<core::array> made =
        parts ? held_if_failed(parts->ranks.state(), own, body) : body(own);
    results.resize(made.size());
    for (std::size_t i = 0; i < made.size(); ++i) results[i].push_back(made[i]);
    first = end;
  }
  std::vector<array> sharded;
  sharded.reserve(results.size());
  for (std::vector<core::array>& result : results) sharded.emplace_back(std::move(result), parts);
  return sharded;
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
  own.reserve(arrays.size());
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
