#include <fusile/algorithms/compact.hpp>
#include <fusile/algorithms/partition.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/runs.hpp"

// The algorithms that act on one boolean for each element.
namespace fusile::detail {

using namespace algorithms;

std::int64_t find_flag(const char* call, const array& flags, bool sought) {
  const std::int64_t count = flags.size();
  if (count == 0) return 0;
  const array positions = counting(call, count, flags.device()).astype(index_type(count));
  return min(where(flags == sought, positions, count)).item<std::int64_t>();
}

std::int64_t count_flags(const array& flags) { return count_nonzero(flags).item<std::int64_t>(); }

columns keep_flagged(const char* call, const columns& table, const array& flags,
                     vector_storage* output, std::int64_t capacity, bool kept) {
  return compact_for(call, {.payload = table}, kept ? flags : !flags, {output}, capacity);
}

array first_of_runs(const char* call, const keyed_runs& runs) {
  return run_starts(call, runs.keys, runs.previous, runs.same.get());
}

partitioned flagged_first(const char* call, const columns& table, const array& flags) {
  auto [all, flagged] = ops::partition(call, {.payload = table}, flags);
  return {std::move(all), flagged};
}

columns partitioned::front() const { return rows_of(all, range(0, flagged)); }
columns partitioned::back() const { return rows_of(all, range(flagged, {})); }

bool are_flags_first(const array& flags) {
  return !any(flags.slice({range(1, {})}) && !flags.slice({range(0, -1)})).item<bool>();
}

}  // namespace fusile::detail
