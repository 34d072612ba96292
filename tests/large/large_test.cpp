#include "checks.hpp"

// What takes too much memory or time for every run. A Vulkan driver may limit one array to less
// than these need; then the error must name the limit.
namespace fusile_test {
namespace {

constexpr std::int64_t two_to_31 = 1LL << 31;
constexpr std::int64_t two_to_32 = 1LL << 32;

/// The shortest multiple of 1000 that is past 32 bits.
constexpr std::int64_t past_32_bits = (two_to_32 / 1000 + 1) * 1000;

class Large : public testing::Test {
 protected:
  void SetUp() override {
    if (device_.memory() >> 30 < 24) GTEST_SKIP() << "needs a device with 24 GiB of memory";
  }
  void TearDown() override { device_.trim(); }

  /// Runs `checks`, which only a Vulkan device may refuse.
  void right_or_refused(const std::function<void()>& checks) const {
    try {
      checks();
    } catch (const fu::out_of_memory& refusal) {
      EXPECT_THAT(device_.api(), testing::StartsWith("Vulkan"));
      EXPECT_THAT(refusal.what(), testing::ContainsRegex("limit of [0-9]+ bytes for one Vulkan"));
      std::cout << "Refused: " << refusal.what() << '\n';
      EXPECT_TRUE(holds(fu::arange(3) + 1, {1, 2, 3}));
    }
  }

 private:
  fu::device device_ = fu::default_device();
};

/// Position `i` holds `i % 250`, and none is stored.
fu::array sawtooth(std::int64_t size) { return (fu::arange(size) % 250).astype(fu::u8); }

std::int64_t differences(const fu::array& a, const fu::array& b) {
  return count_nonzero(a != b).item<std::int64_t>();
}

void expect_every_element_reached(std::int64_t size, fu::dtype type) {
  fu::array x = stored(fu::ones({size}, type));
  EXPECT_EQ(count_nonzero(x).item<std::int64_t>(), size);
  EXPECT_EQ(count_nonzero(x + 1 == 2).item<std::int64_t>(), size);
  x = stored(x + 1);
  x.set({-1}, 7);
  EXPECT_EQ(sum(x).item<std::int64_t>(), 2 * size + 5);
  EXPECT_EQ(argmax(x).item<std::int64_t>(), size - 1);
  EXPECT_TRUE(holds(flip(x).slice({fu::range(0, 3)}), {7, 2, 2}));
  EXPECT_TRUE(holds(take(x, fu::asarray({size - 1, size - 2})), {7, 2}));
}

TEST_F(Large, BytesPast31Bits) { expect_every_element_reached(two_to_31 + 5, fu::u8); }

TEST_F(Large, BytesPast32Bits) {
  right_or_refused([] { expect_every_element_reached(two_to_32 + 1, fu::u8); });
}

TEST_F(Large, WordsJustPastFourGibibytes) {
  right_or_refused([] { expect_every_element_reached(two_to_32 / 4 + 1, fu::i32); });
}

TEST_F(Large, ArraysThatTogetherPassFourGibibytes) {
  const std::int64_t size = 3 * two_to_32 / 16;
  const fu::array a = stored(fu::arange(size, fu::i32));
  const fu::array b = stored(flip(a) + 1);
  EXPECT_EQ(differences(stored(a + b), fu::asarray(size)), 0);
}

TEST_F(Large, SumsOfWhatIsNeverStored) {
  EXPECT_EQ(sum(fu::arange(two_to_31 - 1, fu::u64)).item<std::uint64_t>(), 2305843005992468481U);
  EXPECT_EQ(sum(fu::arange(two_to_31 + 5, fu::u64)).item<std::uint64_t>(), 2305843018877370378U);
  EXPECT_EQ(sum(sawtooth(past_32_bits)).item<std::int64_t>(), past_32_bits / 2 * 249);
}

TEST_F(Large, SumsOfAllPairs) {
  const std::int64_t n = 100'000;
  const fu::array line = stored(fu::arange(n));
  EXPECT_TRUE(
      all(sum(expand_dims(line, 1) + line, {1}) == line * n + n * (n - 1) / 2).item<bool>());
}

TEST_F(Large, SumsOfAStoredSequence) {
  right_or_refused([] {
    const fu::array x = stored(fu::arange(two_to_31 + 5, fu::u32));
    EXPECT_EQ(sum(x).item<std::uint64_t>(), 2305843018877370378U);
    EXPECT_EQ(sum(x.slice({fu::range(0, -6)})).item<std::uint64_t>(), 2305843005992468481U);
  });
}

TEST_F(Large, SumsAlongAxesAndTransposes) {
  right_or_refused([] {
    const std::int64_t rows = past_32_bits / 250;
    const fu::array x = stored(sawtooth(past_32_bits)).reshape({rows, 250});
    EXPECT_EQ(differences(sum(x, {0}), fu::arange(250, fu::u64) * rows), 0);
    EXPECT_EQ(differences(sum(x, {1}), fu::asarray(125U * 249)), 0);
    const fu::array across = stored(ascontiguousarray(transpose(x)));
    EXPECT_EQ(differences(across, fu::arange(250).reshape({250, 1})), 0);
  });
}

// Each array takes 8 GiB, and every partial total is a small whole number, so all are exact.
TEST_F(Large, SumScanAndSortOfTwoTo31Floats) {
  if (fu::default_device().memory() >> 30 < 40) GTEST_SKIP() << "needs 40 GiB of memory";
  right_or_refused([] {
    const fu::array i = fu::arange(two_to_31);
    fu::array x = stored((i % 1024 == 1023).astype(fu::f32));
    EXPECT_EQ(sum(x).item<float>(), two_to_31 / 1024);
    EXPECT_EQ(differences(cumulative_sum(x), ((i + 1) / 1024).astype(fu::f32)), 0);

    // An odd factor permutes the positions, so each of 2^24 values comes 128 times.
    x = stored((i * 1'000'003 % two_to_31 / 128).astype(fu::f32));
    EXPECT_EQ(differences(fu::sort(x), (i / 128).astype(fu::f32)), 0);
  });
}

// Just under 4 GiB, which is the most that many Vulkan drivers allocate, and past 2^32 elements.
class LargeAlgorithms : public Large, public testing::WithParamInterface<std::int64_t> {};
INSTANTIATE_TEST_SUITE_P(, LargeAlgorithms, testing::Values(4'000'000'000, past_32_bits),
                         testing::PrintToStringParamName());

TEST_P(LargeAlgorithms, Scan) {
  right_or_refused([size = GetParam()] {
    fu::device_vector<std::uint8_t> v(stored(sawtooth(size)));
    fu::inclusive_scan(v.begin(), v.end(), v.begin());
    const fu::array i = fu::arange(size);
    const fu::array totals = i / 250 * (125 * 249) + (i % 250) * (i % 250 + 1) / 2;
    EXPECT_EQ(differences(v.array(), totals.astype(fu::u8)), 0);
  });
}

TEST_P(LargeAlgorithms, CopyIf) {
  right_or_refused([size = GetParam()] {
    fu::array x = sawtooth(size);
    x.set({fu::range(0, 250)}, 255);
    const fu::device_vector<std::uint8_t> from(stored(x));
    fu::device_vector<std::uint8_t> to(size);
    const auto end =
        fu::copy_if(from.begin(), from.end(), to.begin(), [](auto byte) { return byte != 255; });
    ASSERT_EQ(end - to.begin(), size - 250);
    EXPECT_EQ(differences(to.array().slice({fu::range(0, -250)}), sawtooth(size - 250)), 0);
    EXPECT_EQ(count_nonzero(to.array().slice({fu::range(-250, {})})).item<int>(), 0);
  });
}

TEST_P(LargeAlgorithms, StableSort) {
  right_or_refused([size = GetParam()] {
    const fu::array i = fu::arange(size);
    fu::device_vector<std::uint8_t> keys(sawtooth(size));
    fu::device_vector<std::uint8_t> turns((i / 250).astype(fu::u8));
    fu::stable_sort_by_key(keys.begin(), keys.end(), turns.begin());
    EXPECT_EQ(differences(keys.array(), i / (size / 250)), 0);
    EXPECT_EQ(differences(turns.array(), (i % (size / 250)).astype(fu::u8)), 0);
  });
}

TEST_F(Large, SortWithOneKeyPast32BitsOfTimes) {
  right_or_refused([] {
    fu::array x = fu::full({past_32_bits}, 5, fu::u8);
    x.set({0}, 9);
    x.set({-1}, 1);
    const fu::array sorted = fu::sort(x);
    EXPECT_EQ(differences(sorted, fu::asarray(5)), 2);
    EXPECT_TRUE(holds(sorted.slice({fu::range({}, {}, past_32_bits - 1)}), {1, 9}));
  });
}

}  // namespace
}  // namespace fusile_test
