// What Thrust programs write without a second thought: bare names, macros and containers' members.

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include <thrust/device_vector.h>

#if THRUST_DEVICE_SYSTEM != THRUST_DEVICE_SYSTEM_CPP || THRUST_HOST_SYSTEM != THRUST_HOST_SYSTEM_CPP
#error "both systems are the one that needs no runtime"
#endif
#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_OMP || \
    THRUST_HOST_SYSTEM == THRUST_HOST_SYSTEM_TBB ||     \
    THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA || THRUST_CPP_DIALECT < 2020
#error "a test of a macro that is not defined went the wrong way"
#endif
#if CCCL_MAJOR_VERSION < 3 || CCCL_VERSION < 3000000
#error "a program would take this for a release before Thrust 3"
#endif

/// Many CUDA programs define this, so the headers must leave the name free.
inline float lerp(float a, float b, float t) { return a + t * (b - a); }

namespace {

using testing::ElementsAre;
using ints = thrust::device_vector<int>;
using floats = thrust::device_vector<float>;

// NOLINTBEGIN(performance-type-promotion-in-math-fn): the test shows that there is none.
TEST(Spellings, BareMathsFunctionsHaveEveryOverload) {
  EXPECT_EQ(abs(-0.5F), 0.5F);
  EXPECT_EQ(abs(-(1LL << 40)), 1LL << 40);
  static_assert(std::same_as<decltype(sqrt(9.F) + pow(2.F, 3.F) + fabs(1.F) + floor(1.F)), float>);
  EXPECT_TRUE(isnan(NAN) && !isinf(1.F) && isfinite(1.0) && signbit(-0.F));
  EXPECT_EQ(max(1, 2.5F) + min(NAN, 1.F) + rsqrtf(4) + lerp(0, 4, 0.25F), 5);
}
// NOLINTEND(performance-type-promotion-in-math-fn)

/// Whether the call ran on the device. One of the standard library's would launch nothing.
bool launches_kernel(const auto& call) {
  fusile::reset_counters();
  call();
  return fusile::counters().kernels_launched > 0 && fusile::counters().host_fallbacks == 0;
}

TEST(Spellings, BareAlgorithmsAreThrusts) {
  using namespace std;
  using namespace thrust;
  const floats ones(1 << 25, 1);
  EXPECT_EQ(inner_product(ones.begin(), ones.end(), ones.begin(), 0.F, plus<float>(),
                          multiplies<float>()),
            1 << 25);

  ints v = {3, 1, 2};
  const auto first = v.begin();
  const auto last = v.end();
  const auto and_evaluate = [&](auto /*end*/) { fusile::eval(v); };
  EXPECT_TRUE(launches_kernel([&] { and_evaluate(transform(first, last, first, negate<int>())); }));
  EXPECT_TRUE(
      launches_kernel([&] { and_evaluate(inclusive_scan(first, last, first, plus<int>())); }));
  EXPECT_TRUE(launches_kernel([&] { EXPECT_EQ(count(first, last, -4), 1); }));
  EXPECT_TRUE(
      launches_kernel([&] { EXPECT_EQ(lower_bound(first, last, -4, greater<int>()), first + 1); }));

  // The standard's would give the last of the greatest.
  const host_vector<int> ties = {7, 7};
  EXPECT_EQ(minmax_element(ties.begin(), ties.end()).second, ties.begin());
}

TEST(Spellings, ADeviceIteratorFindsThrustsAlgorithms) {
  ints v(3);
  sequence(v.begin(), v.end());
  fusile::eval(v);
  EXPECT_TRUE(
      launches_kernel([&] { EXPECT_EQ(reduce(v.begin(), v.end(), 0, thrust::plus<int>()), 3); }));
}

TEST(Spellings, TheStandardLibraryReordersAZip) {
  thrust::host_vector<int> keys = {3, 1, 2};
  thrust::host_vector<std::string> names = {"c", "a", "b"};
  const auto first = thrust::make_zip_iterator(keys.begin(), names.begin());
  // NOLINTBEGIN(modernize-use-ranges)
  std::sort(first, first + 3);
  EXPECT_THAT(names, ElementsAre("a", "b", "c"));
  std::reverse(first, first + 3);
  // NOLINTEND(modernize-use-ranges)
  auto [key, name] = first[2];
  key = 0;
  EXPECT_EQ(name, "a");
  EXPECT_THAT(keys, ElementsAre(3, 2, 0));
}

TEST(Spellings, EverySwapOfNamedReferencesSwapsTheirElements) {
  ints keys = {1, 2, 3};
  auto a = keys[0];
  auto b = keys[1];
  thrust::swap(a, b);
  thrust::swap(b, keys[2]);
  EXPECT_THAT(keys.to_vector(), ElementsAre(2, 3, 1));

  floats weights = {4, 5, 6};
  const auto rows = thrust::make_zip_iterator(keys.begin(), weights.begin());
  auto first = rows[0];
  auto second = rows[1];
  auto third = rows[2];
  std::swap(first, second);
  thrust::swap(second, third);
  EXPECT_THAT(keys.to_vector(), ElementsAre(3, 1, 2));
  EXPECT_THAT(weights.to_vector(), ElementsAre(5, 6, 4));
}

TEST(Spellings, VectorsTakeListsAllocatorsAndTags) {
  thrust::host_vector<int> host(1, thrust::default_init);
  host = {1, 2, 3};
  ints device(2, 7, ints().get_allocator());
  host.insert(host.begin(), device.begin(), device.end());
  EXPECT_THAT(host, ElementsAre(7, 7, 1, 2, 3));
  host.insert(host.insert(host.end(), host[0]), 2, 4);
  host.insert(host.begin(), {5, 6});
  EXPECT_THAT(host, ElementsAre(5, 6, 7, 7, 1, 2, 3, 4, 4, 7));
  device = {4, 5};
  device.resize(3, thrust::no_init);
  EXPECT_THAT(ints(device, device.get_allocator()).to_vector(), ElementsAre(4, 5, 0));
  EXPECT_EQ(ints(4, thrust::no_init).size(), 4U);
  EXPECT_TRUE(ints{1} != floats{1.5F} && ints{1} == floats{1});
}

TEST(Spellings, CountedAndWritingForms) {
  const ints v = {1, 2, 3};
  floats out(3);
  thrust::transform_n(v.begin(), 3, out.begin(), thrust::negate<int>());
  thrust::reduce_into(v.begin(), v.end(), out.begin());
  thrust::reduce_into(thrust::device, v.begin(), v.end(), out.data() + 1, 0.5F, thrust::plus<>());
  EXPECT_THAT(out.to_vector(), ElementsAre(6, 6.5, -3));
}

TEST(Spellings, FunctorsAndIteratorsKeepThrustsTypesAndTies) {
  EXPECT_EQ(thrust::square<>()(std::uint8_t{17}), 33);
  floats v = {1.5, NAN, 2.5};
  EXPECT_EQ(thrust::reduce(v.begin(), v.end(), 0.F, thrust::maximum<float>()), 2.5);
  thrust::transform(v.begin(), v.end(), thrust::make_constant_iterator(2.F), v.begin(),
                    thrust::minimum<float>());
  EXPECT_THAT(v.to_vector(), ElementsAre(1.5, 2, 2));
  const thrust::transform_iterator<thrust::negate<float>, floats::iterator, int> whole(
      v.begin(), thrust::negate<float>());
  EXPECT_EQ(thrust::reduce(whole, whole + 3, 0.F), -5);
}

TEST(Spellings, FallbacksMixTypesAsTheDeviceDoes) {
  const floats terms = {0.5, 0.25, 1.5};
  floats totals(3);
  const auto add = [](float a, float b) { return a + b; };
  thrust::inclusive_scan(terms.begin(), terms.end(), totals.begin(), 0, add);
  EXPECT_THAT(totals.to_vector(), ElementsAre(0.5, 0.75, 2.25));
  thrust::exclusive_scan(terms.begin(), terms.end(), totals.begin(), -1, add);
  EXPECT_THAT(totals.to_vector(), ElementsAre(-1, -1, -1));

  const ints keys = {-1, 1};
  const thrust::device_vector<unsigned> others = {2};
  thrust::device_vector<std::int64_t> values(3);
  thrust::merge_by_key(keys.begin(), keys.end(), others.begin(), others.end(), keys.begin(),
                       others.begin(), totals.begin(), values.begin(),
                       [](std::int64_t a, std::int64_t b) { return a < b; });
  EXPECT_THAT(values.to_vector(), ElementsAre(-1, 1, 2));
}

}  // namespace
