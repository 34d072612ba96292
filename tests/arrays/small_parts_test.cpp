// A few elements of a large array cost, and keep, only the memory of those few.

#include "checks.hpp"

namespace fusile_test {
namespace {

constexpr int large = 1 << 20;

TEST(SmallParts, DoNotKeepALargeBufferAlive) {
  const std::uint64_t before = fu::counters().bytes_in_use;
  const auto fresh = [] { return stored(fu::arange(large, fu::i32)); };
  const fu::range some(4, 1000);
  const std::vector<fu::array> kept{
      stored(ascontiguousarray(fresh().slice({some}))),
      stored(fresh().slice({some}).copy()),
      stored(fu::copy(fresh().slice({some}))),
      stored(fresh().slice({-1})),
      stored(cumulative_sum(fresh() % 2).slice({-1})),
      stored(cumulative_sum(fresh().reshape({1024, -1}) % 2, 1).slice({fu::range(), -1}))};
  EXPECT_LT(fu::counters().bytes_in_use - before, 30'000U);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(kept[i].slice({1}).item<int>(), 5);
  EXPECT_EQ(kept[3].item<int>(), large - 1);
  EXPECT_EQ(kept[4].item<int>(), large / 2);
  EXPECT_EQ(kept[5].to_vector<int>(), std::vector(1024, 512));
}

TEST(SmallParts, OfAVectorDoNotKeepItsBufferAlive) {
  const std::uint64_t before = fu::counters().bytes_in_use;
  fu::device_vector<int> assigned;
  fu::device_vector<int> copied(1000);
  {
    const fu::device_vector<int> all(stored(fu::arange(large, fu::i32)));
    assigned.assign(all.begin() + 4, all.begin() + 1004);
    fu::copy_n(all.begin() + 4, 1000, copied.begin());
  }
  fu::eval(assigned, copied);
  EXPECT_LT(fu::counters().bytes_in_use - before, 30'000U);
  EXPECT_EQ(assigned[1], 5);
  EXPECT_EQ(copied[999], 1003);
}

TEST(SmallParts, OfALazyArrayAreComputedAlone) {
  const fu::array numbers = stored(fu::arange(large, fu::i32));
  const fu::array picks = stored(fu::asarray({1, 1025, -1}));
  fu::random::philox source(3);
  const fu::array words = fu::random::bits(source, {large});
  fu::array drawn;
  const cost spent = cost_of([&] {
    EXPECT_TRUE(holds(take(fu::arange(1LL << 40) * 2, picks), {2, 2050, (1LL << 41) - 2}));
    const fu::array turned = transpose(numbers.reshape({1024, 1024})) + 1;
    EXPECT_TRUE(holds(take(turned, picks), {1025, 1026, large}));
    EXPECT_TRUE(holds(take(take(numbers, flip(numbers)), picks), {large - 2, large - 1026, 0}));
    const auto sum_of_two = [table = (numbers + 7).view<int>()](auto i) {
      return fu::for_loop(0, 2, table[0],
                          [&](auto turn, auto sum) { return sum + table[i + turn]; });
    };
    EXPECT_TRUE(holds(fu::map<int>(sum_of_two, picks), {24, 2072, 14}));
    drawn = stored(take(words, picks));
  });
  EXPECT_LT(spent.extra_bytes, 100'000U);
  EXPECT_EQ(drawn.to_vector<std::int64_t>(), take(stored(words), picks).to_vector<std::int64_t>());
}

}  // namespace
}  // namespace fusile_test
