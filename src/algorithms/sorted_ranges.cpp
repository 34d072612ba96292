#include <fusile/algorithms/merge.hpp>
#include <fusile/algorithms/search.hpp>
#include <fusile/algorithms/sort.hpp>
#include <fusile/elementwise.hpp>

#include "algorithms/order.hpp"
#include "algorithms/recognize.hpp"
#include "ops/nodes.hpp"

// Sorting, searching and merging by a traced comparison.
namespace fusile::detail {

using namespace algorithms;
using algorithms::joined;

namespace {

/// A user's comparison. A plain one puts NaN last, as sorting by it does.
class ordering {
 public:
  explicit ordering(const function_ptr& less) : less_(*less), plain_(plain_order(*less)) {}

  value operator()(composer& f, const values& a, const values& b) const {
    if (!plain_) return f.inline_function(less_, joined(a, b)).front();
    // A plain comparison may widen its operands, but keeps integers and floats apart.
    if (a[0].type() != b[0].type() && !is_float(a[0].type()))
      return f.inline_function(less_, joined(a, b)).front();
    const dtype wider = size_of(a[0].type()) < size_of(b[0].type()) ? b[0].type() : a[0].type();
    return precedes(cast(wider, a[0]), cast(wider, b[0]), plain_ == direction::descending);
  }

  /// The first columns of `table`, as many as make a key.
  columns keys_of(const columns& table) const {
    return part_of(table, 0, less_.closure.body.arguments.size() / 2);
  }

 private:
  const traced_function& less_;
  std::optional<direction> plain_;
};

value lower_bound_of(composer& f, const columns& sorted, const values& sought,
                     const ordering& is_before) {
  return count_leading(f, sorted, [&](const values& met) { return is_before(f, met, sought); });
}

/// Whether `sorted` has an element at the i64 `position` that `sought` does not precede.
value reaches(composer& f, const columns& sorted, value position, const values& sought,
              const ordering& is_after) {
  const std::int64_t count = sorted.front().size();
  if (count == 0) return f.code().literal(false);
  const value is_inside = position < f.parameter(count);
  return is_inside & !is_after(f, sought, read_element(f, sorted, select(is_inside, position, 0)));
}

columns converted(const char* call, columns table, const dtypes& types) {
  for (std::size_t i = 0; i < table.size(); ++i)
    table[i] = ops::converted(call, table[i], types[i]);
  return table;
}

/// Each output bisects for how many of the outputs before it come from `first`. `less` takes a key
/// of `second` and one of `first`.
columns interleave(const char* call, const columns& first, const columns& second,
                   const ordering& less, const dtypes& types) {
  const std::int64_t first_count = first.front().size();
  const std::int64_t second_count = second.front().size();
  if (first_count == 0 || second_count == 0)
    return converted(call, first_count == 0 ? second : first, types);
  const dtype index = index_type(first_count + second_count);

  const auto choose = [&](composer& f, const values& given) {
    const value position = cast(index, given[0]);
    const value first_end = f.parameter(scalar(first_count).astype(index));
    const value second_end = f.parameter(scalar(second_count).astype(index));
    const auto comes_first = [&](value i, value j) {
      return !less(f, read_element(f, less.keys_of(second), j),
                   read_element(f, less.keys_of(first), i));
    };
    const value i = bisect(f, position - emit(op::minimum, position, second_end),
                           emit(op::minimum, position, first_end),
                           [&](value tried) { return comes_first(tried, position - 1 - tried); });
    const value j = position - i;
    const value safe_i = emit(op::minimum, i, first_end - 1);
    const value safe_j = emit(op::minimum, j, second_end - 1);
    const auto written = [&](const columns& table, value row) {
      values leaves = read_element(f, table, row);
      for (std::size_t k = 0; k < leaves.size(); ++k) leaves[k] = cast(types[k], leaves[k]);
      return leaves;
    };
    return select_element((j == second_end) | ((i < first_end) & comes_first(safe_i, safe_j)),
                          written(first, safe_i), written(second, safe_j));
  };
  return map_columns(call, {counting(call, first_count + second_count, first[0].device())}, choose);
}

/// The rows of `table` whose key has, or lacks, a partner in `other`. `is_before` takes a key of
/// `table` and one of `other`, and `is_after` the reverse. Keys of one range are never compared
/// with each other, as they may be finer than the comparison across ranges.
columns by_partner(const char* call, const columns& table, const columns& other,
                   const ordering& is_before, const ordering& is_after, bool has_partner) {
  const std::int64_t other_count = other.front().size();
  if (other_count == 0) return has_partner ? rows_of(table, range(0, 0)) : table;
  const columns keys = is_before.keys_of(table);
  const columns other_keys = is_before.keys_of(other);
  const auto is_kept = [&](composer& f, const values& given) -> values {
    const values key = part_of(given, 1);
    const value other_run = lower_bound_of(f, other_keys, key, is_after);
    const values like =
        read_element(f, other_keys, emit(op::minimum, other_run, f.parameter(other_count - 1)));
    // This is negative if `like` is greater than the key, which then has no partner anywhere.
    const value place_in_run = given[0] - lower_bound_of(f, keys, like, is_before);
    const value partner = other_run + emit(op::maximum, place_in_run, 0);
    const value is_paired = reaches(f, other_keys, partner, key, is_before);
    return {has_partner ? is_paired : !is_paired};
  };
  const array positions = counting(call, keys[0].size(), keys[0].device());
  return ops::compact(call, {.payload = table},
                      map_columns(call, joined({positions}, keys), is_kept)[0]);
}

}  // namespace

columns sorted_by(const char* call, const columns& table, const function_ptr& less) {
  if (const auto plain = plain_order(*less)) {
    return sort_numerically(call, table, plain == direction::descending);
  }
  return ops::sort_by(call, table, less->closure.body.arguments.size() / 2, *less);
}

std::int64_t sorted_length(const char* call, const columns& keys, const function_ptr& less) {
  if (keys.front().size() == 0) return 0;
  const columns neighbours = joined(rows_of(keys, range(1, {})), rows_of(keys, range(0, -1)));
  return 1 + find_flag(call, ops::map(call, *less, neighbours).front());
}

array lower_bounds(const char* call, const columns& sorted, const columns& sought,
                   const function_ptr& is_before) {
  const auto search = [&](composer& f, const values& given) -> values {
    return {lower_bound_of(f, sorted, given, ordering(is_before))};
  };
  return map_columns(call, sought, search).front();
}

array upper_bounds(const char* call, const columns& sorted, const columns& sought,
                   const function_ptr& is_after) {
  const ordering less(is_after);
  const auto search = [&](composer& f, const values& given) -> values {
    return {count_leading(f, sorted, [&](const values& met) { return !less(f, given, met); })};
  };
  return map_columns(call, sought, search).front();
}

array are_present(const char* call, const columns& sorted, const columns& sought,
                  const function_ptr& is_before, const function_ptr& is_after) {
  const auto search = [&](composer& f, const values& given) -> values {
    const value position = lower_bound_of(f, sorted, given, ordering(is_before));
    return {reaches(f, sorted, position, given, ordering(is_after))};
  };
  return map_columns(call, sought, search).front();
}

columns merged(const char* call, merge_rule rule, const columns& first, const columns& second,
               const merge_order& less, const dtypes& types) {
  using enum merge_rule;
  const ordering forwards(less.forwards);
  const ordering backwards(less.backwards);
  const columns from_first =
      rule == all || rule == either
          ? first
          : by_partner(call, first, second, forwards, backwards, rule == both);
  if (rule == both || rule == first_only) return converted(call, from_first, types);
  const columns from_second =
      rule == all ? second
                  : by_partner(call, second, first, backwards, forwards, /*has_partner=*/false);
  return interleave(call, from_first, from_second, backwards, types);
}

}  // namespace fusile::detail
