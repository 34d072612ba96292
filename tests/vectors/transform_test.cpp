#include <fusile/print.hpp>

#include "vectors.hpp"

namespace fusile_test {
namespace {

using namespace fu::placeholders;

TEST(Fill, WritesSubranges) {
  for (const int n : sizes) {
    device_ints v(4 * n + 2, -1);
    ints expected(4 * n + 2, -1);
    fu::fill(v.begin() + 1, v.begin() + 1 + n, 7.9);
    auto next = fu::sequence_n(v.begin() + 1 + n, n, 5, 3);
    next = fu::tabulate_n(next, n, [](auto i) { return i % 10; });
    EXPECT_EQ(fu::uninitialized_fill_n(next, n, v[0] + 3), v.end() - 1);
    fu::uninitialized_fill(v.end() - 1, v.end(), 4);
    expected.back() = 4;
    for (int i = 0; i < n; ++i) {
      expected[1 + i] = 7;
      expected[1 + n + i] = 5 + 3 * i;
      expected[1 + 2 * n + i] = i % 10;
      expected[1 + 3 * n + i] = 2;
    }
    EXPECT_TRUE(has(v, expected));
  }
  fu::device_vector<float> reals(3);
  fu::sequence(reals.begin(), reals.end());
  EXPECT_TRUE(has(reals, {0, 1, 2}));
}

TEST(Fill, GenerateRunsOnTheHostOncePerElement) {
  device_ints v(4);
  fu::reset_counters();
  fu::generate(v.begin(), v.end(), [next = 1]() mutable { return next *= 2; });
  EXPECT_EQ(fu::generate_n(v.begin(), 1, [] { return 0.5; }), v.begin() + 1);
  EXPECT_TRUE(has(v, {0, 4, 8, 16}));
  EXPECT_EQ(fu::counters().host_fallbacks, 2U);
}

TEST(Transform, AgreesWithTheHost) {
  for (const int n : sizes) {
    ints a = random_ints(n + 1, 100);
    const ints b = random_ints(n, 100, 2);
    device_ints x = a;
    const device_ints y = b;

    // The output overlaps an input, one place on.
    EXPECT_EQ(fu::transform(y.begin(), y.end(), x.begin(), x.begin() + 1, 3 * _1 - _2), x.end());
    for (int i = n; i > 0; --i) a[i] = 3 * b[i - 1] - a[i - 1];
    EXPECT_TRUE(has(x, a));

    fu::transform_if(x.begin(), x.end(), x.begin(), std::negate<int>(), _1 < 0);
    fu::transform_if(y.begin(), y.end(), x.begin(), y.begin(), x.begin(), std::plus<>(), _1 % 2);
    for (int& value : a) value = std::abs(value);
    for (int i = 0; i < n; ++i) a[i] += b[i] % 2 * b[i];
    EXPECT_TRUE(has(x, a));

    fu::adjacent_difference(x.begin() + 1, x.end(), x.begin() + 1);
    std::adjacent_difference(a.begin() + 1, a.end(), a.begin() + 1);
    EXPECT_TRUE(has(x, a));
  }
}

TEST(Transform, ReplacesAsTheHostDoes) {
  for (const int n : sizes) {
    ints a = random_ints(n, 10);
    device_ints x = a;
    device_ints y(n);
    fu::replace(x.begin(), x.end(), 3, 30);
    fu::replace_if(x.begin(), x.end(), _1 < 2, -1);
    EXPECT_EQ(fu::replace_copy(x.begin(), x.end(), y.begin(), 4, 40), y.end());
    fu::replace_copy_if(y.begin(), y.end(), x.begin(), y.begin(), _1 == 5, 50);
    for (int& value : a) value = value < 2 ? -1 : value >= 3 && value <= 5 ? value * 10 : value;
    EXPECT_TRUE(has(y, a));
  }
}

TEST(Transform, TypedFunctorsConvertAsOnTheHost) {
  const fu::device_vector<float> x{1.75F, -2.5F};
  fu::device_vector<float> y(2);
  fu::transform(x.begin(), x.end(), x.begin(), y.begin(), std::multiplies<int>());
  EXPECT_TRUE(has(y, {1, 4}));
  fu::transform(x.begin(), x.end(), y.begin(), y.begin(), 2.5F * _1 + _2);
  EXPECT_TRUE(has(y, {5.375F, -2.25F}));
  EXPECT_EQ((2.5F * _1 + _2)(2, 1), 6.F);
  EXPECT_EQ(fu::max_op{}(int_pair(1, 9), int_pair(2, 0)), int_pair(2, 0));
}

TEST(Transform, ComparesTuplesInDictionaryOrder) {
  std::vector<int_pair> pairs;
  ints expected;
  const auto rank = [](auto a) {
    const decltype(a) b{1, 1};
    return (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a > b) + 32 * (a >= b);
  };
  for (int i = 0; i < 9; ++i) expected.push_back(rank(pairs.emplace_back(i / 3, i % 3)));
  const fu::device_vector<int_pair> v = pairs;
  EXPECT_TRUE(yields(fu::make_transform_iterator(v.begin(), rank), expected));
}

TEST(Transform, SeparateCallsFuse) {
  const device_ints x = random_ints(100000, 10);
  device_ints y(x.size());
  const cost alone = cost_of([&] { fu::reduce(x.begin(), x.end()); });
  const cost fused = cost_of([&] {
    fu::transform(x.begin(), x.end(), y.begin(), _1 + 1);
    fu::transform(y.begin(), y.end(), x.begin(), y.begin(), _1 - _2);
    EXPECT_EQ(fu::reduce(y.begin(), y.end()), 100000);
  });
  EXPECT_EQ(fused.launches, alone.launches);
  EXPECT_LT(fused.extra_bytes, 100000U);
}

TEST(Transform, LeavesVectorsAloneWhenARangeIsShort) {
  device_ints three{1, 2, 3};
  device_ints two{4, 5};
  EXPECT_ERROR(fu::transform(three.begin(), three.end(), two.begin(), -_1), "transform",
               "the output is too short", "needs 3", "has 2");
  EXPECT_ERROR(fu::transform(three.begin(), three.end(), two.begin(), three.begin(), _1 + _2),
               "an input is too short");
  EXPECT_TRUE(has(three, {1, 2, 3}));
  EXPECT_TRUE(has(two, {4, 5}));
}

TEST(ForEach, StoresWhatIsAssigned) {
  device_ints a{1, 2, 3};
  const device_ints b{10, 20, 30};
  EXPECT_EQ(fu::for_each(a.begin() + 1, a.end(), [](auto& x) { x *= 2; }), a.end());
  fu::for_each(a.begin(), a.end(), [](auto copy) { copy = 0; });
  fu::for_each_n(a.begin(), 1, _1 += 4);
  EXPECT_TRUE(has(a, {5, 4, 6}));

  const auto zipped = fu::make_zip_iterator(b.begin(), fu::make_counting_iterator(0), a.begin());
  fu::for_each_n(zipped, 3, [](auto t) { fu::get<2>(t) += fu::get<0>(t) * fu::get<1>(t); });
  EXPECT_TRUE(has(a, {5, 24, 66}));
  EXPECT_ERROR(fu::for_each_n(zipped, 3, fu::make_zip_function(_3 = (_1 = 0))), "read-only");
  EXPECT_TRUE(has(a, {5, 24, 66}));
}

TEST(Placeholders, StepAndKeepTheValuesOfElements) {
  device_ints v{2, 4, 8};
  const auto scaled = _1 / v[0];
  fu::for_each(v.begin(), v.end(), _1++);
  fu::transform(v.begin(), v.end(), v.begin(), scaled);
  EXPECT_TRUE(has(v, {1, 2, 4}));
}

TEST(Print, RunsAtOnceAndOnceInElementOrder) {
  device_ints v{1, 2};
  testing::internal::CaptureStdout();
  fu::for_each(v.begin(), v.end(), [](auto& x) {
    fu::print("{} {:.1f} {}", x, x * 0.5F, x > 1);
    fu::print(";");
    ++x;
  });
  fu::print("{}\n", 7);
  EXPECT_TRUE(has(v, {2, 3}));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "1 0.5 false;2 1.0 true;7\n");
}

TEST(Print, IsRefusedWhereItCouldNotRunOnce) {
  const device_ints v{1, 2};
  const auto noisy = [](auto a, auto b) {
    fu::print("{}", a);
    return a + b;
  };
  EXPECT_ERROR(fu::reduce(v.begin(), v.end(), 0, noisy), "print", "operator");
  EXPECT_ERROR(fu::for_each(v.begin(), v.end(), [&](auto x) { fu::for_loop(0, 2, x, noisy); }),
               "print", "for_loop");
  EXPECT_ERROR(fu::for_each(v.begin(), v.end(), [](auto x) { fu::print("{} {}", x); }), "{} {}");
}

}  // namespace
}  // namespace fusile_test
