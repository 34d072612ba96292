#pragma once

#include <map>

#include "graph/builder.hpp"
#include "plan/launch_values.hpp"

namespace fusile::plan {

/// A step under construction, and the graph that it is made from.
struct step_builder {
  /// Passes a node's scalars, whose values start at `first`, unless the step has them already.
  /// Returns the number of the first.
  std::size_t add_scalars(std::span<const scalar> held, value_ref first);

  /// The number of a table, which is added if it is new.
  std::size_t table_number(const buffer_ref& table);

  /// Gives the element at an index of the table with this number, if the table is not in memory.
  using table_inliner = std::function<std::optional<graph::value>(std::size_t, graph::value)>;

  /// Writes a closure of `holder` into `code`. Its scalars' values start at `first_value`, and its
  /// tables are the inputs of `holder` from `first_table` on.
  graph::values inline_closure(graph::builder& code, const graph::closure& traced,
                               const graph::values& arguments, const entry& holder,
                               value_ref first_value, std::size_t first_table,
                               const table_inliner& unstored = {});

  const topological_order& order;
  launch_values& values;
  step made;
  /// By the number of a node's first launch value, the number of its first scalar.
  std::map<std::uint32_t, std::size_t> passed_scalars = {};
};

/// Writes the element function of a step, or of one of its stages, and adds the sources, tables and
/// scalars that it uses. A `map` is the number of the index map that leads to a node.
class inliner {
 public:
  /// `members` are the entries that the function computes although they are stored.
  inliner(step_builder& step, std::span<const std::size_t> members);

  graph::builder& code() { return code_; }

  /// Computes an entry, unless that has been done through the same map.
  graph::values outputs_of(std::size_t number, std::size_t map);
  /// Of an unrolled reduction, those for one `element` of each result.
  graph::values streamed_inputs(std::size_t reader, std::size_t map, int element = 0);

  /// A number that is passed at launch, though it is the same at each.
  graph::value parameter(std::uint64_t bits) { return parameter(u64, step_.values.constant(bits)); }

 private:
  graph::value input_of(std::size_t reader, std::size_t input, std::size_t map, int element);
  graph::values compute(std::size_t number, std::size_t map);
  graph::values apply_closure(std::size_t number, std::size_t map);
  graph::values unroll(std::size_t number, std::size_t map);
  graph::value parameter(dtype type, value_ref bits);
  graph::value argument(const source& input);
  graph::value load(const buffer_ref& buffer, std::size_t map);
  graph::value draw(const entry& words, std::size_t map);
  graph::value position(std::size_t map);
  graph::value divide_through(std::size_t map, std::size_t level, graph::value row_major);
  std::pair<graph::value, graph::value> divide(graph::value dividend, std::int64_t divisor);

  step_builder& step_;
  const topological_order& order_;
  index_map_table& maps_;
  std::span<const std::size_t> members_;
  graph::builder code_;
  graph::values arguments_;
  /// By entry and map.
  std::map<std::pair<std::size_t, std::size_t>, graph::values> computed_;
  std::map<std::size_t, graph::value> positions_;
  /// By the position of a dividend, and the divisor: the number of the divisor's first scalar.
  std::map<std::pair<std::uint32_t, std::int64_t>, std::size_t> divisors_;
};

}  // namespace fusile::plan
