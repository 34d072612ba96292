#pragma once

#include <array>
#include <concepts>
#include <tuple>

#include "graph/builder.hpp"

// Shorthand for the functions that make up a `graph::reducer`.
namespace fusile::ops {

/// The function that `body` writes, given an argument of each type.
template <class Body, std::same_as<dtype>... Types>
graph::function write(const Body& body, Types... types) {
  graph::builder code;
  return code.finish(std::apply(body, std::array{code.argument(types)...}));
}

/// The function that `body` writes, given two states that are typed like `identity`.
template <class Body>
graph::function write_combine(const scalars& identity, const Body& body) {
  graph::builder code;
  std::array<graph::values, 2> states;
  for (graph::values& state : states) {
    for (const scalar part : identity) state.push_back(code.argument(part.type()));
  }
  return code.finish(body(states[0], states[1]));
}

}  // namespace fusile::ops
