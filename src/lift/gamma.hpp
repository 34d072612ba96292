#pragma once

#include "graph/arithmetic.hpp"

namespace fusile::lift {

/// C's `tgamma`, for f32 and f64. It multiplies once for each unit of `x`, so the error grows to
/// about ten ulps just before it overflows, and small factorials are exact.
graph::value gamma_function(graph::value x);

/// C's `lgamma`. Near its zeros below -2, the error is small only in absolute terms.
graph::value log_gamma(graph::value x);

}  // namespace fusile::lift
