#include <algorithm>
#include <random>

#include "checks.hpp"
#include "mirrored.hpp"

namespace fusile_test {
namespace {

TEST(Views, CopyAndLaunchNothing) {
  const fu::array x = upload(counting(fu::i32, {4, 1, 6}));
  const cost spent = cost_of([&] {
    fu::eval(x.reshape({2, 12}), transpose(x), permute_dims(x, {1, 2, 0}), flip(x), squeeze(x),
             broadcast_to(x, {9, 4, 1000, 6}), x.slice({every(2), 0}), expand_dims(x, 2));
  });
  EXPECT_EQ(spent.launches, 0);
  EXPECT_EQ(spent.extra_bytes, 0);
}

TEST(Views, Shapes) {
  const fu::array x = fu::zeros({2, 1, 3, 1});
  EXPECT_EQ(reshape(x, {-1, 2}).shape(), fu::shape({3, 2}));
  EXPECT_EQ(transpose(x).shape(), fu::shape({1, 3, 1, 2}));
  EXPECT_EQ(permute_dims(x, {-2, 0, 1, 3}).shape(), fu::shape({3, 2, 1, 1}));
  EXPECT_EQ(squeeze(x).shape(), fu::shape({2, 3}));
  EXPECT_EQ(squeeze(x, -1).shape(), fu::shape({2, 1, 3}));
  EXPECT_EQ(squeeze(x, {1}).shape(), fu::shape({2, 3, 1}));
  EXPECT_EQ(expand_dims(x).shape(), fu::shape({1, 2, 1, 3, 1}));
  EXPECT_EQ(expand_dims(squeeze(x), -1).shape(), fu::shape({2, 3, 1}));
  EXPECT_EQ(expand_dims(squeeze(x), 2).shape(), fu::shape({2, 3, 1}));
  EXPECT_EQ(slice(x, {1, 0}).shape(), fu::shape({3, 1}));
  EXPECT_EQ(broadcast_to(x, {2, 0, 3, 5}).shape(), fu::shape({2, 0, 3, 5}));
  EXPECT_EQ(fu::zeros({0, 3}).reshape({3, 5, 0}).shape(), fu::shape({3, 5, 0}));
}

TEST(Views, Contiguity) {
  const fu::array x = upload(counting(fu::i32, {4, 6}));
  EXPECT_TRUE(x.slice({fu::range(1, 3)}).is_contiguous());
  EXPECT_TRUE(transpose(transpose(x)).is_contiguous());
  EXPECT_TRUE(expand_dims(x, 1).is_contiguous());
  EXPECT_TRUE((transpose(x) + 1).is_contiguous());
  EXPECT_FALSE(transpose(x).is_contiguous());
  EXPECT_FALSE(flip(x).is_contiguous());
  EXPECT_FALSE(x.slice({fu::range(), fu::range(0, 5)}).is_contiguous());
  EXPECT_FALSE(broadcast_to(x, {2, 4, 6}).is_contiguous());

  const fu::array copy = ascontiguousarray(transpose(x));
  EXPECT_TRUE(copy.is_contiguous());
  EXPECT_TRUE(matches(copy, mirrored(counting(fu::i32, {4, 6})).transpose().host));
}

TEST(Views, BracesAloneMakeARange) {
  fu::array x = fu::arange(6, fu::i32).reshape({3, 2});
  EXPECT_TRUE(holds(x.slice({{}, 0}), {0, 2, 4}));
  EXPECT_TRUE(holds(x.slice({{1, 2}}), {2, 3}));
  EXPECT_TRUE(holds(x.slice({{{}, {}, -2}, {1, {}}}), {5, 1}));
  EXPECT_EQ(x.slice({2, 1}).item<int>(), 5);
  x.set({{}, 1}, 9);
  x.set({{0, 1}}, 7);
  EXPECT_TRUE(holds(x, {7, 7, 2, 9, 4, 9}));
}

TEST(Views, SlicesFollowPython) {
  const mirrored x(counting(fu::i32, {7}));
  EXPECT_TRUE(holds(x.device.slice({fu::range(-2, {}, -2)}), {5, 3, 1}));
  EXPECT_TRUE(holds(x.device.slice({fu::range(1, 100, 3)}), {1, 4}));
  EXPECT_TRUE(holds(x.device.slice({every(std::numeric_limits<std::int64_t>::max())}), {0}));
  EXPECT_TRUE(holds(x.device.slice({every(std::numeric_limits<std::int64_t>::min())}), {6}));

  const std::vector<std::optional<std::int64_t>> bounds{std::nullopt, -9, -7, -1, 0, 3, 7, 9};
  for (const auto start : bounds) {
    for (const auto stop : bounds) {
      for (const int step : {-8, -2, -1, 1, 3}) {
        EXPECT_TRUE(agrees(x.slice({fu::range(start, stop, step)})))
            << testing::PrintToString(std::tuple(start, stop, step));
      }
    }
  }
}

TEST(Views, EveryPermutationOfFourAxes) {
  const mirrored x(counting(fu::i32, {2, 3, 4, 5}));
  std::vector<int> order{0, 1, 2, 3};
  do {
    EXPECT_TRUE(agrees(x.permute(order))) << testing::PrintToString(order);
  } while (std::ranges::next_permutation(order).found);
}

TEST(Views, FlipTakesOneSomeOrAllAxes) {
  const mirrored x(counting(fu::i32, {2, 3, 4}));
  EXPECT_TRUE(matches(flip(x.device, -1), x.flip(2).host));
  EXPECT_TRUE(matches(flip(x.device, {0, -1}), x.flip(0).flip(2).host));
  EXPECT_TRUE(matches(flip(x.device), x.flip(0).flip(1).flip(2).host));
}

TEST(Views, ReshapesThatStridesCannotExpress) {
  const mirrored x(counting(fu::i32, {4, 6}));
  EXPECT_TRUE(agrees(x.transpose().reshape({24})));
  EXPECT_TRUE(agrees(x.transpose().reshape({4, 6}).transpose().reshape({3, 8}).flip(1)));
  EXPECT_TRUE(agrees(x.slice({every(1), fu::range(1, 6)}).reshape({5, 4}).plus(1)));
  EXPECT_TRUE(agrees(x.broadcast_to({3, 4, 6}).reshape({8, 9})));
}

TEST(Views, TheHighestRank) {
  const mirrored x(counting(fu::i32, std::vector<int>(fu::max_rank, 2)));
  EXPECT_TRUE(agrees(x.transpose().plus(1)));
}

TEST(Views, OfValuesThatAreNeverStored) {
  const mirrored counted(fu::arange(60).reshape({6, 10}), counting(fu::i64, {6, 10}));
  EXPECT_TRUE(agrees(counted.plus(1).transpose().slice({every(-3), fu::range(1, 5)})));
  EXPECT_TRUE(holds(fu::eye(3, fu::i64).reshape({9}).slice({every(2)}), {1, 0, 1, 0, 1}));
  EXPECT_TRUE(
      holds(fu::arange(1LL << 50).slice({every(-(1LL << 49))}), {0x1p50L - 1, 0x1p49L - 1}));
}

TEST(Views, EveryAlignmentOfEveryElementSize) {
  for (const fu::dtype type : {fu::u8, fu::i16, fu::f32, fu::i64}) {
    const mirrored x(noise(type, {1100}, 0, 100));
    for (const int start : {0, 1, 2, 4, 16}) {
      for (const int length : {1, 5, 1027}) {
        EXPECT_TRUE(agrees(x.slice({fu::range(start, start + length)}).plus(1))) << start;
      }
    }
    EXPECT_TRUE(agrees(x.flip(0).plus(1)));
  }
}

mirrored random_view(const mirrored& x, std::minstd_rand& words) {
  const auto below = [&](std::int64_t bound) { return static_cast<int>(words() / 7 % bound); };
  fu::shape lengths = x.host.lengths;
  const int axis = below(3);
  switch (below(6)) {
    case 0: return x.permute({axis, (axis + 2) % 3, (axis + 1) % 3});
    case 1: return x.flip(axis);
    case 2: std::swap(lengths[axis], lengths[(axis + 1) % 3]); return x.reshape(lengths);
    case 3: return x.slice({below(lengths[0])}).broadcast_to(lengths);
    case 4: return x.plus(1);
    default: break;
  }
  std::vector<fu::subscript> part(axis, fu::range());
  part.emplace_back(fu::range(below((lengths[axis] + 1) / 2), {}, 1 + below(2)));
  return x.slice(part);
}

TEST(Views, RandomChains) {
  const mirrored start(counting(fu::i32, {6, 8, 10}));
  for (int seed = 1; seed <= 40; ++seed) {
    std::minstd_rand words(seed * 7919);
    mirrored x = start;
    for (int link = 0; link < 6; ++link) x = random_view(x, words);
    EXPECT_TRUE(agrees(x)) << "seed " << seed;
  }
}

TEST(Views, LargeTransposedCopies) {
  for (const fu::shape& lengths :
       std::vector<fu::shape>{{256, 512}, {257, 131}, {31, 33}, {20001, 3}, {2, 20001}}) {
    EXPECT_TRUE(agrees(mirrored(counting(fu::f32, lengths)).transpose()));
  }
  for (const fu::dtype type : {fu::u8, fu::i16, fu::i64}) {
    EXPECT_TRUE(agrees(mirrored(noise(type, {130, 197}, 0, 255)).transpose()));
  }
}

TEST(Views, LargeTransposesOfBatchesAndParts) {
  const mirrored x(counting(fu::i32, {5, 70, 131}));
  EXPECT_TRUE(agrees(x.permute({0, 2, 1})));
  EXPECT_TRUE(agrees(x.transpose()));
  EXPECT_TRUE(agrees(x.slice({3, fu::range(1, {}), every(-1)}).transpose()));
}

TEST(Views, TransposedBesidePlainInputs) {
  const mirrored a(counting(fu::i32, {131, 200}));
  const mirrored b(noise(fu::i32, {200, 131}, -9, 9));
  const host_array turned = a.transpose().host;
  expect_all({{"difference", transpose(a.device) - b.device,
               combined(turned, b.host, fu::i32, std::minus())},
              {"mask", transpose(a.device) < b.device,
               combined(turned, b.host, fu::boolean, std::less())}});
}

TEST(Views, AStencilOverAComputedValue) {
  const fu::array squares = square(upload(counting(fu::i32, {300})));
  const fu::array curvature = squares.slice({fu::range(2, {})}) +
                              squares.slice({fu::range(0, -2)}) -
                              2 * squares.slice({fu::range(1, -1)});
  EXPECT_TRUE(holds(curvature, std::vector<real>(298, 2)));
}

}  // namespace
}  // namespace fusile_test
