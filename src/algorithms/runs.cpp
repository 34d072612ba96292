#include "algorithms/runs.hpp"

#include <algorithm>

#include <fusile/elementwise.hpp>

#include "ops/nodes.hpp"

namespace fusile::algorithms {
namespace {

value are_alike(composer& f, const traced_function* same, const values& earlier,
                const values& later) {
  if (same != nullptr) return f.inline_function(*same, joined(earlier, later)).front();
  value all = earlier[0] == later[0];
  for (std::size_t i = 1; i < earlier.size(); ++i) all = all & (earlier[i] == later[i]);
  return all;
}

/// Whether each pair of keys is in two runs, or is the one at `outermost`.
array borders(const char* call, const columns& earlier, const columns& later,
              const traced_function* same, std::int64_t outermost) {
  const std::int64_t count = earlier.front().size();
  const auto is_border = [&](composer& f, const values& given) -> values {
    const dtype index = index_type(count);
    const value is_outermost =
        cast(index, given[0]) == f.parameter(scalar(outermost).astype(index));
    return {is_outermost | !are_alike(f, same, part_of(given, 1, earlier.size()),
                                      part_of(given, 1 + earlier.size()))};
  };
  const array positions = counting(call, count, earlier.front().device());
  return map_columns(call, joined({positions}, joined(earlier, later)), is_border).front();
}

columns shifted(const char* call, const columns& keys, int shift) {
  const array positions =
      shifted_positions(call, keys.front().size(), shift, keys.front().device());
  const auto read = [&](composer& f, const values& at) { return read_element(f, keys, at[0]); };
  return map_columns(call, {positions}, read);
}

}  // namespace

columns previous_keys(const char* call, const columns& keys) { return shifted(call, keys, -1); }
columns next_keys(const char* call, const columns& keys) { return shifted(call, keys, 1); }

array run_starts(const char* call, const columns& keys, const columns& previous,
                 const traced_function* same) {
  return borders(call, previous, keys, same, 0);
}

array run_ends(const char* call, const columns& keys, const columns& next,
               const traced_function* same) {
  return borders(call, keys, next, same, keys.front().size() - 1);
}

traced_function restarting(const columns& items, const traced_function& combine) {
  composer f;
  const values earlier = f.arguments_like(items);
  const value earlier_restarts = f.code().argument(boolean);
  const values later = f.arguments_like(items);
  const value restarts = f.code().argument(boolean);
  const values total =
      select_element(restarts, later, f.inline_function(combine, joined(earlier, later)));
  return f.finish(joined(total, {earlier_restarts | restarts}));
}

columns reduce_runs(const char* call, const columns& keys, const columns& next,
                    const traced_function* same, const columns& items,
                    const traced_function& combine, const output_vectors& outputs,
                    std::int64_t capacity) {
  // Where keys of one run cannot be told apart, its last will do, and the state stays small.
  const bool carries_keys = same != nullptr || std::ranges::any_of(keys, is_float, &array::dtype);
  const columns carried = carries_keys ? keys : columns();
  const columns state = joined(carried, items);

  // Of the stretch that a state covers: a run ends at its last element, or before that.
  constexpr unsigned ends_last = 1;
  constexpr unsigned ends_inside = 2;
  const array ends = run_ends(call, keys, next, same);
  const array flags = ops::converted(call, ends, u32);

  composer f;
  const values earlier = f.arguments_like(state);
  const value earlier_flags = f.code().argument(u32);
  const values later = f.arguments_like(state);
  const value later_flags = f.code().argument(u32);
  const values total = f.inline_function(
      combine, joined(part_of(earlier, carried.size()), part_of(later, carried.size())));
  const value restarts = ((earlier_flags & ends_last) | (later_flags & ends_inside)) != 0;
  const traced_function step = f.finish(
      joined(select_element(restarts, later, joined(part_of(earlier, 0, carried.size()), total)),
             {later_flags | ((earlier_flags | earlier_flags * 2) & ends_inside)}));

  const columns flagged = joined(state, {flags});
  const columns payload = carries_keys ? columns() : keys;
  const traced_function finish =
      function_on(joined(joined(flagged, flagged), payload), [&](composer&, const values& given) {
        return joined(part_of(given, 2 * flagged.size()), part_of(given, 0, state.size()));
      });
  return compact_for(call, {flagged, &step, payload, &finish}, ends, outputs, capacity);
}

op for_type(op code, dtype type) {
  if (type != boolean || code == op::bit_or || code == op::bit_xor) return code;
  return code == op::add || code == op::maximum ? op::bit_or : op::bit_and;
}

traced_function combining(const array& x, op code) {
  return function_on({x, x}, [&](composer&, const values& given) {
    return values{emit(for_type(code, x.dtype()), given[0], given[1])};
  });
}

}  // namespace fusile::algorithms
