#include "checks.hpp"

namespace fusile_test {
namespace {

using fu::convolve_mode;

fu::array small_numbers(const fu::shape& lengths, fu::dtype type = fu::f32) {
  fu::random::philox generator(lengths.elements());
  return stored(fu::random::integers(generator, lengths, -3, 4).astype(type));
}

/// The full convolution, by its definition.
host_array on_host(const fu::array& x, const fu::array& weights) {
  const host_array a = download(x);
  const host_array b = download(weights);
  fu::shape lengths = x.shape();
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) lengths[axis] += weights.shape()[axis] - 1;
  const auto in_result = [&](std::int64_t position, const fu::shape& own) {
    std::int64_t found = 0;
    std::int64_t stride = 1;
    for (std::size_t axis = own.size(); axis-- > 0; stride *= lengths[axis]) {
      found += position % own[axis] * stride;
      position /= own[axis];
    }
    return found;
  };
  std::vector<real> totals(lengths.elements());
  for (std::int64_t j = 0; j < weights.size(); ++j) {
    const std::int64_t shift = in_result(j, weights.shape());
    for (std::int64_t i = 0; i < x.size(); ++i) {
      totals[in_result(i, x.shape()) + shift] += a.values[i] * b.values[j];
    }
  }
  return {fu::result_type(x.dtype(), weights.dtype()), lengths, totals};
}

TEST(Convolve, GivesScipysResultsInEachMode) {
  const fu::array x = fu::asarray({1, 2, 3, 4, 5});
  const fu::array w = fu::asarray({1, 10});
  EXPECT_TRUE(matches(convolve(x, w), {fu::i32, {6}, {1, 12, 23, 34, 45, 50}}));
  EXPECT_TRUE(holds(convolve(x, w, convolve_mode::same), {1, 12, 23, 34, 45}));
  EXPECT_TRUE(holds(convolve(x, w, convolve_mode::valid), {12, 23, 34, 45}));
  EXPECT_TRUE(holds(convolve(w, x, convolve_mode::same), {23, 34}));
  EXPECT_TRUE(holds(convolve(w, x, convolve_mode::valid), {12, 23, 34, 45}));
  EXPECT_TRUE(holds(correlate(x, w), {10, 21, 32, 43, 54, 5}));
  EXPECT_TRUE(holds(correlate(x, w, convolve_mode::same), {10, 21, 32, 43, 54}));
  EXPECT_TRUE(holds(correlate(w, x, convolve_mode::valid), {54, 43, 32, 21}));
}

TEST(Convolve, TakesAnyRankAndSize) {
  const std::vector<std::pair<fu::shape, fu::shape>> cases{
      {{}, {}},           {{5000}, {7}},
      {{90}, {3001}},     {{70, 80}, {3, 3}},
      {{30, 21}, {9, 8}}, {{4, 60, 50}, {1, 2, 5}},
      {{3, 9}, {8, 2}},   {{2, 2, 2, 2, 2, 2, 2, 2, 3}, {2, 2, 2, 2, 2, 2, 2, 2, 2}}};
  for (const auto& [signal, window] : cases) {
    const fu::array x = small_numbers(signal);
    const fu::array w = small_numbers(window);
    EXPECT_TRUE(matches(convolve(x, w, convolve_mode::full, fu::convolve_method::direct),
                        on_host(x, w), {.any_zero = true}))
        << signal;
  }
}

TEST(Convolve, TakesViewsAndMixedTypes) {
  const fu::array image = flip(transpose(abs(small_numbers({64, 50})).astype(fu::u8)));
  const fu::array w = small_numbers({3, 4});
  EXPECT_TRUE(matches(convolve(image, w), on_host(image, w), {.any_zero = true}));
  const fu::array inner = convolve(image, w).slice({fu::range(2, -2), fu::range(3, -3)});
  EXPECT_TRUE(all(convolve(image, w, convolve_mode::valid) == inner).item<bool>());

  const fu::array halves = fu::asarray({2048, 1, 1, 1, 1}).astype(fu::f16);
  EXPECT_TRUE(matches(convolve(halves, fu::ones(5, fu::f16), convolve_mode::valid),
                      {fu::f16, {1}, {2052}}));
}

TEST(Convolve, StoresNoWindow) {
  const fu::array x = small_numbers({200, 200});
  for (const std::int64_t side : {3, 11}) {
    const fu::array w = small_numbers({side, side});
    const cost spent = cost_of(
        [&] { fu::eval(convolve(x, w, convolve_mode::valid, fu::convolve_method::direct)); });
    EXPECT_EQ(spent.launches, 1U);
    EXPECT_LT(spent.extra_bytes, 200'000U);
  }
}

TEST(Convolve, RefusesBadOperands) {
  EXPECT_ERROR(convolve(fu::ones({4, 4}), fu::ones(3)), "convolve: the array has shape (4, 4)",
               "(3)");
  EXPECT_ERROR(correlate(fu::ones(0), fu::ones(3)), "correlate: ", "is empty");
  EXPECT_ERROR(convolve(fu::ones({4, 2}), fu::ones({3, 3}), convolve_mode::valid),
               "convolve: neither");
  EXPECT_ERROR(convolve(fu::ones(3) > 0, fu::ones(3) > 0), "convolve: not defined for bool");
}

}  // namespace
}  // namespace fusile_test
