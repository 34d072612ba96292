#include "sharded.hpp"

// What calls send, launch and hold.
namespace fusile_test {
namespace {

using fu::range;

std::uint64_t bytes_sent_by(const std::function<void()>& work) {
  const std::uint64_t before = mpi::bytes_sent();
  work();
  return mpi::bytes_sent() - before;
}

TEST(Traffic, AnExpressionIsOneKernelAndSendsNothing) {
  fu::random::philox generator;
  const mpi::array x = mpi::uniform(generator, {1000, 8});
  eval(x);
  EXPECT_EQ(bytes_sent_by(
                [&] { EXPECT_EQ(cost_of([&] { eval(sum(sqrt(x * x + 1), {1})); }).launches, 1U); }),
            0U);
}

TEST(Traffic, AStencilSendsOnlyItsEdges) {
  mpi::array u = mpi::arange(6400, fu::f32).reshape({100, 64});
  const auto step = [&] {
    u.set({range(1, -1)}, (u.slice({range(2, {})}) + u.slice({range({}, -2)})) / 2);
    eval(u);
  };
  EXPECT_LE(bytes_sent_by(step), sizeof(float) * 64 * 2);
  EXPECT_TRUE(agrees(u, fu::arange(6400, fu::f32).reshape({100, 64})));
}

TEST(Traffic, NoRankHoldsMuchMoreThanItsShareOfASort) {
  constexpr std::int64_t share = 1 << 18;
  fu::random::philox generator;
  const mpi::array keys = mpi::integers(generator, {share * ranks()}, 0, 2, fu::i32);
  eval(keys);
  fu::reset_counters();
  const std::uint64_t before = fu::counters().bytes_in_use;
  EXPECT_LE(bytes_sent_by([&] { eval(sort(keys)); }), sizeof(int) * share);
  EXPECT_LE(fu::counters().peak_bytes - before, 5 * sizeof(int) * share);
}

TEST(Traffic, ALargeExchangeGoesInRounds) {
  const std::int64_t size = ranks() * 9'000'001LL;
  const mpi::array flipped = flip(mpi::arange(size, fu::i32));
  EXPECT_TRUE(all(flipped + mpi::arange(size, fu::i32) == size - 1).item<bool>());
}

}  // namespace
}  // namespace fusile_test
