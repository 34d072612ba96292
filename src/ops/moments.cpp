#include "math/float_format.hpp"
#include "ops/fold_writing.hpp"
#include "ops/reducers.hpp"

// The folds for means, variances and norms, of which only the result can leave its type's range.
namespace fusile::ops {
namespace {

using graph::op;
using graph::value;
using graph::values;

value weighted_square(value x, value weight) { return x * weight * x; }

/// A sum of squares, which is `in_units * unit * unit`.
struct scaled_sum {
  value in_units;
  value unit;
};

/// Blue's method: large, moderate and small numbers each have a sum of squares at a scale of their
/// own, so that no square overflows or vanishes.
struct squares_of_any_size {
  static constexpr std::size_t sums = 3;

  static double scale(value like) { return math::by_type(like, 0x1p84, 0x1p560); }

  static values terms(value x, value weight) {
    const double bound = math::by_type(x, 0x1p44, 0x1p480);
    const value is_large = math::magnitude(x) > bound;
    const value is_small = math::magnitude(x) < 1 / bound;
    const value term = weighted_square(
        x * select(is_large, 1 / scale(x), select(is_small, scale(x), as_type_of(x, 1))), weight);
    return {select(is_large, term, 0), select(is_large | is_small, 0, term),
            select(is_small, term, 0)};
  }

  static scaled_sum total(std::span<const value> each) {
    const value large = each[0];
    const value moderate = each[1];
    const value small = each[2];
    const auto choose = [&](auto if_large, auto if_moderate, auto if_small) {
      return select(large != 0, if_large,
                    select(moderate != 0, if_moderate, as_type_of(small, if_small)));
    };
    const double down = 1 / scale(large);
    return {choose(large, moderate, small) + choose(moderate, small, 0) * down * down,
            choose(scale(large), 1, down)};
  }
};

/// A sum of up to 2^40 squares that is scaled up, so that a device which flushes subnormals loses
/// no term that counts, and one scaled down that serves if the first comes near overflow. It takes
/// half the instructions of Blue's method, and suffices where the mean square itself must fit.
struct squares_whose_mean_fits {
  static constexpr std::size_t sums = 2;
  static constexpr double scale = 0x1p20;

  /// The scales go into the weight, which a compiler mostly knows.
  static values terms(value x, value weight) {
    return {weighted_square(x, weight * (scale * scale)),
            weighted_square(x, weight * (1 / scale / scale))};
  }

  static scaled_sum total(std::span<const value> each) {
    const value fits = each[0] < 0x1p100;
    return {select(fits, each[0], each[1]), select(fits, 1 / scale, as_type_of(each[0], scale))};
  }
};

values added(const values& a, const values& b) {
  values sums(a.size());
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = a[i] + b[i];
  return sums;
}

/// The part of Chan's merge of two means and variances that follows from the counts.
struct merged_counts {
  merged_counts(value count_a, value count_b)
      : count(count_a + count_b),
        // Most merges are of equal halves whose counts a compiler knows, and then it drops the
        // division. A device's own division is close enough, but for a share of exactly 1.
        share_b(select(count_a == count_b, 0.5, select(count_a == 0, 1, count_b / count))),
        weight(count_a * share_b) {}

  value count;
  value share_b;
  /// How often the square of the gap between the two means counts in the sum of squared deviations.
  value weight;
};

/// The state is a count, half the mean, and the sums of `Squares` of half the deviations. No two
/// halves are so far apart that their difference overflows.
template <class Squares>
graph::reducer variance_of_floats(dtype element, double divisor, bool takes_root, dtype result) {
  graph::reducer fold{.identity = scalars(2 + Squares::sums, scalar(accumulator_for(result), 0))};
  const auto sums_in = [](const values& state) { return values(state.begin() + 2, state.end()); };
  fold.lift = write(
      [&](value x) {
        const value half = cast(accumulator_for(result), x) * 0.5;
        // A compiler may skip adding -0, but not +0.
        return detail::joined(values{as_type_of(half, 1), half},
                              values(Squares::sums, as_type_of(half, -0.0)));
      },
      element);
  fold.combine = write_combine(fold.identity, [&](const values& a, const values& b) {
    const merged_counts both(a[0], b[0]);
    const value gap = b[1] - a[1];
    const values across = Squares::terms(gap, both.weight);
    return detail::joined(values{both.count, a[1] + gap * both.share_b},
                          added(added(sums_in(a), sums_in(b)), across));
  });

  graph::builder code;
  const values state = code.arguments(fold.lift.result_types());
  const auto [in_units, unit] = Squares::total(sums_in(state));
  // A mean that is not finite makes this NaN, however few elements there were to merge.
  const value total = in_units + (state[1] - state[1]);
  const value spread = emit(op::divide, total, parameter_like(total, divisor / 4, fold.parameters));
  fold.finish =
      code.finish({cast(result, (takes_root ? emit(op::sqrt, spread) : spread * unit) * unit)});
  return fold;
}

/// An f64 cannot tell large neighbouring integers apart, but it can their differences. So the state
/// is a count, one of the elements, the mean less that element, and the sum of squared deviations.
graph::reducer variance_of_integers(dtype element, double divisor, bool takes_root) {
  const dtype origin = size_of(element) == 8 ? element : f64;
  graph::reducer fold{.identity = {0.0, scalar(origin, 0), 0.0, 0.0}};
  fold.lift = write(
      [&](value x) {
        const value zero = x.owner->literal(0.0);
        return values{as_type_of(zero, 1), cast(origin, x), zero, zero};
      },
      element);
  const auto difference = [&](value from, value to) {
    if (origin == f64) return to - from;
    const value size = cast(f64, cast(u64, select(from < to, to - from, from - to)));
    return select(from < to, size, -size);
  };
  fold.combine = write_combine(fold.identity, [&](const values& a, const values& b) {
    const merged_counts both(a[0], b[0]);
    const value start = select(a[0] == 0, b[1], a[1]);
    const value gap = difference(start, b[1]) + (b[2] - a[2]);
    return values{both.count, start, a[2] + gap * both.share_b,
                  a[3] + b[3] + weighted_square(gap, both.weight)};
  });
  fold.finish = write(
      [&](value /*count*/, value /*origin*/, value /*mean*/, value total) {
        const value spread =
            emit(op::divide, total, parameter_like(total, divisor, fold.parameters));
        return values{takes_root ? emit(op::sqrt, spread) : spread};
      },
      f64, origin, f64, f64);
  return fold;
}

}  // namespace

graph::reducer mean(dtype element, double count, dtype result) {
  const dtype real = accumulator_for(result);
  const auto average = [&](value sum, scalars& parameters) {
    return emit(op::divide, sum, parameter_like(sum, count, parameters));
  };
  if (!is_float(element) || element == f16)
    return monoid(element, op::add, scalar(real, 0), result, average);

  // A second sum, of elements scaled down by more than their number, serves if the first overflows.
  // The less they are scaled, the fewer become subnormal, which some processors are slow to make.
  const double unit = count <= INT32_MAX ? 0x1p32 : 0x1p60;
  graph::reducer fold{.identity = scalars(2, scalar(real, 0))};
  fold.lift =
      write([&](value x) { return values{cast(real, x), cast(real, x) * (1 / unit)}; }, element);
  fold.combine = write_combine(fold.identity, added);
  fold.finish = write(
      [&](value sum, value in_units) {
        const value fits = emit(op::isfinite, sum);
        const value chosen = average(select(fits, sum, in_units), fold.parameters);
        // Rounding may carry a mean of the largest numbers past them.
        const auto largest = scalar(real, math::format_of(real).infinity_bits() - 1).as<double>();
        const value held = math::clamp_magnitude(chosen, largest / unit);
        return values{
            cast(result, select(fits | !emit(op::isfinite, chosen), chosen, held * unit))};
      },
      real, real);
  return fold;
}

graph::reducer variance(dtype element, double divisor, bool takes_root, dtype result) {
  if (!is_float(element)) return variance_of_integers(element, divisor, takes_root);
  const auto of_floats = takes_root ? variance_of_floats<squares_of_any_size>
                                    : variance_of_floats<squares_whose_mean_fits>;
  return of_floats(element, divisor, takes_root, result);
}

graph::reducer euclidean_norm(dtype element, dtype result) {
  const dtype real = accumulator_for(result);
  graph::reducer fold{.identity = scalars(squares_of_any_size::sums, scalar(real, 0))};
  fold.lift = write(
      [&](value x) {
        const value number = cast(real, x);
        return squares_of_any_size::terms(number, as_type_of(number, 1));
      },
      element);
  fold.combine = write_combine(fold.identity, added);
  fold.finish = write(
      [&](value large, value moderate, value small) {
        const auto [in_units, unit] = squares_of_any_size::total(values{large, moderate, small});
        return values{cast(result, emit(op::sqrt, in_units) * unit)};
      },
      real, real, real);
  return fold;
}

}  // namespace fusile::ops
