// Engines, distributions and shuffles. The expected values came from Thrust 3.0.1's host back end.

#include <gmock/gmock.h>

#include <sstream>

#include <thrust/device_vector.h>
#include <thrust/random.h>

namespace {

using testing::ElementsAre;

/// Also checks that the engine's state survives being written as text.
template <class Engine>
std::uint64_t ten_thousandth() {
  Engine engine;
  engine.discard(9999);
  std::stringstream state;
  state << engine;
  Engine restored(7);
  state >> restored;
  EXPECT_EQ(restored, engine);
  return restored();
}

TEST(ThrustRandom, EnginesGiveThrustsWords) {
  EXPECT_EQ(ten_thousandth<thrust::minstd_rand0>(), 1043618065U);
  EXPECT_EQ(ten_thousandth<thrust::random::minstd_rand>(), 399268537U);
  EXPECT_EQ(ten_thousandth<thrust::taus88>(), 3535848941U);
  EXPECT_EQ(ten_thousandth<thrust::ranlux24_base>(), 7937952U);
  EXPECT_EQ(ten_thousandth<thrust::ranlux48_base>(), 192113843633948U);
  EXPECT_EQ(ten_thousandth<thrust::ranlux24>(), 9901578U);
  EXPECT_EQ(ten_thousandth<thrust::ranlux48>(), 88229545517833U);
  EXPECT_EQ(thrust::ranlux48(7)(), 655764814U);
  static_assert(thrust::ranlux24::max == 16777215);
}

TEST(ThrustRandom, DistributionsGiveThrustsValues) {
  thrust::default_random_engine engine(5);
  const thrust::uniform_int_distribution<int> whole(-10, 10);
  for (const int expected : {-9, -1, -9, 0, 7, 9}) EXPECT_EQ(whole(engine), expected);
  const thrust::uniform_real_distribution<float> real(-1, 3);
  for (const float expected : {1.29951644F, 2.96016765F})
    EXPECT_FLOAT_EQ(real(engine, real.param()), expected);
  thrust::normal_distribution<double> normal(3, 2);
  for (const double expected : {1.7455559044380848, 5.9224556587299144, -0.40684766747713841}) {
    EXPECT_NEAR(normal(engine), expected, 1e-12);
  }
}

TEST(ThrustRandom, NegativeIntegersStayWithinTheirBounds) {
  thrust::default_random_engine engine;
  const thrust::uniform_int_distribution<int> negative(-3, -1);
  for (int i = 0; i < 100; ++i) EXPECT_THAT(negative(engine), testing::AnyOf(-3, -2, -1));
}

TEST(ThrustRandom, AShuffleHasOneOrderOnBothSides) {
  const thrust::counting_iterator<int> numbers(0);
  thrust::device_vector<int> device(numbers, numbers + 17);
  thrust::host_vector<int> host = device;
  thrust::default_random_engine engine(17);
  fusile::reset_counters();
  thrust::shuffle(device.begin(), device.end(), engine);
  thrust::shuffle(host.begin(), host.end(), thrust::default_random_engine(17));
  EXPECT_THAT(host, ElementsAre(13, 0, 5, 15, 14, 9, 11, 2, 3, 16, 4, 8, 1, 10, 12, 7, 6));
  EXPECT_TRUE(device == host);
  EXPECT_EQ(engine(), 700257624U);

  thrust::shuffle_copy(thrust::device, numbers, numbers + 5, device.begin(), thrust::ranlux48(3));
  device.resize(5);
  EXPECT_THAT(device.to_vector(), ElementsAre(1, 4, 2, 3, 0));
  EXPECT_EQ(fusile::counters().host_fallbacks, 0U);
}

}  // namespace
