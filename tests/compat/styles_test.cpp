// The ways in which Thrust programs are written, and where each runs.

#include <gmock/gmock.h>

#include <cstdlib>
#include <iterator>
#include <sstream>
#include <string>

#include <thrust/device_vector.h>
#include <thrust/random.h>

namespace {

using namespace thrust::placeholders;
using testing::ElementsAre;
using ints = thrust::device_vector<int>;
using floats = thrust::device_vector<float>;

class Thrust : public testing::Test {
 protected:
  Thrust() { fusile::reset_counters(); }
  static int fallbacks() { return static_cast<int>(fusile::counters().host_fallbacks); }
};

struct saxpy : thrust::binary_function<float, float, float> {
  explicit saxpy(float factor) : a(factor) {}
  // NOLINTNEXTLINE(readability-make-member-function-const): many functors are not.
  __host__ __device__ float operator()(const float& x, const float& y) { return a * x + y; }
  const float a;
};

TEST_F(Thrust, FloatParametersRunOnTheHostAndTracedOnesDoNot) {
  const floats x = {1, 2, 3};
  floats y(3, 10);
  EXPECT_EQ(thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), saxpy(2)), y.end());
  EXPECT_EQ(fallbacks(), 1);
  thrust::transform(thrust::device, x.begin(), x.end(), y.begin(), y.begin(), 2.F * _1 + _2);
  thrust::transform(y.begin(), y.end(), y.begin(), fusile::traced([](auto v) { return v / 2; }));
  EXPECT_THAT(y.to_vector(), ElementsAre(7, 9, 11));
  EXPECT_EQ(fallbacks(), 1);
}

TEST_F(Thrust, AGenericLambdaIsNotTraced) {
  ints v = {3, -4, 5};
  int calls = 0;
  thrust::for_each(v.begin(), v.end(), [&](auto& x) {
    ++calls;
    if (x < 0) x = std::abs(x);
  });
  EXPECT_THAT(v.to_vector(), ElementsAre(3, 4, 5));
  EXPECT_EQ(calls, 3);
}

struct multiply_add {
  template <typename Tuple>
  __host__ __device__ void operator()(Tuple t) {
    thrust::get<2>(t) += thrust::max(thrust::get<0>(t), 2) * thrust::get<1>(t);
  }
};

TEST_F(Thrust, ZipsGiveReferences) {
  ints a = {1, 2, 3};
  floats b = {0.5, 1.5, 2.5};
  floats c(3, 1);
  using iterators = thrust::tuple<ints::iterator, floats::iterator, floats::iterator>;
  const thrust::zip_iterator<iterators> first(thrust::make_tuple(a.begin(), b.begin(), c.begin()));
  const auto last = thrust::make_zip_iterator(a.end(), b.end(), c.end());
  thrust::for_each(first, last, multiply_add());
  thrust::for_each(first, last, [](thrust::tuple<int&, float&, float&> t) { ++thrust::get<0>(t); });
  thrust::for_each(first, last, thrust::make_zip_function([](int x, float& y, float) { y = -x; }));
  EXPECT_EQ(fallbacks(), 3);

  using row = thrust::tuple<int, float, float>;
  thrust::sort(first, last, thrust::greater<row>());
  EXPECT_EQ(fallbacks(), 3);
  EXPECT_EQ(row(first[0]), row(4, -4, 8.5));
  const auto end =
      thrust::remove_if(first, last, [](const row& r) { return thrust::get<0>(r) == 3; });
  c.erase(thrust::get<2>(end.get_iterator_tuple()), c.end());
  EXPECT_THAT(c.to_vector(), ElementsAre(8.5, 2));
}

struct dart_hits {
  __host__ __device__ float operator()(unsigned index) {
    thrust::default_random_engine engine;
    engine.discard(2 * index);
    thrust::uniform_real_distribution<float> unit(0, 1);
    const float x = unit(engine);
    const float y = unit(engine);
    return x * x + y * y < 1 ? 4 : 0;
  }
};

TEST_F(Thrust, CountingIteratorsFeedRandomFunctors) {
  const auto first = thrust::make_counting_iterator(0);
  const float hits =
      thrust::transform_reduce(first, first + 100'000, dart_hits(), 0.F, thrust::plus<float>());
  EXPECT_NEAR(hits / 100'000, 3.14, 0.03);
  EXPECT_EQ(fallbacks(), 1);
  EXPECT_EQ(thrust::reduce(first, first + 5), 10);
  EXPECT_EQ(fallbacks(), 1);
}

struct summary {
  int count;
  float least, sum;
};

TEST_F(Thrust, ReducesToAStruct) {
  const floats v = {4, 1, 7};
  const summary all = thrust::transform_reduce(
      v.begin(), v.end(), [](float x) { return summary{1, x, x}; }, summary{0, 99, 0},
      [](const summary& a, const summary& b) {
        return summary{a.count + b.count, thrust::min(a.least, b.least), a.sum + b.sum};
      });
  EXPECT_THAT(all, testing::FieldsAre(3, 1, 12));
}

TEST_F(Thrust, HistogramAndRunLengthsStayOnTheDevice) {
  ints data = {2, 0, 2, 3, 0, 2};
  thrust::sort(data.begin(), data.end());
  ints histogram(data.back() + 1);
  const thrust::counting_iterator<int> bins(0);
  thrust::upper_bound(data.begin(), data.end(), bins, bins + histogram.size(), histogram.begin());
  thrust::adjacent_difference(histogram.begin(), histogram.end(), histogram.begin());
  EXPECT_THAT(histogram.to_vector(), ElementsAre(2, 0, 3, 1));
  EXPECT_EQ(thrust::reduce(data.begin(), data.end(), data[5], thrust::minimum<int>()), 0);

  const std::string text = "aaabccdd";
  const thrust::device_vector<char> letters(text.begin(), text.end());
  thrust::device_vector<char> runs(8);
  ints lengths(8);
  ints::iterator end;
  thrust::tie(std::ignore, end) =
      thrust::reduce_by_key(letters.begin(), letters.end(), thrust::constant_iterator<int>(1),
                            runs.begin(), lengths.begin());
  lengths.resize(thrust::distance(lengths.begin(), end));
  EXPECT_THAT(lengths.to_vector(), ElementsAre(3, 1, 2, 2));

  ints used(4);
  used.erase(
      thrust::copy_if(bins, bins + 4, histogram.begin(), used.begin(), thrust::identity<int>()),
      used.end());
  EXPECT_THAT(used.to_vector(), ElementsAre(0, 2, 3));
  EXPECT_EQ(fallbacks(), 0);
}

struct every_other {
  __host__ __device__ int operator()(int i) const { return 2 * i; }
};

TEST_F(Thrust, FancyIteratorsNestOverAnyFunctor) {
  using indices = thrust::transform_iterator<every_other, thrust::counting_iterator<int>>;
  ints v = {1, 2, 3, 4, 5, 6};
  const thrust::permutation_iterator<ints::iterator, indices> evens(
      v.begin(), indices(thrust::counting_iterator<int>(0), every_other()));
  thrust::reverse(evens, evens + 3);
  evens[1] = evens[0] + 2;
  EXPECT_THAT(v.to_vector(), ElementsAre(5, 2, 7, 4, 1, 6));
  EXPECT_THAT(ints(evens, evens + 3).to_vector(), ElementsAre(5, 7, 1));
  EXPECT_EQ(fallbacks(), 2);

  ints out(6);
  const auto backwards = thrust::make_reverse_iterator(v.end());
  thrust::copy(backwards, backwards + 3,
               thrust::make_transform_output_iterator(out.begin(), every_other()));
  EXPECT_EQ(fallbacks(), 3);
  const auto odds = thrust::make_strided_iterator(v.begin() + 1, 2);
  thrust::copy(odds, odds + 3,
               thrust::make_transform_output_iterator(out.rbegin(), thrust::negate<int>()));
  EXPECT_THAT(out.to_vector(), ElementsAre(12, 2, 8, -6, -4, -2));
  EXPECT_EQ(fallbacks(), 3);
}

TEST_F(Thrust, IteratorsDeduceTheirArgumentsAndKeepTheirTypes) {
  thrust::device_vector v{2, 0, 1};
  const thrust::transform_iterator negated(thrust::reverse_iterator(v.end()), -_1);
  const thrust::permutation_iterator picked(negated, v.begin());
  const thrust::zip_iterator zipped(picked, thrust::counting_iterator(7));
  const auto greatest = thrust::max_element(thrust::cuda::par, zipped, zipped + 3);
  EXPECT_EQ(std::distance(zipped, greatest), 2);
  EXPECT_EQ(thrust::get<0>(greatest.get_iterator_tuple()), picked + 2);
  EXPECT_EQ(*thrust::make_constant_iterator(v[0]), 2);
  EXPECT_EQ(fallbacks(), 0);
}

TEST_F(Thrust, UnqualifiedMakersAreNotAmbiguous) {
  using namespace thrust;
  device_vector<int> v = {3, 1, 2};
  const auto numbered = make_zip_iterator(make_tuple(v.data(), make_counting_iterator(0)));
  thrust::for_each_n(numbered, 3, [](tuple<int&, int> t) { get<0>(t) *= get<1>(t); });
  const auto negated = make_transform_iterator(v.begin(), negate<int>());
  EXPECT_EQ(reduce(negated, negated + 3), -5);
}

/// Each element twice.
class stuttering_iterator : public thrust::iterator_adaptor<stuttering_iterator, ints::iterator> {
 public:
  explicit stuttering_iterator(const ints::iterator& first)
      : iterator_adaptor(first), first_(first) {}

 private:
  friend class thrust::iterator_core_access;

  reference dereference() const { return first_[(base() - first_) / 2]; }

  const ints::iterator first_;
};

TEST_F(Thrust, AProgramsOwnIteratorsRunOnTheHost) {
  ints v = {10, 30, 20};
  const stuttering_iterator twice(v.begin());
  EXPECT_THAT(ints(twice + 1, twice + 6).to_vector(), ElementsAre(10, 30, 30, 20, 20));

  const auto tens = thrust::make_transform_input_output_iterator(v.begin(), _1 / 10, _1 * 10);
  thrust::inclusive_scan(tens, tens + 3, tens);
  EXPECT_THAT(v.to_vector(), ElementsAre(10, 40, 60));

  ints out(3);
  const auto backwards = [to = out.data().get()](auto i, int x) { to[2 - i] = x; };
  thrust::copy(v.begin(), v.end(), thrust::make_tabulate_output_iterator(backwards));
  EXPECT_THAT(out.to_vector(), ElementsAre(60, 40, 10));
  EXPECT_EQ(fallbacks(), 3);
}

TEST_F(Thrust, HostDataNeedsNoDevice) {
  int keys[] = {3, 1, 2, 1};  // NOLINT(modernize-avoid-c-arrays)
  std::string names = "cabA";
  thrust::host_vector<std::string> words = {"three", "one", "two", "One"};
  thrust::stable_sort_by_key(thrust::host, keys, keys + 4,
                             thrust::make_zip_iterator(names.begin(), words.begin()));
  EXPECT_EQ(names, "aAbc");
  EXPECT_EQ(thrust::reduce(thrust::omp::par, words.begin(), words.end()), "oneOnetwothree");
  const auto squares = thrust::make_transform_iterator(keys, thrust::square<int>());
  EXPECT_EQ(thrust::reduce(squares, squares + 4), 15);
  EXPECT_EQ(fallbacks() + fusile::counters().kernels_launched, 0U);
}

TEST_F(Thrust, AHostSumDoesNotStall) {
  const auto tenths = thrust::make_constant_iterator(0.1F);
  EXPECT_NEAR(thrust::reduce(thrust::host, tenths, tenths + 1'000'000), 1e5, 5);
}

TEST_F(Thrust, PrintsThroughStreamIterators) {
  ints v = {1, 2, 3};
  std::ostringstream text;
  const std::ostream_iterator<int> out(text, " ");
  std::copy(v.begin(), v.end(), out);  // NOLINT(modernize-use-ranges)
  thrust::copy_n(v.rbegin(), 2, out);
  thrust::copy(thrust::make_transform_iterator(v.begin(), -_1),
               thrust::make_transform_iterator(v.end(), -_1), out);
  EXPECT_EQ(fallbacks(), 0);
  thrust::copy_if(v.begin(), v.end(), out, _1 != 2);
  EXPECT_EQ(text.str(), "1 2 3 3 2 -1 -2 -3 1 3 ");
}

}  // namespace
