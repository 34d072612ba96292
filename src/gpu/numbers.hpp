#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "gpu/driver.hpp"
#include "math/complex.hpp"

// Kernels compute with `Number`s only through generated functions, so that one text serves real
// and complex floats of either width, in hardware or in software.
namespace fusile::gpu {

using numbers = std::vector<math::complex_value>;

/// A function of `arity` numbers. It returns a single result, and gives several through further
/// arguments.
struct formula {
  std::string name;
  int arity;
  std::function<numbers(const numbers&)> body;
};

/// kernels/numbers.kernel for `type`, and a function for each formula.
std::string write_numbers(dtype type, std::span<const formula> formulas,
                          const device_traits& device);

}  // namespace fusile::gpu
