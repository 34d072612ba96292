#include <fusile/fusile.hpp>

#include "checks.hpp"

namespace fusile_test {
namespace {

using fu::range;

fu::array samples(const fu::shape& lengths, fu::dtype type = fu::f32) {
  fu::random::philox generator(lengths.elements());
  return stored(fu::random::normal(generator, lengths).astype(type));
}

TEST(Unrolling, FindsNearestCentresInOneKernelWithNoDistancesStored) {
  constexpr int points = 700;
  constexpr int centres = 50;
  for (const int dimensions : {3, 16}) {
    const host_array x = noise(fu::f32, {points, 1, dimensions}, -9, 9);
    const host_array c = noise(fu::f32, {centres, dimensions}, -8, 8);
    const fu::array on_device = upload(x);
    const fu::array labels = argmin(sum(square(on_device - upload(c)), {2}), {1});
    const cost spent = cost_of([&] { fu::eval(labels); });
    EXPECT_EQ(spent.launches, 1U);
    EXPECT_LT(spent.extra_bytes, points * centres);

    EXPECT_TRUE(matches(labels, tabulate(fu::i64, {points}, [&](const coordinates& at) {
                          std::vector<real> distances(centres);
                          for (int j = 0; j < centres; ++j) {
                            for (int k = 0; k < dimensions; ++k) {
                              const real apart = x.at({at[0], 0, k}) - c.at({j, k});
                              distances[j] += apart * apart;
                            }
                          }
                          return std::ranges::min_element(distances) - distances.begin();
                        })));
  }
}

TEST(Unrolling, TurnsPixelsOfAnyTypeAndOffsetGrey) {
  for (const fu::dtype type : {fu::u8, fu::i16, fu::f32, fu::i64}) {
    for (const int skipped : {0, 1}) {
      const host_array image = noise(type, {2501, 3}, 0, 100);
      const fu::array weights = fu::asarray({1, 10, 100}).astype(fu::f32);
      fu::eval(weights);
      const fu::array pixels = upload(image).slice({range(skipped, {})});
      const fu::array grey = sum(pixels.astype(fu::f32) * weights, {1}) + 1;
      EXPECT_EQ(cost_of([&] { fu::eval(grey); }).launches, 1U);
      EXPECT_TRUE(matches(grey, tabulate(fu::f32, {2501 - skipped},
                                         [&](const coordinates& at) {
                                           const auto channel = [&](int k) {
                                             return image.at({at[0] + skipped, k});
                                           };
                                           return channel(0) + 10 * channel(1) + 100 * channel(2) +
                                                  1;
                                         })))
          << type;
    }
  }
}

TEST(Unrolling, GivesTheBitsOfAFold) {
  // A function that is too long to unroll, and changes nothing.
  const auto slowly = [](const fu::array& x) {
    return fu::map<float>(
        [](auto number) {
          auto total = number;
          for (int i = 0; i < 9; ++i) total = fu::pow(total, number);
          return fu::where(total == 12345.F, 0.F, number);
        },
        x);
  };
  const std::vector<std::pair<fu::shape, fu::axes>> cases{
      {{2100, 7}, {1}}, {{32, 2100}, {0}}, {{50, 3, 50, 4}, {1, 3}}};
  for (const auto& [lengths, along] : cases) {
    const fu::array x = samples(lengths);
    EXPECT_THAT(fu::explain(sum(x, along)), testing::Not(testing::HasSubstr("reduce")));
    EXPECT_THAT(fu::explain(sum(slowly(x), along)), testing::HasSubstr("reduce"));
    EXPECT_EQ(sum(x, along).to_vector<float>(), sum(slowly(x), along).to_vector<float>())
        << lengths;
    EXPECT_EQ(var(x, along).to_vector<float>(), var(slowly(x), along).to_vector<float>())
        << lengths;
  }
}

TEST(Unrolling, TakesTwoPassesForALargeSoftmaxOfShortRows) {
  const fu::array x = samples({60'000, 10});
  const auto softmax = [&](auto between) {
    const fu::array powers = exp(x - between(max(x, {1}, fu::keepdims)));
    return powers / between(sum(powers, {1}, fu::keepdims));
  };
  const fu::array fused = softmax(std::identity());
  EXPECT_EQ(cost_of([&] { fu::eval(fused); }).launches, 2U);
  EXPECT_TRUE(fused.to_vector<float>() == softmax(stored).to_vector<float>());
}

TEST(Unrolling, MultipliesSmallMatricesInOneKernel) {
  for (const int side : {3, 16}) {
    const host_array a = noise(fu::f32, {300, side, side}, -5, 5);
    const host_array b = noise(fu::f32, {300, side, side}, -4, 6);
    const fu::array product = matmul(upload(a), upload(b)) + 1;
    EXPECT_EQ(cost_of([&] { fu::eval(product); }).launches, 1U);
    EXPECT_TRUE(matches(product, tabulate(fu::f32, a.lengths, [&](const coordinates& at) {
                          real total = 1;
                          for (int k = 0; k < side; ++k)
                            total += a.at({at[0], at[1], k}) * b.at({at[0], k, at[2]});
                          return total;
                        })));
  }
}

TEST(Neighbours, AStencilIsRightWhereverItsWindowLies) {
  const host_array x = noise(fu::i32, {140, 160}, 0, 1000);
  const fu::array on_device = upload(x);
  // The last has the first one's schedule but for the distances between its slices.
  for (const auto& [corner, step] : {std::pair(0, 1), std::pair(3, 1), std::pair(0, 2)}) {
    fu::array total = fu::zeros({128, 144}, fu::i32);
    for (int i = 0; i < 3; ++i) {
      for (int j = 2; j >= 0; --j) {
        const int left = corner + j * step;
        total += (3 * i + j) *
                 on_device.slice({range(corner + i, corner + i + 128), range(left, left + 144)});
      }
    }
    const auto expected = [&, corner = corner, step = step](const coordinates& at) {
      real sum = 0;
      for (int k = 0; k < 9; ++k)
        sum += k * x.at({at[0] + corner + k / 3, at[1] + corner + k % 3 * step});
      return sum;
    };
    EXPECT_TRUE(matches(total, tabulate(fu::i32, {128, 144}, expected))) << corner << ' ' << step;
  }
}

}  // namespace
}  // namespace fusile_test
