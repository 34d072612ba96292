// Thrust's containers and pointers, and fusile::on_host.

#include <gmock/gmock.h>

#include <algorithm>
#include <list>
#include <numeric>
#include <thread>

#include <thrust/device_vector.h>

namespace {

namespace fu = fusile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using ints = thrust::device_vector<int>;

TEST(ThrustVectors, ConvertBetweenSidesAndTypes) {
  thrust::host_vector<int> host(3, 7);
  ints device = host;
  device[1] = 8;
  const thrust::device_vector<float> floats = device;
  host = floats;
  EXPECT_THAT(host, ElementsAre(7, 8, 7));
  EXPECT_TRUE(host == device && device == host);

  const std::list<short> list = {1, 2};
  thrust::copy(list.begin(), list.end(), device.begin());
  EXPECT_TRUE(host != device);
  thrust::copy(device.begin(), device.end(), host.data());
  EXPECT_THAT(host, ElementsAre(1, 2, 7));
  device = std::vector<int>{4};
  ints other(2, 5);
  thrust::swap(device, other);
  thrust::swap(device[0], other[0]);
  EXPECT_THAT(device.to_vector(), ElementsAre(4, 5));
}

struct particle {
  bool operator<(const particle& other) const { return mass < other.mass; }
  int id;
  float mass;
};

TEST(ThrustVectors, HoldStructsOnTheHost) {
  const thrust::host_vector<particle> host = {{0, 3}, {1, 1}, {2, 2}};
  fu::reset_counters();
  thrust::device_vector<particle> particles = host;
  EXPECT_EQ(fu::counters().host_fallbacks, 0U);
  thrust::sort(particles.begin(), particles.end());
  ints ids(3);
  thrust::transform(particles.begin(), particles.end(), ids.begin(),
                    [](const particle& p) { return p.id; });
  EXPECT_THAT(ids.to_vector(), ElementsAre(1, 2, 0));
  EXPECT_EQ(thrust::host_vector<particle>(particles)[2].mass, 3);
  EXPECT_EQ(thrust::raw_pointer_cast(particles.data())->id, 1);
  EXPECT_EQ(fu::counters().host_fallbacks, 2U);

  const thrust::device_ptr<particle> first = particles.data();
  thrust::copy_n(thrust::make_constant_iterator(particle{9, 0}), 2, first + 1);
  EXPECT_EQ(first.get()[2].id, 9);
}

TEST(ThrustVectors, RawPointersFollowTheirVectorsInsideAlgorithms) {
  ints table = {1, 2, 3, 4};
  ints out(2);
  const int* in = thrust::raw_pointer_cast(table.data());
  int* sums = thrust::raw_pointer_cast(&out[0]);
  const auto add_pair = [=](int i) {
    sums[i] += thrust::reduce(thrust::seq, in + 2 * i, in + 2 * i + 2);
  };
  const auto rows = thrust::make_counting_iterator(0);
  thrust::for_each_n(rows, 2, add_pair);
  EXPECT_THAT(out.to_vector(), ElementsAre(3, 7));

  thrust::fill(table.begin(), table.end(), 10);
  out[0] = 0;
  thrust::for_each_n(rows, 2, add_pair);
  thrust::sort(thrust::device, sums, sums + 2, thrust::greater<int>());
  EXPECT_THAT(out.to_vector(), ElementsAre(27, 20));
}

TEST(ThrustVectors, DevicePointersAreIterators) {
  const thrust::device_ptr<int> first = thrust::device_malloc<int>(4);
  fu::reset_counters();
  thrust::sequence(first, first + 4);
  first[0] = 9;
  EXPECT_EQ(thrust::reduce(first, first + 4), 15);
  EXPECT_EQ(fu::counters().host_fallbacks, 0U);

  ints picks = {3, 0};
  thrust::transform(picks.data(), picks.data() + 2, picks.begin(),
                    [&](int i) -> int { return first[i]; });
  EXPECT_THAT(picks.to_vector(), ElementsAre(3, 9));
  thrust::device_free(first);
}

TEST(ThrustVectors, DevicePointersGoToAddressesAndBack) {
  ints v = {3, 1, 2};
  const thrust::device_ptr<int> first = v.data();
  const auto least = thrust::min_element(first, first + 3);
  EXPECT_EQ(least.get(), thrust::raw_pointer_cast(&v[1]));
  EXPECT_TRUE(thrust::device_pointer_cast(least.get()) == least);
  EXPECT_TRUE(first && first != nullptr && first != ints(3).data());
  EXPECT_EQ(thrust::device_ptr<int>().get(), nullptr);
  int elsewhere = 0;
  EXPECT_THAT([&] { thrust::device_pointer_cast(&elsewhere); },
              ThrowsMessage<fu::error>(HasSubstr("this address is in no vector")));
}

TEST(ThrustVectors, AddressesTakenInsideAFunctorAreWrittenBack) {
  ints in = {1, 2, 3};
  ints out(3);
  thrust::for_each_n(thrust::make_counting_iterator(0), 3,
                     [&](int i) { out.data().get()[i] = thrust::raw_reference_cast(in[2 - i])++; });
  EXPECT_THAT(out.to_vector(), ElementsAre(3, 2, 1));
  EXPECT_THAT(in.to_vector(), ElementsAre(2, 3, 4));
}

TEST(ThrustVectors, AllWaysToAnElementSeeOneValue) {
  ints v(6);
  const thrust::device_ptr<int> pointer = v.data();
  const auto counting = thrust::make_counting_iterator(0);
  thrust::transform(counting + 1, counting + 6, v.begin() + 1, [=](int i) {
    pointer[0] = i;
    return pointer[i - 1] + 1;
  });
  EXPECT_THAT(v.to_vector(), ElementsAre(5, 2, 3, 4, 5, 6));

  int* raw = pointer.get();
  thrust::for_each_n(counting, 3, [=](int i) {
    raw[2 * i] = 10 * i;
    pointer[2 * i + 1] = pointer[2 * i] + 1;
    raw[2 * i] += raw[2 * i + 1];
  });
  EXPECT_THAT(v.to_vector(), ElementsAre(1, 1, 21, 11, 41, 21));
}

TEST(ThrustVectors, RawPointersWorkOnAnyThreadAndOutsideAlgorithms) {
  ints v = {1, 2, 3};
  v.reserve(5);
  int* raw = thrust::raw_pointer_cast(v.data());
  thrust::fill(v.begin(), v.end(), 7);
  ints out = {0, 2};
  std::jthread([&] {
    thrust::transform(out.begin(), out.end(), out.begin(), [=](int i) { return raw[i]; });
    EXPECT_TRUE(thrust::device_pointer_cast(raw + 1) == v.data() + 1);
  }).join();
  EXPECT_THAT(out.to_vector(), ElementsAre(7, 7));

  raw[0] = 1;
  EXPECT_EQ(thrust::reduce(v.begin(), v.end()), 15);
  v.insert(v.begin() + 1, 4);
  v.push_back(5);
  EXPECT_THAT(std::vector(raw, raw + 5), ElementsAre(1, 4, 7, 7, 5));
  raw[2] = 0;
  v.push_back(6);
  EXPECT_THAT(v.to_vector(), ElementsAre(1, 4, 0, 7, 5, 6));
}

TEST(ThrustVectors, RawPointersReachTuplesAndConstVectors) {
  using row = thrust::tuple<char, double, short>;
  thrust::device_vector<row> rows(2, row('a', 0.5, 3));
  row* raw = thrust::raw_pointer_cast(rows.data());
  thrust::get<2>(raw[1]) = 4;
  thrust::reverse(rows.begin(), rows.end());
  EXPECT_THAT(std::vector(raw, raw + 2), ElementsAre(row('a', 0.5, 4), row('a', 0.5, 3)));

  const ints fixed = {1, 2, 3};
  EXPECT_EQ(thrust::raw_pointer_cast(&fixed[1])[1], fixed[2]);
  EXPECT_EQ(*thrust::raw_pointer_cast(&fixed.front()), 1);
}

TEST(ThrustVectors, UntypedMemoryTakesAType) {
  const thrust::device_ptr<void> memory = thrust::device_malloc(3 * sizeof(int));
  const thrust::device_ptr<int> first = thrust::device_new<int>(memory, 2, 3);
  first[1] = 5;
  EXPECT_EQ(thrust::reduce(first, first + 3), 9);
  EXPECT_TRUE(thrust::device_ptr<void>(first) == memory);
  EXPECT_EQ(static_cast<int*>(thrust::raw_pointer_cast(memory))[1], 5);
  thrust::device_free(memory);
  EXPECT_THAT([&] { thrust::device_free(memory); }, ThrowsMessage<fu::error>(HasSubstr("address")));
}

TEST(OnHost, RunsAnyCallableAndCountsTheCall) {
  fu::device_vector<int> keys = {12, 30, 21, 40};
  fu::device_vector<std::pair<int, float>> values = {{0, 0.5}, {1, 1.5}, {2, 2.5}, {3, 3.5}};
  const auto by_last_digit = [](int a, int b) {
    return std::to_string(a)[1] < std::to_string(b)[1];
  };
  fu::reset_counters();
  fu::sort_by_key(keys.begin(), keys.end(), values.begin(), fu::on_host(by_last_digit));
  EXPECT_THAT(keys.to_vector(), ElementsAre(30, 40, 21, 12));
  EXPECT_EQ(values.to_vector()[1], std::pair(3, 3.5F));

  const auto both = fu::make_zip_iterator(keys.rbegin(), fu::make_counting_iterator(0));
  const auto halves = fu::make_transform_iterator(keys.begin(), [](auto x) { return x / 2; });
  const auto is_small = fu::on_host([](std::tuple<int, int> t) { return get<1>(t) < 2; });
  fu::device_vector<int> out(4);
  const auto end = fu::copy_if(halves, halves + 4, both, out.begin() + 1, is_small);
  EXPECT_EQ(end, out.begin() + 3);
  EXPECT_THAT(out.to_vector(), ElementsAre(0, 15, 20, 0));
  EXPECT_EQ(fu::reduce(keys.begin(), keys.end(), 0, fu::on_host(std::gcd<int, int>)), 1);
  EXPECT_EQ(fu::counters().host_fallbacks, 3U);

  int next = 0;
  const auto numbered = fu::make_transform_iterator(
      keys.begin(), fu::on_host([&next](int key) { return key + next++; }));
  EXPECT_EQ(fu::reduce(numbered, numbered + 4), 109);
  EXPECT_EQ(fu::counters().host_fallbacks, 4U);
}

TEST(OnHost, ChangesOnlyWhatItWritesInALongVector) {
  fu::device_vector<int> v(100'000);
  fu::sequence(v.begin(), v.end());
  std::vector<int> expected = v.to_vector();
  const auto negate = [](int& x) { x = -x; };
  fu::for_each(v.rbegin() + 5, v.rbegin() + 60'000, fu::on_host(negate));
  std::for_each(expected.rbegin() + 5, expected.rbegin() + 60'000, negate);
  EXPECT_EQ(v.to_vector(), expected);
}

TEST(OnHost, AFailedCallChangesNothing) {
  fu::device_vector<int> in = {1, 2, 3};
  fu::device_vector<int> out(2);
  const auto same = fu::on_host([](int x) { return x; });
  EXPECT_THAT([&] { fu::transform(in.begin(), in.end(), out.begin(), same); },
              ThrowsMessage<fu::error>(HasSubstr("transform: element 2 is outside a vector of 2")));
  const auto gives_up = fu::on_host([](int& x) {
    if (++x == 4) throw std::range_error("four");
  });
  EXPECT_THROW(fu::for_each(in.begin(), in.end(), gives_up), std::range_error);
  EXPECT_THAT(in.to_vector(), ElementsAre(1, 2, 3));
  EXPECT_THAT(out.to_vector(), ElementsAre(0, 0));
}

}  // namespace
