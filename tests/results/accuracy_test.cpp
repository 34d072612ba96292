#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <random>

#include "checks.hpp"
#include "settings.hpp"

// The functions of real numbers, against the C library's `long double` ones. FUSILE_TEST_SAMPLES
// sets the number of random arguments, and prints each function's worst error.
namespace fusile_test {
namespace {

constexpr tolerance promised{.ulps = 4};

/// Random values from the type's whole range, and from where some function changes its method.
std::vector<real> samples(fu::dtype type, int seed) {
  std::mt19937_64 words(seed);
  const auto unit = [&] { return std::ldexp(static_cast<real>(words()), -63) - 1; };
  const real range = std::log2(highest(type));
  const real digits = -std::log2(ulp(1, type));
  std::vector<real> values;
  for (std::uint64_t i = 0, turns = setting("FUSILE_TEST_SAMPLES", 3200) / 8; i < turns; ++i) {
    const real sign = std::copysign(1.L, unit());
    values.insert(
        values.end(),
        {sign * std::exp2(unit() * range), sign * std::exp2(unit() * digits), unit(), unit() * 8,
         unit() * range, unit() * 30, sign + unit() * std::exp2(-std::fabs(unit()) * digits),
         sign * i * std::numbers::pi_v<real> / 2});
  }
  for (const real step : {-0.1L, 0.1L, 0.6L, 0.8L}) {  // exp, then sinh and cosh, overflow here
    values.push_back(std::log(highest(type)) + step);
  }
  for (real& value : values) value = rounded(value, type);
  std::ranges::shuffle(values, words);
  return values;
}

/// A maths function sees a subnormal argument also on a device whose arithmetic flushes it.
std::vector<real> special_arguments(fu::dtype type) {
  std::vector<real> values = special_values(type);
  const real least = ulp(0, type);
  const real smallest_normal = least / ulp(1, type);
  for (const real size : {least, 7 * least, smallest_normal / 3, smallest_normal - least}) {
    values.insert(values.end(), {rounded(size, type), rounded(-size, type)});
  }
  return values;
}

host_array with_samples(const host_array& special, int seed) {
  std::vector<real> values = samples(special.type, seed);
  values.insert(values.end(), special.values.begin(), special.values.end());
  return listed(special.type, values);
}

/// Prints the largest finite error, in ULP of the result or of `floor`'s element if that is larger.
void print_worst(const expectation& result, const host_array& floor) {
  const fu::dtype type = result.expected.type;
  const std::vector<real> actual = download(result.actual).values;
  const real smallest = flushed_below(type);
  real worst = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const real exact = result.expected.values[i];
    const real error = std::fabs(actual[i] - exact);
    if (!std::isfinite(error) || (actual[i] == 0 && std::fabs(exact) < 2 * smallest)) continue;
    worst = std::max(worst, error / ulp(std::fmax(std::fabs(exact), floor.values[i]), type));
  }
  std::cout << "| " << result.label << " | " << type << " | " << fu::default_device() << " | "
            << std::fixed << std::setprecision(2) << worst << " |\n";
}

void expect_accurate(
    const std::vector<expectation>& results, const std::vector<host_array>& inputs,
    const std::function<real(real, real)>& floor = [](real, real) { return 0; }) {
  expect_all(results, inputs);
  if (setting("FUSILE_TEST_SAMPLES", 0) == 0) return;
  const host_array floors = combined(inputs.front(), inputs.back(), inputs.front().type, floor);
  for (const expectation& result : results) print_worst(result, floors);
}

struct unary {
  const char* name;
  fu::array (*on_device)(const fu::array&);
  real (*on_host)(real);
};

void expect_accurate(const std::vector<unary>& functions) {
  for (const fu::dtype type : float_types()) {
    const host_array values = with_samples(listed(type, special_arguments(type)), 1);
    const fu::array x = upload(values);
    std::vector<expectation> results;
    results.reserve(functions.size());
    for (const auto& [name, on_device, on_host] : functions) {
      results.push_back({name, on_device(x), transformed(values, type, on_host), promised});
    }
    expect_accurate(results, {values});
  }
}

TEST(Accuracy, RootsExponentialsAndLogarithms) {
  expect_accurate({{"sqrt", fu::sqrt, sqrtl},
                   {"cbrt", fu::cbrt, cbrtl},
                   {"reciprocal", fu::reciprocal, [](real x) { return 1 / x; }},
                   {"exp", fu::exp, expl},
                   {"exp2", fu::exp2, exp2l},
                   {"expm1", fu::expm1, expm1l},
                   {"log", fu::log, logl},
                   {"log1p", fu::log1p, log1pl},
                   {"log2", fu::log2, log2l},
                   {"log10", fu::log10, log10l}});
}

TEST(Accuracy, Trigonometry) {
  expect_accurate({{"sin", fu::sin, sinl},
                   {"cos", fu::cos, cosl},
                   {"tan", fu::tan, tanl},
                   {"asin", fu::asin, asinl},
                   {"acos", fu::acos, acosl},
                   {"atan", fu::atan, atanl}});
}

TEST(Accuracy, HyperbolicsAndErf) {
  expect_accurate({{"sinh", fu::sinh, sinhl},
                   {"cosh", fu::cosh, coshl},
                   {"tanh", fu::tanh, tanhl},
                   {"asinh", fu::asinh, asinhl},
                   {"acosh", fu::acosh, acoshl},
                   {"atanh", fu::atanh, atanhl},
                   {"erf", fu::erf, erfl},
                   {"erfc", fu::erfc, erfcl}});
}

TEST(Accuracy, RoundingToWholeNumbersIsExact) {
  for (const fu::dtype type : float_types()) {
    const host_array values = with_samples(listed(type, special_arguments(type)), 5);
    const fu::array x = upload(values);
    expect_all({{"floor", floor(x), transformed(values, type, floorl)},
                {"ceil", ceil(x), transformed(values, type, ceill)},
                {"trunc", trunc(x), transformed(values, type, truncl)},
                {"round", round(x), transformed(values, type, rintl)}},
               {values});
  }
}

/// What `logaddexp` adds to its larger operand.
real excess(real x, real y) {
  return x == y ? std::numbers::ln2_v<real> : std::log1p(std::exp(-std::fabs(x - y)));
}

TEST(Accuracy, FunctionsOfTwoNumbers) {
  for (const fu::dtype type : float_types()) {
    const auto special = all_pairs(type, special_arguments(type));
    const host_array left = with_samples(special.first, 2);
    const host_array right = with_samples(special.second, 3);
    const auto each = [&](const std::function<real(real, real)>& f) {
      return combined(left, right, type, f);
    };
    const fu::array a = upload(left);
    const fu::array b = upload(right);
    expect_accurate({{"divide", a / b, each(std::divides()), promised},
                     {"hypot", hypot(a, b), each(hypotl), promised},
                     {"atan2", atan2(a, b), each(atan2l), promised},
                     {"pow", pow(a, b), each(powl), promised},
                     {"fmod", fmod(a, b), each(fmodl)}},
                    {left, right});

    // Where the exponentials sum to nearly 1, the logarithm's two terms cancel.
    const tolerance cancelling{.ulps = 4, .absolute = ulp(1, type), .any_zero = true};
    const host_array sums = each([](real x, real y) { return std::max(x, y) + excess(x, y); });
    const auto term_unless_flushed = [smallest = flushed_below(type)](real x, real y) {
      return excess(x, y) < smallest ? inf : excess(x, y);
    };
    expect_accurate({{"logaddexp", logaddexp(a, b), sums, cancelling}}, {left, right},
                    term_unless_flushed);
  }
}

TEST(Accuracy, PowersWithAScalarExponent) {
  const host_array values = with_samples(listed(fu::f32, special_arguments(fu::f32)), 4);
  const fu::array x = upload(values);
  for (const float exponent : {0.F, 1.F, 2.F, 3.F, -1.F, 0.5F, -2.5F, 31.F}) {
    const auto power = [=](real base) { return std::pow(base, exponent); };
    EXPECT_TRUE(matches(pow(x, exponent), transformed(values, fu::f32, power), promised, {values}))
        << exponent;
  }
}

}  // namespace
}  // namespace fusile_test
