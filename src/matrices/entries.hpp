#pragma once

#include <functional>

#include "math/complex.hpp"
#include "ops/composer.hpp"

namespace fusile::matrices {

using graph::op;
using graph::value;
using math::complex_value;

/// Writes each element of a batch of matrices as a function of its row and column. Every position
/// is a launch parameter, so one kernel serves all sizes and steps.
class entries {
  ops::composer function_;

 public:
  value number(std::int64_t given) { return function_.parameter(given); }

  /// A function from a row and a column to that element of the same matrix of `x`.
  std::function<complex_value(value, value)> reader(const array& x);

  /// The array of `result`, with the shape and device of `like`.
  array finish(const char* call, const complex_value& result, const array& like);

  const value matrix = function_.code().argument(i64);
  const value row = function_.code().argument(i64);
  const value column = function_.code().argument(i64);
};

}  // namespace fusile::matrices
