#include <cmath>
#include <locale>
#include <numeric>

#include "child_process.hpp"
#include "mirrored.hpp"

// Faults that users of other array and GPU libraries have met, each reduced to an input and its
// right value. Those that need gigabytes are in ../large.
namespace fusile_test {
namespace {

class EdgeCases : public testing::TestWithParam<bool> {
 protected:
  /// `x` as it is, to fuse into its reader, or else a stored copy.
  static fu::array step(const fu::array& x) {
    return GetParam() ? x : stored(ascontiguousarray(x));
  }

  /// These numbers, as the result of a calculation.
  static fu::array given(fu::dtype type, std::vector<real> values) {
    return step(upload(listed(type, std::move(values))) * 1);
  }

  static fu::random::philox generator_at(std::uint64_t position) {
    fu::random::philox generator(42);
    generator.discard(position);
    return generator;
  }

  /// Where that generator has the words ffffffff and 00000000.
  static constexpr std::uint64_t all_ones = 4045809557;
  static constexpr std::uint64_t all_zeros = 1695571982;
};

INSTANTIATE_TEST_SUITE_P(, EdgeCases, testing::Bool(),
                         [](const auto& row) { return row.param ? "Fused" : "Unfused"; });

TEST_P(EdgeCases, MoreWorkgroupsThanOneAxisAllows) {
  EXPECT_EQ(sum(step(fu::full({65535 * 1024 + 1}, 3, fu::u8))).item<int>(), 201323523);
}

TEST_P(EdgeCases, ASortOfAScatteredPermutation) {
  constexpr int prime = 100003;
  const fu::array keys = step((fu::arange(prime) * 7919 % prime).astype(fu::i32));
  std::vector<int> ascending(prime);
  std::iota(ascending.begin(), ascending.end(), 0);
  EXPECT_TRUE(fu::sort(keys).to_vector<int>() == ascending);
}

TEST_P(EdgeCases, AnEmptyProductIsZerosAndNotStaleMemory) {
  for (const fu::dtype type : float_types()) {
    const fu::array left = step(fu::ones({2, 0}, type));
    const fu::array right = step(fu::ones({0, 3}, type));
    stored(fu::full({2, 3}, NAN, type));
    EXPECT_TRUE(matches(step(matmul(left, right)), {type, {2, 3}, std::vector<real>(6)}));
  }
}

TEST_P(EdgeCases, ReductionsOfNoRows) {
  const fu::array x = step(fu::ones({0, 3}) * 2);
  EXPECT_EQ(step(max(x, {1})).shape(), fu::shape{0});
  EXPECT_TRUE(holds(sum(x, {0}), {0, 0, 0}));
  EXPECT_TRUE(holds(nanmax(x, {0}), {-inf, -inf, -inf}));
  EXPECT_ERROR(max(x, {0}), "max", "no elements");
  EXPECT_ERROR(mean(x), "mean", "no elements");
}

TEST_P(EdgeCases, ZerosAreEqualKeysAndNanSortsLast) {
  fu::device_vector<float> keys(given(fu::f32, {0, nan, -0.L, -1, 0, -nan, -0.L, inf}));
  fu::device_vector<int> values(step(fu::arange(8, fu::i32)));
  fu::stable_sort_by_key(keys.begin(), keys.end(), values.begin());
  EXPECT_TRUE(holds(values.array(), {3, 0, 2, 4, 6, 7, 1, 5}));
  EXPECT_TRUE(holds(keys.array(), {-1, 0, -0.L, 0, -0.L, inf, nan, nan}));
}

TEST_P(EdgeCases, NanCountsWhereverItSits) {
  for (int place = 0; place < 4; ++place) {
    std::vector<real> values{2, 7, -1};
    values.insert(values.begin() + place, nan);
    const fu::array x = given(fu::f32, values);
    const std::vector<fu::array> results{sum(x), mean(x), max(x), nanmax(x)};
    fu::eval(results);
    for (int i = 0; i < 4; ++i) EXPECT_TRUE(holds(results[i], {i < 3 ? nan : 7})) << i;
  }
  EXPECT_TRUE(holds(nanmax(given(fu::f32, {nan, nan, nan, nan})), {-inf}));
}

TEST_P(EdgeCases, AMeanOfMoreThanTwoToThe24RowsDoesNotStall) {
  EXPECT_TRUE(holds(mean(step(fu::ones({20'000'000, 2})), {0}), {1, 1}));
}

TEST_P(EdgeCases, VarianceDoesNotCancel) {
  const fu::array x = step(tile(fu::asarray({10000.F, 10001.F, 10002.F}), {1000}));
  EXPECT_NEAR(var(x).item<double>(), 2. / 3, 1e-4 * 2 / 3);
}

TEST_P(EdgeCases, ProductsAreNotContracted) {
  const auto fresh = [] { return fu::asarray(std::vector(37, 4097.F)); };
  EXPECT_TRUE(holds(step(fresh() * fresh()) - step(fresh() * fresh()), std::vector<real>(37)));
}

TEST_P(EdgeCases, AProductWithTheIdentityKeepsEveryBit) {
  for (const int side : {2, 512}) {
    const fu::array x = step(tile(fu::asarray({2049.25F, 1 + 0x1p-20F}), {side, side / 2}));
    EXPECT_TRUE(matmul(x, step(fu::eye(side))).to_vector<float>() == x.to_vector<float>()) << side;
  }
}

TEST_P(EdgeCases, TanhSaturatesExactly) {
  EXPECT_TRUE(holds(tanh(given(fu::f32, {-200, -50, 50, 200, inf})), {-1, -1, 1, 1, 1}));
}

TEST_P(EdgeCases, NoIntegerRaisesASignal) {
  constexpr real top = 0x1p31L;
  const fu::array a = given(fu::i32, {7, -7, 0, -7, -top, top - 1});
  const fu::array b = given(fu::i32, {0, 0, 0, 2, -1, 1});
  expect_all({{"/", a / b, listed(fu::i32, {0, 0, 0, -3, -top, top - 1})},
              {"%", a % b, listed(fu::i32, {0, 0, 0, -1, 0, 0})},
              {"floor_divide", floor_divide(a, b), listed(fu::i32, {0, 0, 0, -4, -top, top - 1})},
              {"+", a + b, listed(fu::i32, {7, -7, 0, -5, top - 1, -top})}});
}

TEST_P(EdgeCases, FloatsSaturateAsIntegers) {
  const fu::array x = given(fu::f32, {nan, inf, -inf, 3e9, -1.9L});
  EXPECT_TRUE(holds(x.astype(fu::i32), {0, 2147483647, -2147483648, 2147483647, -1}));
}

TEST_P(EdgeCases, AnOutputThatOverlapsItsInputReadsFirst) {
  fu::array small = step(fu::arange(9)).reshape({3, 3});
  small += step(transpose(small));
  EXPECT_TRUE(holds(small, {0, 4, 8, 4, 8, 12, 8, 12, 16}));

  fu::array large = stored(fu::arange(250000)).reshape({500, 500});
  large += step(transpose(large));
  EXPECT_TRUE(all(large == transpose(large)).item<bool>());
  EXPECT_EQ(sum(large).item<std::int64_t>(), 62499750000);
}

TEST_P(EdgeCases, EveryWayOfWritingRespectsPendingReaders) {
  using vector = fu::device_vector<int>;
  const std::vector<int> nines(3, 9);
  const std::vector<std::pair<std::function<void(vector&)>, std::vector<real>>> writes{
      {[&](vector& v) { fu::copy(nines.begin(), nines.end(), v.begin()); }, {9, 9, 9}},
      {[&](vector& v) { fu::copy(nines.begin(), nines.end() - 1, v.begin()); }, {9, 9, 2}},
      {[](vector& v) { fu::fill(v.begin(), v.end(), 9); }, {9, 9, 9}},
      {[](vector& v) { v[1] = 9; }, {3, 9, 2}},
      {[](vector& v) { fu::sort(v.begin(), v.end()); }, {1, 2, 3}}};
  for (const auto& [write, written] : writes) {
    vector a = std::vector{3, 1, 2};
    const fu::array b = step(a.array() * 2);
    write(a);
    EXPECT_TRUE(holds(a.array(), written));
    EXPECT_TRUE(holds(b, {6, 2, 4}));
  }
}

TEST_P(EdgeCases, ALongChainIsReadOrDropped) {
  // Stored values leave no graph behind, so a few thousand launches show as much as any more.
  const int turns = GetParam() ? 300000 : 3000;
  const auto chain = [&] {
    fu::array x = fu::asarray({0});
    for (int turn = 0; turn < turns; ++turn) x = step(x + 1);
    return x;
  };
  chain();
  EXPECT_EQ(chain().item<int>(), turns);
}

TEST_P(EdgeCases, StridesAreSigned) {
  const fu::array x = step(flip(stored(fu::arange(24000)).reshape({3, 2000, 4}), 0));
  EXPECT_TRUE(holds(sum(x, {1}).slice({fu::range(), 0}), {39996000, 23996000, 7996000}));
}

TEST_P(EdgeCases, NumbersDoNotDependOnTheLocale) {
  const scratch_folder folder;
  if (child_role().empty()) {
    EXPECT_EQ(run_child("cold", {{"FUSILE_CACHE_DIR", folder.path()}}), "");
    return;
  }
  struct grouped_with_a_comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::locale::global(std::locale(std::locale(), new grouped_with_a_comma));
  EXPECT_TRUE(holds(given(fu::f32, {1, 2}) * 1234.5, {1234.5, 2469}));
  fu::save(folder.path() / "x.npy", fu::asarray(std::vector<int>(12345)));
  EXPECT_EQ(fu::load(folder.path() / "x.npy").shape(), fu::shape{12345});
}

TEST_P(EdgeCases, AScalarReachesTheKernelBitForBit) {
  EXPECT_EQ(std::bit_cast<std::uint32_t>((given(fu::f32, {1}) * (1.F / 3)).item<float>()),
            0x3eaaaaabU);
  EXPECT_EQ((given(fu::f64, {1}) * 1.0000000000000002).item<double>(), 1.0000000000000002);
}

TEST_P(EdgeCases, AUniformStaysBelowItsUpperBound) {
  fu::random::philox generator = generator_at(all_ones);
  ASSERT_EQ(fu::random::bits(generator, {1}).item<std::uint32_t>(), 0xffffffff);
  for (const int high : {1, 2}) {
    generator = generator_at(all_ones);
    const fu::array x = step(fu::random::uniform(generator, {1}, high - 1, high));
    EXPECT_TRUE((x < high).item<bool>()) << high;
  }
}

TEST_P(EdgeCases, NormalsFromExtremeWordsAreFinite) {
  for (const std::uint64_t position : {all_zeros - 1, all_zeros, all_ones - 1, all_ones}) {
    fu::random::philox generator = generator_at(position);
    EXPECT_TRUE(holds(isfinite(step(fu::random::normal(generator, {2}))), {1, 1})) << position;
  }
}

TEST_P(EdgeCases, IntegersFromAWideRangeHaveNoBias) {
  fu::random::philox generator(1);
  const fu::array x = step(fu::random::integers(generator, {1'000'000}, 0, 3LL << 30));
  EXPECT_NEAR(count_nonzero(x < (1 << 30)).item<double>() / 1e6, 1. / 3, 0.003);
}

}  // namespace
}  // namespace fusile_test
