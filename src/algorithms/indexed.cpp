#include "algorithms/indexed.hpp"

#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/order.hpp"
#include "algorithms/runs.hpp"
#include "base/fail.hpp"
#include "ops/bounds.hpp"
#include "ops/nodes.hpp"

namespace fusile::algorithms {
namespace {

/// A scatter takes a few passes over all of its span, unless that has more than this many elements
/// for each one sent. Then it sorts those instead, which takes about as many passes over them.
constexpr std::int64_t dense_span_ratio = 16;

/// Each place learns the last element that was sent to it, and fetches that.
void scatter_densely(const char* call, vector_buffer& target, const valid_positions& positions,
                     const columns& items) {
  const device where = target.where();
  const array ordinals =
      ops::converted(call, counting(call, positions.values.size(), where) + 1, u32);
  const array winners =
      ops::scatter(call, zeros(positions.span, u32, where), positions.values - positions.first,
                   ordinals, graph::scatter_mode::maximum);
  const columns old = target.read(call, positions.first, positions.span);
  const auto fetch_winner = [&](composer& f, const values& given) {
    const value is_hit = given[0] != 0;
    return select_element(is_hit, read_element(f, items, select(is_hit, given[0] - 1, 0)),
                          part_of(given, 1));
  };
  target.write(call, positions.first, map_columns(call, joined({winners}, old), fetch_winner));
}

/// A stable sort brings the last element for each place to the end of its run.
void scatter_sparsely(const char* call, vector_buffer& target, const valid_positions& positions,
                      const columns& items) {
  const array keys = ops::converted(call, positions.values + 1, type_holding(target.size()));
  const columns sorted = sort_numerically(call, joined({keys}, items));
  const array places = where(run_ends(call, {sorted[0]}, next_keys(call, {sorted[0]})),
                             ops::converted(call, sorted[0], i64) - 1, -1);
  target.scatter(call, places, part_of(sorted, 1));
}

/// A position past the end reads the last element.
columns gather_rows(const char* call, const columns& whole, const array& positions) {
  columns taken;
  for (const array& leaf : whole) {
    // With nothing to read, the positions would count as unused, and so go unchecked.
    const array table = leaf.size() > 0 ? leaf : zeros(1, leaf.dtype(), leaf.device());
    taken.push_back(gather_along(call, table, positions, 0));
  }
  return taken;
}

}  // namespace

valid_positions wait_for_positions(const detail::selection& part, std::int64_t length) {
  if (part.count == 0) return {part.positions(), 0, 0};
  const array all =
      ops::checked_positions(part.call, part.positions(), {.length = length, .is_vector = true},
                             ops::check_scope::used_elements);
  const array used = part.mask ? where(*part.mask, all, -1) : all;
  // Reading the ends throws for a bad index. Seen as unsigned, -1 comes after every position.
  const detail::scalars ends = detail::fetch({min(used.astype(u64)), max(used)});
  const auto least = ends[0].as<std::int64_t>();
  const auto greatest = ends[1].as<std::int64_t>();
  if (greatest < 0) return {used, 0, 0};
  return {used, least, greatest - least + 1};
}

columns gather(const detail::selection& part, const columns& whole) {
  const std::int64_t length = whole.front().size();
  array positions = part.positions();
  if (part.checks_at_once) {
    positions = maximum(wait_for_positions(part, length).values, 0);
  } else {
    positions =
        ops::checked_positions(part.call, positions, {length}, ops::check_scope::used_elements);
  }
  return gather_rows(part.call, whole, positions);
}

columns gather_past_ends(const detail::selection& part, const columns& whole, std::string problem) {
  const array all = part.positions();
  const array is_outside = all < 0 || all >= whole.front().size();
  const array positions = where(is_outside, 0, all);
  ops::add_failed_check(positions, is_outside.astype(u64), std::move(problem));
  return gather_rows(part.call, whole, positions);
}

void scatter(const char* call, vector_buffer& target, const valid_positions& positions,
             const columns& values) {
  const std::int64_t count = positions.values.size();
  if (count < UINT32_MAX && positions.span <= count * dense_span_ratio) {
    scatter_densely(call, target, positions, values);
  } else {
    scatter_sparsely(call, target, positions, values);
  }
}

}  // namespace fusile::algorithms
