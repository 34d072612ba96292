#include <bit>
#include <cmath>

#include "checks.hpp"
#include "hard_doubles.hpp"
#include "settings.hpp"

// Software f64 must give IEEE 754's bits after a driver has compiled it too. FUSILE_TEST_SAMPLES
// sets the number of random operands.
namespace fusile_test {
namespace {

class EmulatedF64 : public testing::Test {
 protected:
  void SetUp() override {
    if (fu::default_device().has_f64()) {
      GTEST_SKIP() << "the device has f64; on Vulkan, FUSILE_F64=emulated hides it";
    }
    operands_ = hard_operands(static_cast<int>(setting("FUSILE_TEST_SAMPLES", 100'000)));
  }

  /// Operand `number` of every case.
  fu::array column(std::size_t number) const {
    std::vector<double> values(operands_.size());
    std::ranges::transform(operands_, values.begin(), [=](const auto& row) { return row[number]; });
    return fu::asarray(values);
  }

  /// Compares `got` with `on_host(a, b, c)` for every case. One NaN is as good as another.
  void expect_bits(const char* name, const fu::array& got, auto on_host) const {
    using T = decltype(on_host(0., 0., 0.));
    ASSERT_EQ(got.dtype(), fu::dtype_of<T>) << name;
    const std::vector<T> results = got.to_vector<T>();
    for (std::size_t i = 0; const auto& [a, b, c] : operands_) {
      const T result = results[i++];
      const T expected = on_host(a, b, c);
      if (fu::scalar(result).bits() == fu::scalar(expected).bits()) continue;
      ASSERT_TRUE(std::isnan(result) && std::isnan(expected))
          << name << std::hexfloat << " of " << a << ", " << b << " and " << c << " is " << result
          << ", not " << expected;
    }
  }

 private:
  std::vector<std::array<double, 3>> operands_;
};

TEST_F(EmulatedF64, ArithmeticGivesTheHostsBits) {
  const fu::array a = column(0);
  const fu::array b = column(1);
  expect_bits("add", a + b, [](double x, double y, double) { return x + y; });
  expect_bits("subtract", a - b, [](double x, double y, double) { return x - y; });
  expect_bits("multiply", a * b, [](double x, double y, double) { return x * y; });
  expect_bits("divide", a / b, [](double x, double y, double) { return x / y; });
  expect_bits("sqrt", sqrt(a), [](double x, double, double) { return std::sqrt(x); });
  const auto fused = [](auto x, auto y, auto z) { return fu::fma(x, y, z); };
  expect_bits("fma", fu::map<double, double, double>(fused, a, b, column(2)),
              [](double x, double y, double z) { return std::fma(x, y, z); });
}

TEST_F(EmulatedF64, ComparisonsAreTheHosts) {
  const fu::array a = column(0);
  const fu::array b = column(1);
  expect_bits("equal", a == -b, [](double x, double y, double) { return x == -y; });
  expect_bits("not_equal", a != -b, [](double x, double y, double) { return x != -y; });
  expect_bits("less", a < -b, [](double x, double y, double) { return x < -y; });
  expect_bits("less_equal", a <= b, [](double x, double y, double) { return x <= y; });
}

TEST_F(EmulatedF64, ConversionsGiveTheHostsBits) {
  const fu::array a = column(0);
  const auto expect_round_trip = [&]<class T>(const char* name, T /*like*/) {
    const auto narrowed = [](double x, double, double) { return fu::scalar(x).as<T>(); };
    const fu::array narrow = stored(a.astype(fu::dtype_of<T>));
    expect_bits(name, narrow, narrowed);
    expect_bits(name, narrow.astype(fu::f64),
                [&](double x, double, double) { return static_cast<double>(narrowed(x, 0, 0)); });
  };
  expect_round_trip("f32", 0.F);
  expect_round_trip("i16", std::int16_t{});
  expect_round_trip("i32", 0);
  expect_round_trip("u32", 0U);
  expect_round_trip("i64", std::int64_t{});
  expect_round_trip("u64", std::uint64_t{});

  const std::vector<double> patterns = a.to_vector<double>();
  expect_bits(
      "long i64",
      fu::from_bytes(std::as_bytes(std::span(patterns)), a.shape(), fu::i64).astype(fu::f64),
      [](double x, double, double) { return static_cast<double>(std::bit_cast<std::int64_t>(x)); });
}

// Sums of costly elements have a kernel of their own.
TEST_F(EmulatedF64, FusionChangesNoSum) {
  fu::random::philox generator(1);
  for (const fu::shape& lengths : {fu::shape{1, 300'007}, {37, 1031}, {1030, 38}}) {
    const fu::array x = stored(fu::random::uniform(generator, lengths, -1, 1, fu::f64));
    const auto costly = [&] { return x / (x * x + 0.3); };
    for (const int axis : {0, 1}) {
      const std::vector<double> fused = sum(costly(), {axis}).to_vector<double>();
      EXPECT_TRUE(fused == sum(stored(costly()), {axis}).to_vector<double>())
          << lengths << " along " << axis;
    }
  }
}

TEST_F(EmulatedF64, ALongLoopIsCutIntoShortKernels) {
  constexpr int turns = 200;
  const fu::array b = stored(column(1));
  fu::array x = stored(column(0));
  fu::reset_counters();
  for (int turn = 0; turn < turns; ++turn) x = x * 0.99 + b;
  fu::eval(x);
  EXPECT_GE(fu::counters().kernels_launched, turns / 16U);
  EXPECT_LE(fu::counters().kernels_compiled, 4U);
  expect_bits("loop", x, [](double total, double added, double) {
    for (int turn = 0; turn < turns; ++turn) total = total * 0.99 + added;
    return total;
  });
}

}  // namespace
}  // namespace fusile_test
