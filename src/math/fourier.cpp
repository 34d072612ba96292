#include "math/fourier.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "math/float_format.hpp"

namespace fusile::math {
namespace {

using numbers = std::vector<complex_value>;

complex_value times_minus_i(const complex_value& z) { return {z.imag, -z.real}; }

complex_value scaled(const complex_value& z, double factor) {
  return {z.real * factor, z.imag * factor};
}

complex_value plus_multiple(const complex_value& sum, double factor, const complex_value& z) {
  return {mul_add(z.real, factor, sum.real), mul_add(z.imag, factor, sum.imag)};
}

/// Elements that lie opposite each other share their cosines, and their sines but for the sign.
numbers odd_transform(const numbers& x) {
  const std::size_t n = x.size();
  numbers y(n, x[0]);
  for (std::size_t k = 1; 2 * k < n; ++k) {
    y[0] = y[0] + (x[k] + x[n - k]);
    complex_value even = x[0];
    complex_value odd;
    for (std::size_t j = 1; 2 * j < n; ++j) {
      const long double angle = 2 * std::numbers::pi_v<long double> * (j * k % n) / n;
      const auto sine = static_cast<double>(std::sin(angle));
      even = plus_multiple(even, static_cast<double>(std::cos(angle)), x[j] + x[n - j]);
      odd = j == 1 ? scaled(x[j] - x[n - j], sine) : plus_multiple(odd, sine, x[j] - x[n - j]);
    }
    y[k] = even + times_minus_i(odd);
    y[n - k] = even - times_minus_i(odd);
  }
  return y;
}

/// `z` turned back by `steps` of a turn in `n`, which is under half a turn.
complex_value turned(complex_value z, std::size_t steps, std::size_t n) {
  std::size_t quarters = 4 * steps;
  if (quarters >= n) {
    z = times_minus_i(z);
    quarters -= n;
  }
  if (quarters == 0) return z;
  if (2 * quarters == n) return scaled(z + times_minus_i(z), std::numbers::sqrt2 / 2);
  const long double angle = std::numbers::pi_v<long double> / 2 * quarters / n;
  return plus_multiple(scaled(z, static_cast<double>(std::cos(angle))),
                       static_cast<double>(std::sin(angle)), times_minus_i(z));
}

numbers complex_arguments(graph::builder& code, dtype type, int count) {
  numbers made(count);
  for (complex_value& z : made) z = complex_value::of(code.arguments(std::array{type, type}));
  return made;
}

}  // namespace

numbers short_transform(const numbers& x) {
  const std::size_t n = x.size();
  if (n % 2 == 1) return odd_transform(x);
  std::array<numbers, 2> halves;
  for (std::size_t j = 0; j < n; ++j) halves.at(j % 2).push_back(x[j]);
  const numbers even = short_transform(halves[0]);
  const numbers odd = short_transform(halves[1]);
  numbers y(n);
  for (std::size_t k = 0; 2 * k < n; ++k) {
    const complex_value term = turned(odd[k], k, n);
    y[k] = even[k] + term;
    y[k + n / 2] = even[k] - term;
  }
  return y;
}

complex_value root_of_unity(value exponent, value order, value step) {
  value rest = 4 * exponent;
  std::array<value, 4> passes;
  for (value& passed : passes) {
    passed = 2 * rest > order;
    rest = select(passed, rest - order, rest);
  }
  const value angle = convert(step.type(), rest) * step;
  complex_value root(emit(op::cos, angle), -emit(op::sin, angle));
  for (const value passed : passes) root = choose(passed, times_minus_i(root), root);
  return root;
}

graph::function butterfly(dtype type, int radix) {
  graph::builder code;
  const numbers y = short_transform(complex_arguments(code, type, radix));
  const numbers factors = complex_arguments(code, type, radix - 1);
  graph::values results = y[0].parts();
  for (int k = 1; k < radix; ++k) results.append(fused_product(y[k], factors[k - 1]).parts());
  return code.finish(results);
}

graph::function fourier_output(dtype type, bool twiddles) {
  graph::builder code;
  const numbers given = complex_arguments(code, type, twiddles ? 3 : 1);
  const complex_value z =
      twiddles ? fused_product(given[0], fused_product(given[1], given[2])) : given[0];
  return code.finish((z * complex_value(code.argument(type))).parts());
}

}  // namespace fusile::math
