#pragma once

#include <cstddef>

#include "graph/function.hpp"

namespace fusile::graph {

/// A function of the same arguments, parameters and tables, which tells whether the results of
/// `code` depend on one argument. They do not where only the other side of a `select` uses it, or
/// the right side of a boolean `and` or `or` that the left side has decided.
///
/// If the answer is the same everywhere, the result is a literal.
function dependence_on(const function& code, std::size_t argument);

}  // namespace fusile::graph
