#include <complex>

#include "checks.hpp"

namespace fusile_test {
namespace {

using namespace std::complex_literals;
using testing::ElementsAre;
using number = std::complex<double>;
using single = std::complex<float>;
using precise = std::complex<real>;

std::vector<number> numbers_in(const fu::array& z) { return z.to_vector<number>(); }

/// [[1 + 2i, 3 - i, -2i], [4, -1 + i, 2 + 2i]]
fu::array example() {
  return stored(
      fu::asarray({1. + 2i, 3. - 1i, -2i, 4. + 0i, -1. + 1i, 2. + 2i}, fu::c64).reshape({2, 3}));
}

TEST(Complex, PromotesAsItsPartsDo) {
  EXPECT_EQ(result_type(fu::c64, fu::f64), fu::c128);
  EXPECT_EQ(result_type(fu::i16, fu::c64), fu::c64);
  EXPECT_EQ(result_type(fu::i32, fu::c64), fu::c128);
  EXPECT_EQ(result_type(fu::bf16, fu::c64), fu::c64);
  EXPECT_EQ((fu::ones(2) * 1i).dtype(), fu::c64);
  EXPECT_EQ((fu::ones(2, fu::f64) * 1if).dtype(), fu::c128);
  EXPECT_EQ((fu::arange(2) * 1i).dtype(), fu::c128);
  EXPECT_EQ((example() * 0.5).dtype(), fu::c64);
  EXPECT_EQ(abs(example()).dtype(), fu::f32);
}

TEST(Complex, IsCreatedReadAndPrinted) {
  EXPECT_THAT(numbers_in(fu::full(2, 1. - 2i)), ElementsAre(1. - 2i, 1. - 2i));
  EXPECT_THAT(numbers_in(fu::eye(2, fu::c64)), ElementsAre(1., 0., 0., 1.));
  EXPECT_THAT(numbers_in(fu::arange(2, fu::c128) + fu::linspace(0, 1, 2, fu::c64) * 1i),
              ElementsAre(0., 1. + 1i));
  EXPECT_THAT(numbers_in(make_complex(fu::asarray({1, 2}), 3)), ElementsAre(1. + 3i, 2. + 3i));
  EXPECT_EQ(fu::asarray(2i).to(fu::device("cpu")).item<single>(), 2if);
  EXPECT_EQ(fu::asarray(3).item<number>(), 3.);
  EXPECT_TRUE(numbers_in(fu::asarray(std::vector<single>())).empty());
  EXPECT_EQ(to_string(example()), "[[ 1+2i,  3-1i, -0-2i],\n [ 4+0i, -1+1i,  2+2i]]");
}

TEST(Complex, GoesThroughViewsJoinsAndWrites) {
  fu::array z = example();
  EXPECT_THAT(numbers_in(flip(transpose(conj(z))).slice({0})), ElementsAre(2. - 2i, 2i));
  EXPECT_THAT(numbers_in(diagonal(roll(z, 1, 1))), ElementsAre(-2i, 4.));
  EXPECT_THAT(numbers_in(fu::concat({z.slice({0, fu::range(0, 1)}), fu::ones(1)})),
              ElementsAre(1. + 2i, 1.));
  EXPECT_THAT(numbers_in(take(z, fu::asarray({5, 0}))), ElementsAre(2. + 2i, 1. + 2i));
  EXPECT_THAT(numbers_in(filter(z, imag(z) < 0)), ElementsAre(3. - 1i, -2i));
  EXPECT_THAT(numbers_in(pad(tril(z), {{0, 0}, {0, 1}}, fu::pad_mode::wrap).slice({0})),
              ElementsAre(1. + 2i, 0., 0., 1. + 2i));
  z.set({0}, 5i);
  z.set({1, fu::range(1, {})}, fu::asarray({7, 8}));
  z *= 1i;
  EXPECT_THAT(numbers_in(z), ElementsAre(-5., -5., -5., 4i, 7i, 8i));
}

TEST(Complex, HasExactArithmeticOnSmallIntegers) {
  const fu::array z = example().slice({0});
  EXPECT_THAT(numbers_in(z * z - 1 + pow(z, 2) / z), ElementsAre(-3. + 6i, 10. - 7i, -5. - 2i));
  EXPECT_THAT(numbers_in(where(z == 3. - 1i, 0, 1i - z)), ElementsAre(-1. - 1i, 0., 3i));
  // A real factor has no imaginary zero to meet the infinity, and no square overflows.
  EXPECT_EQ((fu::asarray(single(HUGE_VALF, 1)) * 2).item<single>(), single(HUGE_VALF, 2));
  const fu::array huge = fu::asarray(single(0x3p100F, 0x4p100F));
  EXPECT_EQ((huge / huge).item<single>(), 1.F);
  EXPECT_EQ(abs(huge).item<float>(), 0x5p100F);
  EXPECT_TRUE(holds(isnan(fu::asarray({number(1, NAN), 1i})), {1, 0}));
}

TEST(Complex, FunctionsAreAccurateOnBothSidesOfTheirCuts) {
  std::vector<single> points;
  for (const float x : {-30.F, -1.5F, -0.6F, -1e-4F, 0.01F, 0.8F, 1.0001F, 7.F}) {
    for (const float y : {-9.F, -0.6F, -0.F, 0.F, 1e-5F, 0.8F, 2.5F}) points.emplace_back(x, y);
  }
  struct function {
    const char* name;
    fu::array (*on_device)(const fu::array&);
    precise (*on_host)(const precise&);
  };
#define BOTH(name) \
  function { #name, fu::name, std::name<real> }
  for (const auto& [name, on_device, on_host] :
       {BOTH(sqrt), BOTH(exp), BOTH(log), BOTH(log10), BOTH(sin), BOTH(cos), BOTH(tan), BOTH(sinh),
        BOTH(cosh), BOTH(tanh), BOTH(asin), BOTH(acos), BOTH(atan), BOTH(asinh), BOTH(acosh),
        BOTH(atanh),
        function{"log1p", fu::log1p,
                 [](const precise& z) { return 2.L * std::atanh(z / (2.L + z)); }},
        function{"expm1", fu::expm1,
                 [](const precise& z) { return 2.L * std::exp(z / 2.L) * std::sinh(z / 2.L); }},
        function{"sign", fu::sign, [](const precise& z) { return z / std::abs(z); }}}) {
    for (const fu::dtype type : {fu::c64, fu::c128}) {
      const std::vector<number> found = numbers_in(on_device(fu::asarray(points, type)));
      for (std::size_t i = 0; i < points.size(); ++i) {
        // The formula above loses the side of this cut.
        if (name == std::string("log1p") && points[i].imag() == 0 && points[i].real() < -1)
          continue;
        const precise expected = on_host(points[i]);
        EXPECT_LE(std::abs(precise(found[i]) - expected),
                  4 * ulp(1, component_type(type)) * std::abs(expected))
            << name << points[i] << " in " << type << " is " << found[i];
      }
    }
  }
#undef BOTH
  EXPECT_LT(std::abs(pow(fu::asarray(1i), 1i).item<number>() - std::pow(1i, 1i)), 1e-15);
  EXPECT_THAT(numbers_in(pow(fu::asarray({0i, 0i, 2i}), fu::asarray({0., 0.5, -2.}))),
              ElementsAre(1., 0., -0.25));
}

TEST(Complex, IsReducedScannedAndMultiplied) {
  const fu::array z = example();
  EXPECT_THAT(numbers_in(sum(z, {1})), ElementsAre(4. - 1i, 5. + 3i));
  EXPECT_THAT(numbers_in(mean(z, {0})), ElementsAre(2.5 + 1i, 1., 1.));
  EXPECT_THAT(numbers_in(prod(z, {1})), ElementsAre(10. - 10i, -16.));
  EXPECT_EQ(prod(fu::zeros(0, fu::c64)).item<number>(), 1.);
  EXPECT_TRUE(matches(var(z, {0}), listed(fu::f32, {3.25, 5, 5}), {.ulps = 2}));
  EXPECT_TRUE(holds(vector_norm(z), {std::sqrt(45.L)}, {.ulps = 2}));
  EXPECT_TRUE(holds(count_nonzero(z * fu::asarray({1, 0, 1})), {4}));
  EXPECT_THAT(numbers_in(cumulative_sum(z, 1).slice({1})), ElementsAre(4., 3. + 1i, 5. + 3i));
  EXPECT_THAT(numbers_in(cumulative_prod(z.slice({0}))), ElementsAre(1. + 2i, 5. + 5i, 10. - 10i));
  EXPECT_THAT(numbers_in(vecdot(z, z)), ElementsAre(19., 26.));
  EXPECT_THAT(numbers_in(matmul(z, conj(transpose(z)))), ElementsAre(19., -4. + 2i, -4. - 2i, 26.));
  EXPECT_THAT(numbers_in(matmul(fu::asarray({1.F, -1.F}), z)),
              ElementsAre(-3. + 2i, 4. - 2i, -2. - 4i));
  EXPECT_THAT(numbers_in(scatter_reduce(fu::zeros(2, fu::c64), fu::asarray({1, 0, 1}), z.slice({0}),
                                        fu::reduction::sum)),
              ElementsAre(3. - 1i, 1.));
}

TEST(Complex, FusesIntoOneKernel) {
  const fu::array z = stored(make_complex(fu::linspace(0, 1, 5000), 1));
  EXPECT_EQ(cost_of([&] { fu::eval(exp(1i * z) * conj(z) + 2); }).launches, 1U);
  EXPECT_LT(cost_of([&] { fu::eval(sum(z * z)); }).extra_bytes, 5000U);
}

TEST(Complex, IsTraced) {
  const fu::array z = example().slice({0});
  const auto table = z.view<single>();
  const auto [orbit, size] = fu::map<single, int>(
      [=](auto c, auto turns) {
        const auto w = fu::for_loop(0, turns, single(),
                                    [&](auto /*turn*/, auto old) { return old * old + c; });
        return std::pair(w + table[2] * 1if, norm(fu::where(c == 3.F - 1if, conj(c), w / 2)));
      },
      z, fu::asarray({2, 1, 0}));
  EXPECT_THAT(numbers_in(orbit), ElementsAre(6i, 5. - 1i, 2.));
  EXPECT_TRUE(holds(size, {10, 10, 0}));
  const fu::array turned =
      fu::map<float>([](auto x) { return exp(fu::make_complex(0.F, x)); }, fu::zeros(1));
  EXPECT_EQ(turned.dtype(), fu::c64);
  EXPECT_EQ(turned.item<number>(), 1.);
}

TEST(Complex, FillsADeviceVector) {
  fu::device_vector<single> v{1.F + 2if, 3.F - 1if};
  v.push_back(-2if);
  EXPECT_EQ(fu::reduce(v.begin(), v.end()), 4.F - 1if);
  EXPECT_EQ(fu::count(v.begin(), v.end(), -2if), 1);
  fu::inclusive_scan(v.begin(), v.end(), v.begin(), std::multiplies<>());
  fu::for_each(v.begin(), v.end(), [](auto& z) { z += 1; });
  EXPECT_THAT(v.to_vector(), ElementsAre(2.F + 2if, 6.F + 5if, 11.F - 10if));

  const fu::device_vector<float> x{1, 2};
  fu::copy(x.begin(), x.end(), v.begin());
  const fu::device_vector<single> shared(v.array() * 1i);
  EXPECT_EQ(shared[1], 2if);
  EXPECT_EQ(fu::transform_reduce(
                shared.begin(), shared.end(), [](auto z) { return norm(z); }, 0.F, std::plus<>()),
            226);
  EXPECT_ERROR(fu::device_vector<single>(fu::ones(2)), "device_vector: the array is f32, not c64");
}

TEST(Complex, NeverLosesItsImaginaryPartInSilence) {
  const fu::array z = example();
  fu::array x = fu::zeros({2, 3});
  EXPECT_ERROR(z.astype(fu::f32), "astype: c64 would lose its imaginary part as f32");
  EXPECT_ERROR(z.to_vector<float>(), "to_vector: c64 would lose", "std::complex");
  EXPECT_ERROR(sum(z).item<double>(), "item: c64 would lose");
  EXPECT_ERROR(x.set({0}, 1i), "set: c128 would lose");
  EXPECT_ERROR(x += z, "operator+=", "c64");
  EXPECT_ERROR(fu::asarray({1i}, fu::f64), "asarray: c128 would lose");
  EXPECT_ERROR(z < 1, "less: not defined for c64");
  EXPECT_ERROR(maximum(x, 1i), "maximum: not defined for c64");
  EXPECT_ERROR(floor(z), "floor: not defined for c64");
  EXPECT_ERROR(erf(z), "erf: not defined for c64");
  EXPECT_ERROR(max(z), "max: not defined for c64");
  EXPECT_ERROR(argmin(z), "argmin: not defined for c64");
  EXPECT_ERROR(fu::sort(z), "sort: not defined for c64");
  EXPECT_ERROR(unique_values(z), "unique_values: not defined for c64");
  EXPECT_ERROR(quantile(z, 0.5), "quantile: not defined for c64");
  EXPECT_ERROR(histogram(z), "histogram: not defined for c64");
  EXPECT_ERROR(take(x, z), "take", "c64");
  EXPECT_ERROR(make_complex(z, z), "make_complex: not defined for c64");
}

TEST(Bfloat16, RoundsOnceFromEveryType) {
  // Each lies just past the middle of two neighbours, by less than an f32 can hold.
  const std::int64_t past = (std::int64_t{257} << 54) + 1;
  const std::vector<real> above{258 * 0x1p54L, -258 * 0x1p54L};
  EXPECT_TRUE(holds(fu::asarray({past, -past}).astype(fu::bf16), above));
  EXPECT_TRUE(holds(fu::asarray({past, -past}, fu::bf16), above));
  EXPECT_TRUE(
      holds(fu::asarray({(257 << 22) + 1, 257 << 22}).astype(fu::bf16), {258 << 22, 256 << 22}));
  EXPECT_TRUE(holds(fu::asarray({257 + 0x1p-30, 1e39}).astype(fu::bf16), {258, inf}));
  EXPECT_EQ(result_type(fu::bf16, fu::f16), fu::f32);
  EXPECT_EQ(result_type(fu::bf16, fu::u8), fu::bf16);
}

}  // namespace
}  // namespace fusile_test
