#include <array>
#include <cmath>
#include <fstream>
#include <sstream>

#include "generators.hpp"
#include "mirrored.hpp"

namespace fusile_test {
namespace {

/// The word that `generator` would give after skipping `ahead`.
std::uint32_t word(const philox& generator, std::uint64_t ahead) {
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  const auto high = [](std::uint64_t x) { return static_cast<std::uint32_t>(x >> 32); };
  const std::uint64_t position = generator.position() + ahead;
  std::array block{low(position / 4), high(position / 4), low(generator.stream()),
                   high(generator.stream())};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t p = 0xD2511F53ULL * block[0];
    const std::uint64_t q = 0xCD9E8D57ULL * block[2];
    block = {high(q) ^ block[1] ^ (low(generator.seed()) + round * 0x9E3779B9), low(q),
             high(p) ^ block[3] ^ (high(generator.seed()) + round * 0xBB67AE85), low(p)};
  }
  return block[position % 4];
}

/// Bits for an integer type, and uniforms for a float.
mirrored draw(philox& generator, const fu::shape& lengths, fu::dtype type) {
  std::uint64_t used = 0;
  const host_array expected = tabulate(type, lengths, [&](const coordinates&) -> real {
    std::uint64_t bits = word(generator, used++);
    if (size_of(type) == 8) bits |= std::uint64_t{word(generator, used++)} << 32;
    if (type == fu::f32) return (bits >> 8) * 0x1p-24L;
    return type == fu::f64 ? (bits >> 11) * 0x1p-53L : bits;
  });
  const std::uint64_t end = generator.position() + used;
  const fu::array drawn = is_float(type) ? fu::random::uniform(generator, lengths, type)
                                         : fu::random::bits(generator, lengths, type);
  EXPECT_EQ(generator.position(), end);
  return {drawn, expected};
}

TEST(Philox, GivesTheWordsOfCurandAndTheStandard) {
  std::ifstream table(FUSILE_TEST_DATA "/philox-vectors.tsv");
  int rows = 0;
  for (std::string line; std::getline(table, line);) {
    if (!line.starts_with("philox\tstream\t")) continue;
    std::istringstream fields(line);
    std::string skipped;
    std::uint64_t seed = 0;
    std::uint64_t stream = 0;
    std::uint64_t position = 0;
    std::size_t count = 0;
    fields >> skipped >> skipped >> seed >> stream >> position >> skipped >> count >> std::hex;
    std::vector<std::uint32_t> words(count);
    for (std::uint32_t& next : words) fields >> next;
    philox generator = philox_at(position, seed, stream);
    EXPECT_TRUE(matches(fu::random::bits(generator, {count}),
                        listed(fu::u32, {words.begin(), words.end()})))
        << line;
    ++rows;
  }
  EXPECT_GE(rows, 8);
}

TEST(Philox, AnyStartingPositionAndLength) {
  for (const fu::dtype type : {fu::u32, fu::u64, fu::f32, fu::f64}) {
    // The block counter's low word carries at position 2^34.
    for (const std::uint64_t position : {0ULL, 1ULL, 2ULL, 3ULL, (1ULL << 34) - 8, ~0ULL - 5000}) {
      for (const int length : {0, 1, 6, 1029}) {
        philox generator = philox_at(position, 0x0123456789abcdef, 0xfedcba9876543210);
        EXPECT_TRUE(agrees(draw(generator, {length}, type))) << "from " << position;
      }
    }
  }
}

TEST(Philox, SuccessiveDrawsInOneKernel) {
  philox generator(7);
  const mirrored first = draw(generator, {1001}, fu::u32);
  const mirrored second = draw(generator, {1001}, fu::u32);
  const mirrored third = draw(generator, {1001}, fu::u64);
  fu::eval(first.device, second.device, third.device);
  for (const mirrored& drawn : {first, second, third}) EXPECT_TRUE(agrees(drawn));
}

TEST(Philox, ViewsOfAPendingDraw) {
  for (const fu::dtype type : {fu::u32, fu::u64}) {
    const auto fresh = [&] {
      philox generator = philox_at(5);
      return draw(generator, {30, 42}, type);
    };
    // Adding makes the view feed a kernel, so that the draw itself is never stored.
    EXPECT_TRUE(agrees(fresh().transpose().plus(0)));
    EXPECT_TRUE(agrees(fresh().reshape({1260}).flip(0).plus(0)));
    EXPECT_TRUE(agrees(fresh().slice({every(2), fu::range(1, 41)}).plus(0)));
    EXPECT_TRUE(agrees(fresh().slice({every(1), 3}).plus(0)));
    EXPECT_TRUE(agrees(fresh().slice({7}).broadcast_to({3, 42}).plus(0)));
  }
}

TEST(Philox, ReducesAsItsStoredCopyDoes) {
  for (const int position : {0, 3}) {
    for (const std::vector<int>& along : {std::vector{0}, {1}, {0, 1}}) {
      philox generator = philox_at(position);
      const mirrored drawn = draw(generator, {37, 260}, fu::u32);
      EXPECT_TRUE(matches(sum(drawn.device, along), download(sum(upload(drawn.host), along))));
    }
  }
}

TEST(Philox, UniformNeverReachesItsUpperBound) {
  const auto from_word_at = [](std::uint64_t position, double low, double high) {
    philox generator = philox_at(position);
    return fu::random::uniform(generator, {1}, low, high).item<float>();
  };
  EXPECT_EQ(from_word_at(all_ones, 0, 1), std::nextafter(1.F, 0.F));
  EXPECT_EQ(from_word_at(all_ones, 1, 2), std::nextafter(2.F, 0.F));
  EXPECT_LT(from_word_at(all_ones, -1001, -1000), -1000);
  EXPECT_EQ(from_word_at(all_zeros, -3, 5), -3);
}

TEST(Philox, UniformScalesToItsRange) {
  philox generator(3);
  philox twin = generator;
  const host_array scaled = transformed(draw(twin, {1000}, fu::f32).host, fu::f32,
                                        [](real unit) { return 8 * unit - 3; });
  EXPECT_TRUE(matches(fu::random::uniform(generator, {1000}, -3, 5), scaled));
  EXPECT_EQ(generator, twin);
}

TEST(Philox, ADrawFusesIntoItsConsumerAndNewParametersCompileNothing) {
  philox generator(1);
  const auto total = [&](double mean) {
    return sum(fu::random::normal(generator, {1 << 20}, mean, mean)).item<double>();
  };
  const cost spent = cost_of([&] { EXPECT_NEAR(total(1), 1 << 20, 5 << 10); });
  EXPECT_LE(spent.launches, 2U);
  EXPECT_LT(spent.extra_bytes, 1U << 17U);
  fu::reset_counters();
  EXPECT_NEAR(total(2), 2 << 20, 10 << 10);
  EXPECT_EQ(fu::counters().kernels_compiled, 0U);
}

}  // namespace
}  // namespace fusile_test
