#include "lift/gamma.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "math/float_format.hpp"

namespace fusile::lift {
namespace {

using graph::op;
using graph::value;
using std::numbers::pi;

/// From here on, six terms of Stirling's series are enough for f64.
constexpr int stirling_start = 12;

/// Riemann's zeta function less 1. Euler and Maclaurin's formula gives the tail of the sum.
double zeta_less_one(int k) {
  constexpr int terms = 1000;
  double sum = std::pow(terms, -k) * (terms / (k - 1.0) + 0.5 + k / (12.0 * terms));
  for (int n = terms - 1; n > 1; --n) sum += std::pow(n, -k);
  return sum;
}

/// log gamma(2 + `z`) for |`z`| up to 1/2, where each term of Taylor's series gains two bits.
value log_gamma_near_two(value z) {
  static const auto terms = [] {
    std::array<double, 26> all{1 - std::numbers::egamma};
    for (int k = 2; k <= std::ssize(all); ++k)
      all[k - 1] = zeta_less_one(k) / (k % 2 == 0 ? k : -k);
    return all;
  }();
  return z * math::polynomial(z, {std::span(terms).first(12), terms});
}

/// gamma(x) as `exp(near_two) * factor`, or for an x below 3/2 as `exp(near_two) / factor`.
struct shifted_gamma {
  value near_two;
  value factor;
  value divides;
};

/// For an `x` from -1/2 on, by gamma(x + 1) = x gamma(x).
shifted_gamma shift_to_two(value x) {
  const value whole = emit(op::round_even, x);
  const value z = select(whole == 0, x, x - whole);
  graph::builder& code = *x.owner;
  const graph::values state = code.begin_loop(std::array{as_type_of(x, 1), as_type_of(x, 2)});
  code.loop_while(state[1] < whole);
  code.end_loop(std::array{state[0] * (state[1] + z), state[1] + 1});
  return {log_gamma_near_two(z), select(whole == 0, x * (1 + x), select(whole == 1, x, state[0])),
          whole < 2};
}

/// -a sin(pi a) / pi, which is 1 / (gamma(-a) gamma(a)).
value reflection(value a) {
  const value whole = emit(op::round_even, a);
  const value is_even = emit(op::floor, whole * 0.5) == whole * 0.5;
  return select(is_even, -a, a) * emit(op::sin, (a - whole) * pi) * (1 / pi);
}

value stirling(value x) {
  static constexpr std::array terms{1 / 12.0,    -1 / 360.0, 1 / 1260.0,
                                    -1 / 1680.0, 1 / 1188.0, -691 / 360360.0};
  const value inverse = emit(op::divide, 1, x);
  return (x - 0.5) * (emit(op::log, x) - 1) +
         (inverse * math::polynomial(inverse * inverse, {terms, terms}) +
          (std::log(2 * pi) - 1) / 2);
}

}  // namespace

value gamma_function(value x) {
  constexpr int overflowing = 180;
  const value reflects = x < -0.5;
  const value a = select(reflects, -x, x);
  const auto [near_two, factor, divides] = shift_to_two(emit(op::minimum, a, overflowing));
  const value base = emit(op::exp, near_two);
  const value direct = select(divides, emit(op::divide, base, factor), base * factor);
  const value other = reflection(a);
  const value reflected = emit(op::divide, emit(op::divide, 1, other), direct);
  return select(reflects, select(other == 0, math::not_a_number, reflected), direct);
}

value log_gamma(value x) {
  const value reflects = x < -0.5;
  const value a = select(reflects, -x, x);
  const auto [near_two, factor, divides] = shift_to_two(emit(op::minimum, a, stirling_start));
  const value shift = emit(op::log, emit(op::abs, factor));
  const value direct =
      select(a >= stirling_start, stirling(a), near_two + select(divides, -shift, shift));
  const value reflected = -emit(op::log, emit(op::abs, reflection(a))) - direct;
  return select(emit(op::isinf, x), math::infinity, select(reflects, reflected, direct));
}

}  // namespace fusile::lift
