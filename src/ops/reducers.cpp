#include "ops/reducers.hpp"

#include <cmath>
#include <tuple>

#include "graph/arithmetic.hpp"

namespace fusile::ops {
namespace {

using graph::builder;
using graph::op;
using graph::value;
using graph::values;

/// The function that `body` writes, given an argument of each type.
template <class Body, std::same_as<dtype>... Types>
graph::function write(const Body& body, Types... types) {
  builder code;
  return code.finish(std::apply(body, std::array{code.argument(types)...}));
}

/// Chan's update of a count, a mean and a sum of squared deviations.
values merge_moments(value count_a, value mean_a, value squares_a, value count_b, value mean_b,
                     value squares_b) {
  const value count = count_a + count_b;
  // Most merges are of equal halves whose counts a compiler knows, and then it drops the division.
  // A device's own division is close enough, but for a share of exactly 1.
  const value share_b = select(count_a == count_b, 0.5, select(count_a == 0, 1, count_b / count));
  const value gap = mean_b - mean_a;
  // In this order an empty side contributes 0, even where the gap's square would overflow.
  const value between = gap * (count_a * share_b) * gap;
  return {count, mean_a + gap * share_b, squares_a + squares_b + between};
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

graph::reducer variance(dtype element, double divisor, bool takes_root, dtype result) {
  const dtype real = accumulator_for(result);
  graph::reducer fold{.identity = scalars(3, scalar(real, 0))};
  fold.lift = write(
      [&](value x) {
        const value mean = cast(real, x);
        return values{as_type_of(mean, 1), mean, as_type_of(mean, 0)};
      },
      element);
  fold.combine = write(merge_moments, real, real, real, real, real, real);
  fold.finish = write(
      [&](value /*count*/, value mean, value squares) {
        // A mean that is not finite makes this NaN, however few elements there were to merge.
        const value total = squares + (mean - mean);
        const value spread =
            emit(op::divide, total, parameter_like(total, divisor, fold.parameters));
        return values{cast(result, takes_root ? emit(op::sqrt, spread) : spread)};
      },
      real, real, real);
  return fold;
}

// Blue's method: large, moderate and small elements each have a sum at a scale of their own.
graph::reducer euclidean_norm(dtype element, dtype result) {
  const dtype real = accumulator_for(result);
  const double bound = real == f32 ? 0x1p44 : 0x1p480;
  const double up = real == f32 ? 0x1p84 : 0x1p560;
  const double down = 1 / up;
  graph::reducer fold{.identity = scalars(3, scalar(real, 0))};
  fold.lift = write(
      [&](value x) {
        const value size = emit(op::abs, cast(real, x));
        const value is_large = size > bound;
        const value is_small = size < 1 / bound;
        const value scaled =
            size * select(is_large, down, select(is_small, up, as_type_of(size, 1)));
        const value square = scaled * scaled;
        return values{select(is_large, square, 0), select(is_large | is_small, 0, square),
                      select(is_small, square, 0)};
      },
      element);
  fold.combine = write(
      [](value large_a, value moderate_a, value small_a, value large_b, value moderate_b,
         value small_b) {
        return values{large_a + large_b, moderate_a + moderate_b, small_a + small_b};
      },
      real, real, real, real, real, real);
  fold.finish = write(
      [&](value large, value moderate, value small) {
        const auto choose = [&](auto if_large, auto if_moderate, auto if_small) {
          return select(large != 0, if_large,
                        select(moderate != 0, if_moderate, as_type_of(small, if_small)));
        };
        const value total =
            choose(large, moderate, small) + choose(moderate, small, 0) * down * down;
        return values{cast(result, emit(op::sqrt, total) * choose(up, 1, down))};
      },
      real, real, real);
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
