#include <numeric>

#include <fusile/cumulative.hpp>

#include "samples.hpp"

namespace fusile_test {
namespace {

TEST(CumulativeSum, AgreesWithTheHostAtEverySize) {
  for (const int size : sample_sizes) {
    const std::vector<int> numbers = sample(size, 1 << 30);
    std::vector<std::int64_t> totals(size);
    std::inclusive_scan(numbers.begin(), numbers.end(), totals.begin(), std::plus<>(), 0L);
    ASSERT_EQ(cumulative_sum(fu::asarray(numbers)).to_vector<std::int64_t>(), totals) << size;
  }
}

TEST(CumulativeSum, WorksAlongEachAxis) {
  for (const fu::shape& lengths : {fu::shape{5, 70, 31}, fu::shape{1, 9, 1}, fu::shape{2, 0, 3}}) {
    const host_array x = noise(fu::f32, lengths, -9, 9);
    for (const int axis : {0, 1, 2}) {
      const host_array expected = tabulate(fu::f32, lengths, [&](coordinates at) {
        real total = 0;
        for (; at[axis] >= 0; --at[axis]) total += x.at(at);
        return total;
      });
      const fu::array totals = cumulative_sum(upload(x), axis);
      EXPECT_TRUE(totals.is_contiguous());
      EXPECT_TRUE(matches(totals, expected, {.any_zero = true})) << lengths << axis;
    }
  }
}

TEST(CumulativeSum, TakesATypeAndAnInitialValue) {
  const fu::array x = fu::asarray({100, 100, 2, 3}, fu::u8).reshape({2, 2});
  EXPECT_TRUE(matches(cumulative_sum(x, 1, {}, /*include_initial=*/true),
                      {fu::u64, {2, 3}, {0, 100, 200, 0, 2, 5}}));
  EXPECT_TRUE(matches(cumulative_prod(x, 0, fu::u8, /*include_initial=*/true),
                      {fu::u8, {3, 2}, {1, 1, 100, 100, 200, 44}}));
  EXPECT_ERROR(cumulative_sum(x), "cumulative_sum", "(2, 2)", "name one");
}

TEST(CumulativeSum, DoesNotStall) {
  EXPECT_EQ(cumulative_sum(fu::ones(6000, fu::f16)).slice({-1}).item<float>(), 6000);
  constexpr float count = 18'000'000;
  EXPECT_NEAR(cumulative_sum(fu::ones(18'000'000)).slice({-1}).item<float>(), count, 16);
}

TEST(CumulativeSum, GivesTheSameBitsOnEveryRun) {
  const fu::array x = stored(fu::asarray(sample<float>(300'007, 1000)) * 0.37F);
  const std::vector<float> first = cumulative_sum(x).to_vector<float>();
  for (int run = 0; run < 4; ++run) ASSERT_EQ(cumulative_sum(x).to_vector<float>(), first);
}

TEST(CumulativeSum, FusesItsInput) {
  const fu::array x = stored(fu::ones(100'000));
  const cost alone = cost_of([&] { eval(cumulative_sum(x)); });
  const cost fused = cost_of([&] { eval(cumulative_sum(x * x + 1)); });
  EXPECT_EQ(fused.launches, alone.launches);
  EXPECT_EQ(fused.extra_bytes, alone.extra_bytes);
}

TEST(Cumulative, TakesManyRowsEachByItself) {
  for (const int length : {1, 3, 20, 64, 130, 260}) {
    const host_array x = noise(fu::i32, {2051, length}, -99, 99);
    host_array expected = x;
    for (std::size_t i = 0; i < x.values.size(); ++i) {
      if (i % length > 0) expected.values[i] += expected.values[i - 1];
    }
    fu::array in_place = upload(x);
    in_place = cumulative_sum(in_place, 1, fu::i32);
    EXPECT_TRUE(matches(in_place, expected)) << length;
    const fu::array columns = stored(ascontiguousarray(transpose(upload(x))));
    EXPECT_TRUE(matches(transpose(cumulative_sum(columns, 0, fu::i32)), expected)) << length;
  }
}

}  // namespace
}  // namespace fusile_test
