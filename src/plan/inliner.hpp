#pragma once

#include <functional>
#include <optional>
#include <span>

#include "graph/builder.hpp"
#include "plan/routes.hpp"
#include "plan/survey.hpp"

namespace fusile::plan {

/// Gives the element at an index of the table with this number, if the table is not in memory.
using table_inliner = std::function<std::optional<graph::value>(std::size_t, graph::value)>;

/// Writes `traced` into `code`, and adds its scalars and the `tables` it reads to `planned`.
graph::values inline_call(graph::builder& code, const graph::call& traced,
                          const graph::values& arguments, std::span<const graph::view> tables,
                          step& planned, const table_inliner& unstored = {});

/// Writes the element function of a step, and adds the sources, tables and scalars that it uses.
/// A `path` is the number of the route that leads to a node.
class inliner {
 public:
  /// `members` are the entries that the step stores, and so must compute.
  inliner(const survey& nodes, std::span<const std::size_t> members, route_table& routes,
          step& planned)
      : nodes_(nodes), members_(members), routes_(routes), step_(planned), known_(nodes.size()) {}

  graph::builder& code() { return code_; }

  /// Computes entry `number`, unless that has been done along the same path.
  graph::values outputs_of(std::size_t number, std::size_t path);

  graph::values streamed_inputs(const entry& reader, std::size_t path);

 private:
  graph::value input_of(const entry& reader, std::size_t input, std::size_t path);
  graph::values compute(const entry& wanted, std::size_t path);

  graph::value parameter(scalar number);
  graph::value argument(const source& input);
  graph::value shared_argument(const source& input);

  graph::value load(const slot& buffer, std::size_t path);
  graph::value draw(const graph::philox_words& words, dtype type, std::size_t path);
  graph::value position(std::size_t path);
  graph::value through(const graph::layout& map, graph::value row_major);

  const survey& nodes_;
  std::span<const std::size_t> members_;
  route_table& routes_;
  step& step_;

  graph::builder code_;
  graph::values arguments_;
  std::vector<std::vector<std::pair<std::size_t, graph::values>>> known_;
  std::vector<std::pair<std::size_t, graph::value>> positions_;
};

}  // namespace fusile::plan
