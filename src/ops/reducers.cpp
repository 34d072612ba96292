#include "ops/reducers.hpp"

#include <cmath>

#include "graph/arithmetic.hpp"
#include "math/complex.hpp"
#include "math/wide.hpp"
#include "ops/fold_writing.hpp"

namespace fusile::ops {
namespace {

using graph::op;
using graph::value;
using graph::values;

/// The state is the two parts of a split significand, an exponent, and a float that multiplies as
/// the signs, zeros, infinities and NaN among the factors do.
graph::reducer product_of_floats(dtype element, dtype result) {
  const dtype real = accumulator_for(result);
  const scalar one = scalar(1).astype(real);
  const auto is_regular = [](value x) { return (x != 0) & emit(op::isfinite, x); };
  graph::reducer fold{.identity = {one, scalar(real, 0), scalar(i64, 0), one}};
  fold.lift = write(
      [&](value x) {
        const value factor = cast(real, x);
        const auto [significand, exponent] = math::decompose(math::magnitude(factor));
        const auto [high, low] = math::split(significand);
        const value sign = math::times_sign_of(as_type_of(factor, 1), factor);
        return values{high, low, cast(i64, exponent), select(is_regular(factor), sign, factor)};
      },
      element);
  fold.combine = write_combine(fold.identity, [](const values& a, const values& b) {
    const auto [high, low] = math::split(math::product({a[0], a[1]}, {b[0], b[1]}));
    const auto [significand, carry] = math::decompose_normal(high, 1);
    return values{significand, low * math::power_of_two(-carry), a[2] + b[2] + cast(i64, carry),
                  a[3] * b[3]};
  });
  fold.finish = write(
      [&](value high, value low, value exponent, value sign) {
        const int limit = 2 * math::format_of(real).bias() - 2;
        const value held = emit(op::maximum, emit(op::minimum, exponent, limit), -limit);
        const value size = math::scale(high + low, cast(integer_type(size_of(real), true), held));
        return values{cast(result, select(is_regular(sign), sign * size, sign))};
      },
      real, real, i64, real);
  return fold;
}

}  // namespace

scalar lowest(dtype type) { return type == boolean ? false : scalar(-HUGE_VAL).astype(type); }
scalar highest(dtype type) { return scalar(HUGE_VAL).astype(type); }

scalar neutral_element(op code, dtype type) {
  switch (code) {
    case op::multiply: return scalar(1).astype(type);
    case op::bit_and: return scalar(-1).astype(type);
    case op::minimum: return highest(type);
    case op::maximum: return lowest(type);
    case op::fmin:
    case op::fmax: return scalar(NAN).astype(type);
    default: return scalar(-0.0).astype(type);  // adding +0 would lose the sign of a -0
  }
}

value parameter_like(value like, double number, scalars& parameters) {
  parameters.push_back(scalar(number).astype(like.type()));
  return like.owner->parameter(like.type(), parameters.size() - 1);
}

graph::reducer monoid(dtype element, op code, scalar identity, dtype result,
                      const finisher& finish) {
  const dtype state = identity.type();
  graph::reducer fold{.identity = {identity}};
  fold.lift = write([&](value x) { return values{cast(state, x)}; }, element);
  fold.combine = write([&](value a, value b) { return values{emit(code, a, b)}; }, state, state);
  fold.finish = write(
      [&](value total) {
        return values{cast(result, finish ? finish(total, fold.parameters) : total)};
      },
      state);
  return fold;
}

graph::reducer total(dtype element, op code, dtype result) {
  if (code == op::multiply && is_float(result)) return product_of_floats(element, result);
  return monoid(element, code, neutral_element(code, accumulator_for(result)), result);
}

graph::reducer complex_total(op code, dtype part) {
  graph::reducer fold{.identity = {neutral_element(code, part), neutral_element(op::add, part)}};
  fold.lift =
      write([](value real, value imaginary) { return values{real, imaginary}; }, part, part);
  fold.combine = write_combine(fold.identity, [&](const values& a, const values& b) {
    const std::array operands{math::complex_value::of(a), math::complex_value::of(b)};
    return math::apply_to_complex(code, operands).parts();
  });
  fold.finish = fold.lift;
  return fold;
}

graph::reducer position_of_extreme(dtype element, bool seeks_largest, dtype index) {
  const dtype key = element == boolean ? u8 : accumulator_for(element);
  graph::reducer fold{.identity = {seeks_largest ? lowest(key) : highest(key), highest(index)}};
  fold.lift =
      write([&](value x, value at) { return values{cast(key, x), cast(index, at)}; }, element, i64);
  fold.combine = write(
      [&](value a, value at_a, value b, value at_b) {
        const value is_earlier = at_b < at_a;
        value takes_b = (seeks_largest ? b > a : b < a) | ((b == a) & is_earlier);
        if (is_float(key)) {
          takes_b = takes_b | (emit(op::isnan, b) & ((!emit(op::isnan, a)) | is_earlier));
        }
        return values{select(takes_b, b, a), select(takes_b, at_b, at_a)};
      },
      key, index, key, index);
  fold.finish =
      write([](value /*extreme*/, value at) { return values{cast(i64, at)}; }, key, index);
  return fold;
}

}  // namespace fusile::ops
