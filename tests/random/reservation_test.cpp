#include "generators.hpp"

namespace fusile_test {
namespace {

namespace random = fu::random;

constexpr int count = 1001;

template <class F>
auto at_each_index(const F& f) {
  return fu::map<std::int64_t>(f, fu::arange(count));
}

TEST(Reservation, GivesWhatArraysOfOneWordAnElementGive) {
  philox generator = philox_at(3, 8, 9);
  const philox start = generator;
  const auto r = generator.reserve(count);
  EXPECT_EQ(r.size(), count);
  EXPECT_EQ(generator.position(), 3U + count);

  const auto [bits, unit, ranged, normal, truncated, exponential, coin] =
      at_each_index([r](auto i) {
        return fu::make_tuple(r.bits(i), r.uniform<float>(i), r.uniform<float>(i, -1, 3),
                              r.normal<float>(i, 1, 2), r.truncated_normal<float>(i, 0, 1, -1, 5),
                              r.exponential<float>(i, 4), r.bernoulli(i, 0.25));
      });
  std::vector<philox> twins(7, start);
  EXPECT_TRUE(matches(bits, download(random::bits(twins[0], {count}))));
  EXPECT_TRUE(matches(unit, download(random::uniform(twins[1], {count}))));
  EXPECT_TRUE(matches(ranged, download(random::uniform(twins[2], {count}, -1, 3))));
  EXPECT_TRUE(matches(normal, download(random::normal(twins[3], {count}, 1, 2))));
  EXPECT_TRUE(matches(truncated, download(random::truncated_normal(twins[4], {count}, -1, 5))));
  EXPECT_TRUE(matches(exponential, download(random::exponential(twins[5], {count}, 4))));
  EXPECT_TRUE(matches(coin, download(random::bernoulli(twins[6], {count}, 0.25))));
}

TEST(Reservation, WiderDrawsTakeTheirLowerWordsFromDistantStreams) {
  philox generator(5, 6);
  const auto r = generator.reserve(count);
  const auto [bits, wide] = at_each_index([r](auto i) {
    return fu::make_tuple(r.bits<std::uint64_t>(i), r.integers(i, 0, 1LL << 40));
  });
  philox own(5, 6);
  philox distant(5, 6 ^ 1ULL << 62U);
  const host_array expected =
      combined(download(random::bits(own, {count})), download(random::bits(distant, {count})),
               fu::u64, [](real high, real low) { return high * 0x1p32L + low; });
  EXPECT_TRUE(matches(bits, expected));
  EXPECT_TRUE(matches(
      wide, transformed(expected, fu::i64, [](real x) { return std::floor(x * 0x1p-24L); })));
}

TEST(Reservation, DoublesRefineTheFloatsOfTheSameIndex) {
  const auto r = philox(5).reserve(count);
  const auto [narrow, wide] = at_each_index(
      [r](auto i) { return fu::make_tuple(r.normal<float>(i), r.normal<double>(i)); });
  EXPECT_TRUE(holds(wide, download(narrow).values, {.absolute = 1e-5}));
  EXPECT_FALSE(holds(wide, download(narrow).values));
}

TEST(Reservation, DrawsInALoopAndCompilesOnce) {
  philox generator(11);
  for (int turn = 0; turn < 2; ++turn) {
    philox twin = generator;
    const host_array expected = download(sum(random::bits(twin, {count, 7}).astype(fu::u64), {1}));
    const auto r = generator.reserve(count * 7);
    fu::reset_counters();
    const fu::array totals = at_each_index([r](auto path) {
      return fu::for_loop(0, 7, std::uint64_t{0},
                          [&](auto step, auto total) { return total + r.bits(path * 7 + step); });
    });
    EXPECT_TRUE(matches(totals, expected));
  }
  EXPECT_EQ(fu::counters().kernels_compiled, 0U);
}

TEST(Reservation, ThrowsAnIndexOutOfRangeAtTheRead) {
  philox generator;
  const auto r = generator.reserve(count);
  const auto other = generator.reserve(5);
  const auto read = [](const auto& f) { return sum(at_each_index(f)).template item<double>(); };
  for (const int shift : {1, -1}) {
    EXPECT_ERROR(read([=](auto i) { return r.uniform(i + shift); }), "reservation",
                 shift > 0 ? "index 1001 " : "index -1 ", "1001 draws");
  }
  EXPECT_ERROR(read([=](auto i) { return r.uniform(i) + other.uniform(i % 6); }), "index 5",
               "5 draws");
  EXPECT_ERROR(read([=](auto i) { return philox().reserve(0).uniform(0 * i); }), "0 draws");
  EXPECT_GT(
      read([=](auto i) { return fu::where(i > 0 && other.bernoulli(i % 5), r.uniform(i), 1.F); }),
      0);
  EXPECT_GT(read([=](auto i) { return fu::where(i > 0, r.uniform(i - 1), 0.F); }), 0);
}

TEST(Reservation, ChecksIndicesInLoops) {
  const auto totals = [](int size) {
    const auto r = philox().reserve(size);
    return at_each_index([=](auto path) {
      return fu::for_loop(0, 2, 0.F, [&](auto day, auto so_far) {
        return fu::for_loop(0, 3, so_far, [&](auto step, auto total) {
          return total + fu::where(step > 0, r.uniform(path * 4 + day * 2 + step - 1), 0.F);
        });
      });
    });
  };
  EXPECT_GT(sum(totals(4 * count)).item<float>(), 0);
  EXPECT_ERROR(totals(4 * count - 1).to_vector<float>(), "index 4003");

  // Only the test that ends the loop makes the last draw.
  const auto first_hit = [](int size) {
    const auto r = philox().reserve(size);
    const auto misses = [=](auto n) { return r.uniform(n) < 0.99F; };
    const auto search = [=](auto start) {
      return fu::while_loop(start, misses, [](auto n) { return n + 1; });
    };
    return fu::map<std::int64_t>(search, fu::arange(1)).item<int>();
  };
  const int found = first_hit(100'000);
  EXPECT_EQ(first_hit(found + 1), found);
  EXPECT_ERROR(first_hit(found), "out of range");
}

TEST(Reservation, IsCheckedInASortAndRefusedInAnOperator) {
  const auto r = philox().reserve(3);
  const auto by_draw = [=](auto a, auto b) { return r.bits(a) < r.bits(b); };
  fu::device_vector<int> v{0, 1, 2, 3};
  EXPECT_ERROR(fu::reduce(v.begin(), v.end(), 0,
                          [=](auto a, auto b) { return fu::where(by_draw(a, b), a, b); }),
               "reservation", "cannot draw");
  const auto sorted = [&] {
    fu::sort(v.begin(), v.end(), by_draw);
    return v.array().to_vector<int>();
  };
  EXPECT_ERROR(sorted(), "index 3", "3 draws");
}

TEST(Reservation, RefusesBadUse) {
  philox generator;
  EXPECT_ERROR(generator.reserve(-1), "reserve", "-1");
  EXPECT_EQ(generator, philox());
  const auto r = generator.reserve(count);
  EXPECT_ERROR(r.uniform<float>(0), "outside a traced function");
  EXPECT_ERROR(at_each_index([r](auto i) { return r.normal<float>(i, 0, -1); }), "normal", "-1");
}

}  // namespace
}  // namespace fusile_test
