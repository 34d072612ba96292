#include <thrust/complex.h>

#include <array>

#include "lifting.hpp"

namespace {

using Structs = OnDevice;
using ::testing::ElementsAre;

struct particle {
  std::array<float, 3> place{};
  char kind = 'p';
  bool is_alive = true;
  double mass = 1;

  bool operator==(const particle&) const = default;
};

struct bounds {
  float low;
  float high;

  bounds() = default;
  bounds(float only) : low(only), high(only) {}
  bounds(float least, float greatest) : low(least), high(greatest) {}
};

std::vector<particle> some_particles() {
  std::vector<particle> all;
  for (const unsigned word : sample_words()) {
    all.push_back({{static_cast<float>(word % 101), 1, 2},
                   static_cast<char>(word % 5),
                   word % 3 != 0,
                   1.0 * word});
  }
  return all;
}

TEST_F(Structs, AreElements) {
  fusile::device_vector<particle> swarm(1);
  swarm.resize(2);
  swarm.push_back({.mass = 3});
  EXPECT_THAT(swarm.to_vector(), ElementsAre(particle(), particle(), particle{.mass = 3}));
  EXPECT_EQ(fusile::count(swarm.begin(), swarm.end(), particle()), 2);
  EXPECT_TRUE(swarm == fusile::device_vector<particle>(swarm.to_vector()));
}

TEST_F(Structs, AreChangedSortedAndFilteredAsOnTheHost) {
  const auto run = [](auto swarm) {
    thrust::for_each(swarm.begin(), swarm.end(), [](particle& p) {
      p.place[p.kind % 3] += 1;
      p.is_alive = p.is_alive || p.kind == 2;
    });
    thrust::stable_sort(swarm.begin(), swarm.end(), [](const particle& a, const particle& b) {
      return a.place[0] < b.place[0];
    });
    swarm.erase(
        thrust::remove_if(swarm.begin(), swarm.end(), [](particle p) { return !p.is_alive; }),
        swarm.end());
    return thrust::host_vector<particle>(swarm);
  };
  EXPECT_EQ(run(thrust::device_vector<particle>(some_particles())),
            run(thrust::host_vector<particle>(some_particles())));
}

TEST_F(Structs, AreTotals) {
  const thrust::device_vector<float> x{3, -1, 8, 2};
  const auto both = [](bounds a, bounds b) {
    return bounds(std::min(a.low, b.low), std::max(a.high, b.high));
  };
  const bounds all = thrust::reduce(x.begin(), x.end(), bounds(3), both);
  EXPECT_EQ(std::pair(all.low, all.high), std::pair(-1.0F, 8.0F));
  thrust::device_vector<bounds> running(x.begin(), x.end());
  thrust::inclusive_scan(running.begin(), running.end(), running.begin(), both);
  EXPECT_EQ(thrust::transform_reduce(
                running.begin(), running.end(), [](bounds b) { return b.high - b.low; }, 0.0F,
                thrust::plus<float>()),
            22);

  struct summary {
    float sum;
    float least;
    int greatest;
    unsigned count;
  };
  const summary total = thrust::transform_reduce(
      x.begin(), x.end(), [](float v) { return summary{v, v, static_cast<int>(v), 1}; },
      summary{1, NAN, -9, 0},
      [](summary a, summary b) {
        return summary{a.sum + b.sum, fminf(a.least, b.least), std::max(a.greatest, b.greatest),
                       a.count + b.count};
      });
  EXPECT_EQ(std::tuple(total.sum, total.least, total.greatest, total.count),
            std::tuple(13.0F, -1.0F, 8, 4U));

  using complex = thrust::complex<float>;
  const thrust::device_vector<complex> z(3, complex(1, 2));
  EXPECT_EQ(thrust::inner_product(z.begin(), z.end(), z.begin(), complex()), complex(-9, 12));
}

TEST_F(Structs, IncludeCudasVectorTypes) {
  thrust::device_vector<float4> points(2, make_float4(1, 2, 3, 4));
  thrust::transform(points.begin(), points.end(), points.begin(),
                    [](float4 p) { return make_float4(p.w, p.x + p.y, 0, p.z); });
  const auto digits = thrust::make_transform_iterator(
      points.begin(), [](float4 p) { return p.x * 100 + p.y * 10 + p.w; });
  std::vector<float> found;
  thrust::copy(digits, digits + 2, std::back_inserter(found));
  EXPECT_THAT(found, ElementsAre(433, 433));
}

template <class A, class B, class C>
void expect_members_kept() {
  struct mixed {
    A a;
    B b;
    std::array<C, 3> c;
    bool operator==(const mixed&) const = default;
  };
  const auto make = [](unsigned n) { return mixed{A(n % 99), B(n % 7), {C(n % 5), 1, C(n % 3)}}; };
  const auto [made, expected] = both_results(sample_words(), make);
  EXPECT_EQ(made, expected);
  const auto [changed, expected_changes] = both_results(expected, [](mixed m) {
    if (m.b > 2) std::swap(m.c[0], m.c[2]);
    m.b = B(m.a);
    return m;
  });
  EXPECT_EQ(changed, expected_changes);
}

TEST_F(Structs, KeepMembersThatShareAWord) {
  expect_members_kept<double, int, float>();
  expect_members_kept<unsigned char, short, char>();
  expect_members_kept<float, char, short>();
  expect_members_kept<bool, std::int64_t, unsigned char>();
  expect_members_kept<float, float, double>();
}

TEST_F(Structs, AreKeys) {
  const thrust::device_vector<particle> keys{{.kind = 1}, {.kind = 1}, {.kind = 2}};
  thrust::device_vector<particle> distinct(3);
  thrust::device_vector<int> counts(3);
  thrust::reduce_by_key(keys.begin(), keys.end(), thrust::make_constant_iterator(1),
                        distinct.begin(), counts.begin());
  EXPECT_THAT(counts.to_vector(), ElementsAre(2, 1, 0));
  EXPECT_EQ(particle(distinct[1]).kind, 2);
}

TEST_F(Structs, HaveMembersBehindPointers) {
  std::vector<particle> expected = some_particles();
  thrust::device_vector<particle> swarm(expected);
  const auto step = [](particle* all, int i) {
    all[i].place[i % 3] += static_cast<float>(all[i].kind);
    all[i].kind = 'x';
    all[i].mass *= 2;
  };
  thrust::for_each_n(thrust::counting_iterator<int>(0), swarm.size(),
                     [=, all = swarm.data().get()](int i) { step(all, i); });
  for (int i = 0; i < std::ssize(expected); ++i) step(expected.data(), i);
  EXPECT_EQ(swarm.to_vector(), expected);
}

enum class suit : std::int8_t { joker = -1, clubs, hearts };
enum state : std::uint8_t { dead, alive };

TEST_F(Structs, IncludeEnums) {
  thrust::device_vector<suit> cards{suit::hearts, suit::joker, suit::clubs, suit::hearts};
  thrust::sort(cards.begin(), cards.end());
  EXPECT_THAT(cards.to_vector(), ElementsAre(suit::joker, suit::clubs, suit::hearts, suit::hearts));
  thrust::device_vector<state> cells(4, dead);
  thrust::transform(cards.begin(), cards.end(), cells.begin(),
                    [](suit card) { return card == suit::hearts ? alive : dead; });
  EXPECT_EQ(thrust::count(cells.begin(), cells.end(), alive), 2);
  thrust::device_vector<int> numbers(4, alive);
  thrust::replace(numbers.begin(), numbers.begin() + 1, alive, dead);
  EXPECT_EQ(thrust::count(numbers.begin(), numbers.end(), alive), 3);
  thrust::transform(numbers.begin(), numbers.end(), numbers.begin(),
                    [](int n) { return n == 0 ? alive : dead; });
  EXPECT_THAT(numbers.to_vector(), ElementsAre(1, 0, 0, 0));
}

}  // namespace
