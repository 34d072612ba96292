#include <fusile/algorithms/compact.hpp>
#include <fusile/algorithms/partition.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/runs.hpp"

// The algorithms that act on one boolean for each element.
namespace fusile::detail {

using namespace algorithms;

std::int64_t find_mark(const char* call, const array& marks, bool sought) {
  const std::int64_t count = marks.size();
  if (count == 0) return 0;
  const array positions = counting(call, count, marks.device()).astype(index_type(count));
  return min(where(marks == sought, positions, count)).item<std::int64_t>();
}

std::int64_t count_marks(const array& marks) { return count_nonzero(marks).item<std::int64_t>(); }

columns keep_marked(const char* call, const columns& table, const array& marks, std::int64_t room,
                    std::int64_t capacity, bool kept) {
  return ops::compact(call, {.riders = table}, kept ? marks : !marks, room, capacity);
}

array first_of_runs(const char* call, const keyed_runs& runs) {
  return run_starts(call, runs.keys, runs.previous, runs.same.get());
}

partitioned marked_first(const char* call, const columns& table, const array& marks) {
  auto [all, marked] = ops::partition(call, {.riders = table}, marks);
  return {std::move(all), marked};
}

columns partitioned::front() const { return rows_of(all, range(0, marked)); }
columns partitioned::back() const { return rows_of(all, range(marked, {})); }

bool are_marks_first(const array& marks) {
  return !any(marks.slice({range(1, {})}) && !marks.slice({range(0, -1)})).item<bool>();
}

}  // namespace fusile::detail
