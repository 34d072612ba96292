#include <numeric>

#include "checks.hpp"

namespace fusile_test {
namespace {

fu::array counting(std::int64_t count) { return stored(fu::arange(count, fu::i32)); }

TEST(ScheduleReuse, ALoopOverSlicesWithRandomDrawsPlansOnce) {
  constexpr std::int64_t batch = 101;
  constexpr std::int64_t turns = 20;
  const fu::array data = counting(batch * turns);
  fu::random::philox generator(7);
  const std::vector<int> noise =
      fu::random::integers(generator, {batch * turns}, 0, 10, fu::i32).to_vector<int>();

  generator = fu::random::philox(7);
  for (std::int64_t turn = 0; turn < turns; ++turn) {
    if (turn == 1) fu::reset_counters();
    const fu::array part = data.slice({fu::range(turn * batch, (turn + 1) * batch)});
    const auto total =
        sum(part * fu::random::integers(generator, {batch}, 0, 10, fu::i32)).item<std::int64_t>();
    std::int64_t expected = 0;
    for (std::int64_t i = turn * batch; i < (turn + 1) * batch; ++i) expected += i * noise[i];
    EXPECT_EQ(total, expected);
  }
  EXPECT_EQ(fu::counters().schedules_planned, 0U);
}

TEST(ScheduleReuse, SoDoDrawsOfMtgp32AndProductsOfSlices) {
  const fu::array rows = stored(fu::arange(64 * 12, fu::f32).reshape({64, 12}));
  const fu::array unit = stored(fu::eye(12));
  fu::random::mtgp32 generator(1);
  fu::random::mtgp32 twin = generator;
  const std::vector<unsigned> words = fu::random::bits(twin, {700}).to_vector<unsigned>();
  for (std::ptrdiff_t turn = 0; turn < 7; ++turn) {
    if (turn == 1) fu::reset_counters();
    EXPECT_THAT(fu::random::bits(generator, {100}).to_vector<unsigned>(),
                testing::ElementsAreArray(&words[100 * turn], 100));
    const fu::array part = rows.slice({fu::range(5 * turn, 5 * turn + 9)});
    EXPECT_EQ(matmul(part, unit).to_vector<float>(), part.to_vector<float>());
  }
  EXPECT_EQ(fu::counters().schedules_planned, 0U);
}

TEST(ScheduleReuse, OffsetsThatAreEqualByChanceChangeNothing) {
  const fu::array rows = counting(64).reshape({4, 16});
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      if (i == 0 && j == 1) fu::reset_counters();
      EXPECT_EQ((rows.slice({i}) - rows.slice({j})).to_vector<int>(),
                std::vector(16, 16 * (i - j)));
    }
  }
  EXPECT_EQ(fu::counters().schedules_planned, 0U);
}

TEST(ScheduleReuse, OverlappingUpdatesStayRightAtEveryOffset) {
  std::vector<int> expected(40);
  std::iota(expected.begin(), expected.end(), 0);
  fu::array x = counting(40);
  for (int turn = 0; turn < 60; ++turn) {
    const int from = turn * 7 % 30;
    const int to = turn % 3 == 0 ? from : turn * 11 % 30;
    x.set({fu::range(to, to + 10)}, x.slice({fu::range(from, from + 10)}) + 1);
    const std::vector<int> old = expected;
    for (int i = 0; i < 10; ++i) expected[to + i] = old[from + i] + 1;
    ASSERT_EQ(x.to_vector<int>(), expected) << turn;
  }
}

}  // namespace
}  // namespace fusile_test
