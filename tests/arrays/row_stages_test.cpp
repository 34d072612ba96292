#include <cmath>

#include "checks.hpp"

namespace fusile_test {
namespace {

using barrier = fu::array (*)(const fu::array&);

fu::array lazy(const fu::array& x) { return x; }

fu::array softmax(const fu::array& x, barrier between) {
  const fu::array powers = exp(x - between(max(x, {-1}, fu::keepdims)));
  return powers / between(sum(powers, {-1}, fu::keepdims));
}

fu::array log_sum_exp(const fu::array& x, barrier between) {
  const fu::array top = between(max(x, {-1}, fu::keepdims));
  return sum(exp(x - top), {-1});
}

fu::array layer_norm(const fu::array& x, barrier between) {
  const fu::array gains = fu::arange(x.shape()[x.ndim() - 1], x.dtype());
  return (x - between(mean(x, {-1}, fu::keepdims))) /
         sqrt(between(var(x, {-1}, fu::keepdims)) + 1e-3) * gains;
}

fu::array samples(const fu::shape& lengths) {
  fu::random::philox generator(lengths.elements());
  return stored(fu::random::normal(generator, lengths));
}

TEST(RowStages, SoftmaxIsOneKernelAndRight) {
  const fu::array x = samples({37, 100});
  const fu::array y = softmax(x, lazy);
  EXPECT_EQ(cost_of([&] { fu::eval(y); }).launches, 1U);

  const std::vector<double> inputs = x.to_vector<double>();
  std::vector<real> expected;
  for (auto row = inputs.begin(); row != inputs.end(); row += 100) {
    real total = 0;
    for (int i = 0; i < 100; ++i) total += std::exp(row[i]);
    for (int i = 0; i < 100; ++i) expected.push_back(std::exp(row[i]) / total);
  }
  EXPECT_TRUE(holds(y, expected, {.ulps = 16}));
}

TEST(RowStages, APowerThatVanishesDividesAsZero) {
  const float infinity = std::numeric_limits<float>::infinity();
  const fu::array powers = stored(fu::full({6}, -1e9F));
  const fu::array divisors = fu::asarray({2.F, -3e38F, 1e-44F, -infinity, 0.F, NAN});
  const std::vector<float> found = (exp(powers) / divisors).to_vector<float>();
  for (const int i : {0, 1, 2, 3}) {
    EXPECT_EQ(found[i], 0) << i;
    EXPECT_EQ(std::signbit(found[i]), i % 2 == 1) << i;
  }
  EXPECT_TRUE(std::isnan(found[4]) && std::isnan(found[5]));
}

TEST(RowStages, GiveTheBitsOfSeparateSteps) {
  const std::vector<fu::shape> shapes{{5},       {3000, 2}, {700, 10}, {3, 5, 67}, {300, 256},
                                      {9, 4100}, {33, 771}, {5, 8192}, {2, 32767}, {2, 300, 132}};
  for (const fu::shape& lengths : shapes) {
    const fu::array x = samples(lengths);
    for (const auto program : {softmax, log_sum_exp, layer_norm}) {
      const fu::array staged = program(x, lazy);
      EXPECT_EQ(cost_of([&] { fu::eval(staged); }).launches, 1U) << lengths;
      EXPECT_TRUE(staged.to_vector<float>() == program(x, stored).to_vector<float>()) << lengths;
    }
  }
}

TEST(RowStages, TakeOtherTypesViewsAndSeveralAxes) {
  const fu::array x = samples({20, 6, 34});
  for (const fu::array& input :
       {x.astype(fu::f16), x.slice({fu::range(1, {}), fu::range(), fu::range(1, {})})}) {
    EXPECT_TRUE(softmax(input, lazy).to_vector<float>() ==
                softmax(input, stored).to_vector<float>());
  }
  const fu::array counts = (x * 10).astype(fu::i32);
  const fu::array lowest = min(counts, {1, 2}, fu::keepdims);
  const fu::array raised = counts - lowest;
  EXPECT_EQ(cost_of([&] { fu::eval(raised); }).launches, 1U);
  EXPECT_EQ(lowest.to_vector<int>(), min(counts, {1, 2}).to_vector<int>());
  EXPECT_EQ(raised.to_vector<int>(), (counts - lowest).to_vector<int>());
}

TEST(RowStages, WorkInPlace) {
  fu::array x = samples({512, 512});
  const std::vector<float> expected = softmax(x, stored).to_vector<float>();
  x = softmax(x, lazy);
  EXPECT_LT(cost_of([&] { fu::eval(x); }).extra_bytes, 10'000U);
  EXPECT_TRUE(x.to_vector<float>() == expected);
}

}  // namespace
}  // namespace fusile_test
