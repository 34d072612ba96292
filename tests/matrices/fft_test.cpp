#include <complex>
#include <numbers>

#include "samples.hpp"

namespace fusile_test {
namespace {

namespace fft = fu::fft;
using number = std::complex<double>;
using precise = std::complex<real>;

/// The error of the forward transform along an axis, in roundings of the typical frequency. Of a
/// long axis or a large batch, only some results are looked at.
double error_of(const fu::array& found, const fu::array& given, std::size_t axis) {
  const std::int64_t n = given.shape()[axis];
  std::int64_t inner = 1;
  for (std::size_t later = axis + 1; later < given.ndim(); ++later) inner *= given.shape()[later];
  std::vector<precise> roots(n);
  for (std::int64_t j = 0; j < n; ++j)
    roots[j] = std::polar(1.L, -2 * std::numbers::pi_v<real> * j / n);
  const std::vector<number> x = given.to_vector<number>();
  const std::vector<number> y = found.to_vector<number>();

  real worst = 0;
  const std::int64_t step = given.size() * n / 200'000 * 210 / 209 | 1;
  for (std::int64_t place = given.size() - 1; place >= 0; place -= step) {
    const std::int64_t k = place / inner % n;
    precise total;
    for (std::int64_t j = 0; j < n; ++j)
      total += precise(x[place + (j - k) * inner]) * roots[j * k % n];
    const real error = std::abs(total - precise(y[place]));
    if (!(error <= worst)) worst = error;
  }
  return static_cast<double>(worst) / std::sqrt(2. * static_cast<double>(n)) /
         epsilon(found.dtype());
}

void expect_right(const fu::shape& lengths, int axis, fu::dtype type) {
  const fu::array z = on_device(random_numbers(lengths, type), type);
  const fu::array found = stored(fft::fft(z, {}, axis));
  ASSERT_EQ(found.shape(), lengths);
  ASSERT_EQ(found.dtype(), type);
  EXPECT_LT(error_of(found, z, axis), 12) << lengths << " along " << axis << " in " << type;
  // This sees every result.
  const fu::array back = widened(fft::ifft(found, {}, axis));
  EXPECT_LT(max(abs(back - widened(z))).item<double>(), 24 * epsilon(type)) << lengths;
}

testing::AssertionResult is_near(const fu::array& found, const fu::array& expected) {
  if (found.shape() != expected.shape())
    return testing::AssertionFailure() << found.shape() << " is not " << expected.shape();
  const auto error = max(abs(widened(found) - widened(expected))).item<double>();
  return testing::AssertionResult(error < 2e-5 * max(abs(expected)).item<double>())
         << "the error is " << error;
}

TEST(Fft, MatchesALongDoubleDftAtEachRadixAndAtPrimes) {
  for (const int n : {1, 2, 3, 5, 8, 12, 17, 77, 256, 416, 1000, 1009})
    expect_right({5, n}, 1, fu::c64);
  for (const int n : {6, 64, 97, 130}) expect_right({5, n}, 1, fu::c128);
}

TEST(Fft, TakesSeveralPassesOverALongAxis) {
  for (const int n : {4096, 30'000, 1 << 19, 10'007}) expect_right({n}, 0, fu::c64);
  expect_right({3, 8192}, 1, fu::c128);
}

TEST(Fft, GoesAlongAnyAxis) {
  expect_right({64, 37}, 0, fu::c64);
  expect_right({7, 64, 3}, 1, fu::c64);
  expect_right({2, 8192, 5}, 1, fu::c64);
  expect_right({3, 17, 20}, 1, fu::c64);
  expect_right({700, 8}, 1, fu::c64);
}

TEST(Fft, RealFormsAreHalfOfTheComplexOne) {
  for (const int n : {1, 2, 8, 15, 90}) {
    const fu::array x = on_device(random_numbers({3, n}, fu::f32), fu::f32);
    const fu::array half = fft::rfft(x);
    EXPECT_TRUE(is_near(half, fft::fft(x).slice({fu::range(), fu::range(0, n / 2 + 1)})));
    EXPECT_TRUE(is_near(fft::irfft(half, n), x));
    EXPECT_TRUE(is_near(fft::hfft(conj(half), n), x * n));
    EXPECT_TRUE(is_near(fft::ihfft(x), conj(half) / n));
  }
  // The imaginary parts of the first and the last frequency cannot be those of a real signal.
  const fu::array half = fu::asarray({number(4, 9), number(0, 2), number(0, 7)}, fu::c64);
  EXPECT_TRUE(matches(fft::irfft(half), listed(fu::f32, {1, 0, 1, 2})));
  EXPECT_TRUE(holds(fft::irfft(half, 2), {2, 2}));
}

TEST(Fft, TakesSeveralAxesLengthsAndNorms) {
  const fu::array x = on_device(random_numbers({4, 6, 8}, fu::f32), fu::f32);
  EXPECT_TRUE(is_near(fft::fftn(x), fft::fft(fft::fft2(x), {}, 0)));
  EXPECT_TRUE(is_near(fft::fftn(x, {8, 3}),
                      fft::fft(fft::fft(pad(x, {{0, 0}, {0, 2}, {0, 0}}), {}, 1), 3)));
  EXPECT_TRUE(is_near(fft::rfftn(x, {}, {2, 0}), fft::fft(fft::rfft(x, {}, 0))));
  EXPECT_TRUE(is_near(fft::irfftn(fft::rfftn(transpose(x))), transpose(x)));
  EXPECT_TRUE(is_near(fft::irfft2(fft::rfft2(x, {6, 3}), {6, 3}),
                      x.slice({fu::range(), fu::range(), fu::range(0, 3)})));
  EXPECT_TRUE(
      is_near(vector_norm(fft::fftn(x, {}, fu::all_axes, fft::norm::ortho)), vector_norm(x)));
  EXPECT_TRUE(is_near(fft::fft(x, {}, -1, fft::norm::forward), fft::fft(x) / 8));
  EXPECT_TRUE(is_near(fft::ifft(x, {}, -1, fft::norm::forward), fft::ifft(x) * 8));
}

TEST(Fft, ListsAndShiftsFrequencies) {
  EXPECT_TRUE(matches(fft::fftfreq(4, 0.25), listed(fu::f32, {0, 1, -2, -1})));
  EXPECT_TRUE(matches(fft::rfftfreq(4, fu::f64), listed(fu::f64, {0, 0.25, 0.5})));
  EXPECT_TRUE(holds(fft::fftshift(fft::fftfreq(5, 0.2)), {-2, -1, 0, 1, 2}));
  EXPECT_TRUE(holds(fft::ifftshift(fu::arange(6).reshape({2, 3}), {1}), {1, 2, 0, 4, 5, 3}));
}

TEST(Fft, TypesItsResultsAndRefusesBadInput) {
  EXPECT_EQ(fft::fft(fu::ones(4, fu::f16)).dtype(), fu::c64);
  EXPECT_EQ(fft::rfft(fu::arange(4)).dtype(), fu::c128);
  EXPECT_EQ(fft::rfft(fu::ones({0, 4})).shape(), fu::shape({0, 3}));
  EXPECT_ERROR(fft::fft(fu::ones({3, 0})), "fft: a transform of length 0 along axis 1");
  EXPECT_ERROR(fft::irfft(fu::ones(1)), "irfft: a transform of length 0");
  EXPECT_ERROR(fft::ifft(fu::ones(4), {}, 1), "ifft: axis 1 is out of range");
  EXPECT_ERROR(fft::rfft(fu::ones(4, fu::c64)), "rfft: the array is c64, not real");
  EXPECT_ERROR(fft::fft2(fu::ones({2, 2}), {2}), "fft2: there are 2 axes and the lengths (2)");
  EXPECT_ERROR(fft::fftn(fu::ones({2, 2}), {}, {0, -2}), "fftn: axis -2", "named twice");
  EXPECT_ERROR(fft::fftfreq(4, 0.0), "fftfreq: the spacing is 0");
}

TEST(Fft, LargeBatchesGiveTheBitsOfSmallOnes) {
  for (const auto& [lengths, axis] : {std::pair<fu::shape, int>({270, 1000}, 1), {{360, 750}, 0}}) {
    const fu::array z = on_device(random_numbers(lengths, fu::c64), fu::c64);
    const auto few = [&](const fu::array& x) { return take(x, fu::arange(5), 1 - axis); };
    EXPECT_TRUE(all(few(fft::fft(z, {}, axis)) == fft::fft(few(z), {}, axis)).item<bool>());
  }
}

TEST(Fft, TakesOnePassAndItsTableForShortLines) {
  const fu::array z = on_device(random_numbers({64, 256}, fu::c64), fu::c64);
  const cost spent = cost_of([&] { fu::eval(fft::ifft(z)); });
  EXPECT_EQ(spent.launches, fu::default_device() == host() ? 1U : 2U);
}

TEST(Convolve, GivesTheSameByFft) {
  using enum fu::convolve_mode;
  const auto expect_same = [](const fu::shape& signal, const fu::shape& window, fu::dtype type,
                              fu::convolve_mode mode) {
    const fu::array x = random_numbers(signal, type);
    const fu::array w = random_numbers(window, type, 2);
    EXPECT_TRUE(
        is_near(correlate(on_device(x, type), on_device(w, type), mode, fu::convolve_method::fft),
                convolve(x, flip(conj(w)), mode, fu::convolve_method::direct)))
        << signal << window;
  };
  for (const fu::convolve_mode mode : {full, same, valid}) {
    expect_same({50}, {15}, fu::f32, mode);
    expect_same({2, 5000}, {1, 100}, fu::f32, mode);
    expect_same({4200, 1}, {9, 1}, fu::c64, mode);
    expect_same({12}, {53}, fu::c64, mode);
    expect_same({3, 13, 10}, {1, 4, 7}, fu::f32, mode);
  }
  expect_same({1, 10}, {4, 7}, fu::f32, full);
  EXPECT_ERROR(convolve(fu::arange(4), fu::arange(3), full, fu::convolve_method::fft),
               "convolve: an FFT would round i64");
}

TEST(Convolve, ChoosesAnFftForLongWeightsUnlessNanWouldSpread) {
  fu::array x = on_device(random_numbers({6000}, fu::f32), fu::f32);
  const fu::array w = on_device(random_numbers({2000}, fu::f32, 2), fu::f32);
  EXPECT_THAT(fu::explain(convolve(x, w)), testing::HasSubstr("fft pass"));
  x.set({3000}, NAN);
  EXPECT_EQ(count_nonzero(isnan(convolve(x, w))).item<int>(), 2000);
}

}  // namespace
}  // namespace fusile_test
