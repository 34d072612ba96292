#pragma once

#include "graph/function.hpp"

// A fault is a u64 that says what is wrong with a value, such as the index at which it was read. It
// is 0 if nothing is. A fault counts only where a result depends on its value:
//
//     y = table[i]              with the fault `i < length ? 0 : i`
//     return is_used ? y : 0    has the fault `is_used ? (i < length ? 0 : i) : 0`
namespace fusile::graph {

/// The positions in a function of a value and of its fault.
struct fault_source {
  std::uint32_t value;
  std::uint32_t fault;
};

/// A function of the same arguments, parameters and tables, which gives the greatest fault among
/// the `sources` that the results of `code` depend on. It computes no more than that takes.
///
/// The results do not depend on what a branch, a `select` or a boolean `and` or `or` passes over,
/// unless the condition of one of the last three itself depends on a source.
function fault_of_results(const function& code, std::span<const fault_source> sources);

}  // namespace fusile::graph
