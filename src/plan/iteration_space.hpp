#pragma once

#include "plan/topological_order.hpp"

namespace fusile::plan {

/// The coordinates that a step goes through, and what it does along them. Maps and reductions with
/// equal spaces can share a step.
struct iteration_space {
  enum class kind : std::uint8_t {
    map,
    reduce,
    alone,          // a scan, an update or a scatter, which shares its step only with status words
    whole_buffers,  // a sort or a library call, into which nothing fuses
  };

  kind does = kind::map;
  shape lengths;
  graph::axis_set folded;

  friend bool operator==(const iteration_space&, const iteration_space&) = default;
};

/// The space of the step that stores an entry. A status word takes that of the step which is
/// likely to use the checked elements, if that has as many.
iteration_space space_of(const topological_order& order, std::size_t number);

}  // namespace fusile::plan
