#include <thrust/complex.h>
#include <thrust/random.h>

#include <bit>
#include <cuda/std/array>
#include <random>

#include "lifting.hpp"

unsigned defined_elsewhere(unsigned x);

namespace {

using Functors = OnDevice;
using ::testing::AllOf, ::testing::ElementsAre, ::testing::FloatNear, ::testing::HasSubstr,
    ::testing::Pointwise;

struct saxpy {
  float a;
  __host__ __device__ float operator()(float x, float y) const { return a * x + y; }
};

template <class F>
void expect_near_native(F f, float tolerance = 1e-5F) {
  std::vector<float> inputs(200);
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = static_cast<float>(i) / 50 - 2;
  const auto [made, expected] = both_results(inputs, f);
  EXPECT_THAT(made, Pointwise(FloatNear(tolerance), expected));
}

TEST_F(Functors, FuseWithTheirNeighboursAndCompileOnce) {
  thrust::device_vector<float> x(1000, 1);
  thrust::device_vector<float> y(1000, 2);
  const auto run = [&](float a) {
    fusile::reset_counters();
    thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), saxpy{a});
    thrust::transform(y.begin(), y.end(), y.begin(), [](float v) { return v > 4 ? v : -v; });
    return thrust::reduce(y.begin(), y.end(), 0.0F, [](float a, float b) { return a + b; });
  };
  EXPECT_EQ(run(3), 5000);
  EXPECT_EQ(fusile::counters().kernels_launched, 1U);
  y.assign(1000, 2);
  EXPECT_EQ(run(4), 6000);
  EXPECT_EQ(fusile::counters().kernels_compiled, 0U);
}

TEST_F(Functors, BranchAndLoop) {
  expect_as_native([](unsigned n) {
    int steps = 0;
    for (n %= 1000; n > 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps;
  });
  expect_as_native([](unsigned n) {
    cuda::std::array<unsigned char, 8> digits{};
    for (; n != 0; n /= 8) ++digits[n % 8];
    return *std::ranges::max_element(digits);
  });
  expect_as_native([](unsigned n) { return defined_elsewhere(n); });
}

TEST_F(Functors, KeepTheRulesOfIntegers) {
  expect_as_native(
      [](unsigned n) { return static_cast<std::int8_t>(n) / 3 + static_cast<int>(n) % 7; });
  expect_as_native([](unsigned n) {
    return std::popcount(n) + 64 * std::countl_zero(n) + 4096 * std::countr_zero(n);
  });
  expect_as_native(
      [](unsigned n) { return __builtin_bswap32(std::rotl(n, static_cast<int>(n % 40))); });
  expect_as_native([](unsigned n) { return std::int64_t{static_cast<int>(n)} * 1000003 >> 7; });
  expect_as_native([](unsigned n) { return n % 3 == 0 && n > 77; });
}

TEST_F(Functors, CallLibm) {
  expect_near_native([](float x) {
    return sinf(x) * std::exp(x) + std::atan2(x, 2.0F) + fabsf(x) + std::floor(x);
  });
  expect_near_native(
      [](float x) { return std::isnan(std::sqrt(x)) ? std::fmod(x, 0.3F) : std::pow(x, 1.5F); });
  expect_near_native([](float x) {
    int exponent = 0;
    float whole = 0;
    const float fraction = std::frexp(x, &exponent) + std::modf(x, &whole);
    return std::ldexp(fraction, exponent + 1) + whole + std::clamp(x, -1.0F, 0.5F);
  });
  expect_near_native([](float x) {
    const thrust::complex<float> z(x, 0.5F);
    return thrust::abs(z * z + thrust::exp(z) / z) + thrust::sqrt(z).real() + thrust::log(z).imag();
  });
}

/// Within this many rounding errors of 1 or of the result, whichever is larger.
template <class T, class F>
void expect_within(double errors, const std::vector<T>& inputs, F f) {
  const auto [made, expected] = both_results(inputs, f);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (std::isfinite(expected[i])) {
      const double unit = std::numeric_limits<T>::epsilon() * std::max<T>(std::abs(expected[i]), 1);
      EXPECT_NEAR(made[i], expected[i], errors * unit) << "at " << inputs[i];
    } else {
      EXPECT_THAT(double{made[i]}, ::testing::NanSensitiveDoubleEq(expected[i]))
          << "at " << inputs[i];
    }
  }
}

template <class T>
void check_gamma_and_exponents() {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  std::vector<T> inputs{-0.0, 1e-30, -1e-30, 30, 200, 1e30, infinity, -infinity, NAN};
  for (int i = -200; i < 400; ++i) inputs.push_back(static_cast<T>(i) / 16);
  expect_within(16, inputs, [](T x) { return std::tgamma(x); });
  expect_within(16, inputs, [](T x) { return std::lgamma(x); });
  inputs.push_back(3 * std::numeric_limits<T>::denorm_min());
  expect_within(0, inputs, [](T x) { return std::logb(x); });
  expect_within(0, inputs, [](T x) { return static_cast<T>(std::ilogb(x)); });
}

TEST_F(Functors, CallGammaAndTakeExponents) {
  check_gamma_and_exponents<float>();
  check_gamma_and_exponents<double>();
  EXPECT_THAT(
      both_results(std::vector{1.0, 2.0, 6.0, 19.0}, [](double x) { return tgamma(x); }).first,
      ElementsAre(1, 1, 120, 6402373705728000));
}

TEST_F(Functors, CallCudasIntrinsics) {
  expect_as_native([](unsigned n) { return __brev(n) + __umulhi(n, n) + __ffs(n) + __clz(n); });
  EXPECT_EQ(__brev(0x12345678), 0x1E6A2C48U);
  expect_near_native([](float x) {
    const thrust::complex<float> z = thrust::tanh(thrust::complex<float>(x, 0.5F));
    return __expf(x) + __saturatef(x) + normcdff(x) + z.real() + thrust::tan(z).imag();
  });
}

TEST_F(Functors, DrawFromTheStandardDistributions) {
  expect_near_native([](float x) {
    std::minstd_rand engine(__float_as_uint(x));
    return std::normal_distribution<float>(x, 2)(engine);
  });
}

TEST_F(Functors, GenerateIfTheyKeepNoState) {
  thrust::device_vector<int> next(1);
  thrust::device_vector<int> tickets(500);
  thrust::generate(tickets.begin(), tickets.end(),
                   [p = thrust::raw_pointer_cast(next.data())] { return atomicAdd(p, 1); });
  thrust::sort(tickets.begin(), tickets.end());
  EXPECT_TRUE(thrust::equal(tickets.begin(), tickets.end(), thrust::make_counting_iterator(0)));
}

TEST_F(Functors, DrawFromThrustsEngines) {
  expect_as_native([](unsigned n) {
    thrust::default_random_engine engine(n);
    engine.discard(n % 5000);
    return thrust::uniform_int_distribution<int>(0, 99)(engine);
  });
  expect_as_native([](unsigned n) {
    thrust::taus88 engine(n);
    return thrust::uniform_real_distribution<float>(0, 1)(engine);
  });
  expect_near_native(
      [](float x) {
        thrust::minstd_rand engine(static_cast<unsigned>(x * 1000 + 5000));
        return thrust::normal_distribution<float>()(engine);
      },
      1e-4F);
}

TEST_F(Functors, CaptureByReferenceAndThroughThis) {
  struct model {
    std::vector<unsigned> weights{3, 5};
    auto predictor() const {
      return [this](unsigned x) { return weights[0] * x + weights[1]; };
    }
  };
  const model trained;
  expect_as_native(trained.predictor());
  unsigned offset = 1;
  const auto shifted = [&](unsigned x) { return x + offset; };
  thrust::device_vector<unsigned> x(2, 10);
  thrust::transform(x.begin(), x.end(), x.begin(), shifted);
  offset = 100;
  thrust::transform(x.begin(), x.end(), x.begin(), shifted);
  EXPECT_THAT(x.to_vector(), ElementsAre(111, 111));
}

TEST_F(Functors, RunInsideIteratorsAndOnZips) {
  thrust::device_vector<int> x{1, 2, 3};
  thrust::device_vector<int> y(3);
  const auto squares = thrust::make_transform_iterator(x.begin(), [](int v) { return v * v; });
  thrust::inclusive_scan(
      squares, squares + 3,
      thrust::make_transform_output_iterator(y.begin(), [](int v) { return -v; }),
      cuda::maximum<int>());
  EXPECT_THAT(y.to_vector(), ElementsAre(-1, -4, -9));
  const auto both = thrust::make_zip_iterator(x.begin(), y.begin());
  thrust::for_each(both, both + 3, [](auto t) { thrust::get<1>(t) += thrust::get<0>(t); });
  thrust::for_each(both, both + 3,
                   thrust::make_zip_function([](int& a, int b) { a = b < 0 ? 7 : a; }));
  EXPECT_THAT(x.to_vector(), ElementsAre(1, 7, 7));
  EXPECT_THAT(y.to_vector(), ElementsAre(0, -2, -6));
}

class doubling_iterator
    : public thrust::iterator_adaptor<doubling_iterator, thrust::device_ptr<int>, int,
                                      thrust::use_default, thrust::use_default, int> {
 public:
  using iterator_adaptor::iterator_adaptor;
  int dereference() const { return 2 * *base(); }
};

TEST_F(Functors, RunInsideIteratorsOfTheProgramsOwn) {
  thrust::device_vector<int> x{3, 1, 2};
  const doubling_iterator twice(x.data());
  EXPECT_EQ(thrust::reduce(twice, twice + 3), 12);
  EXPECT_EQ(thrust::min_element(twice, twice + 3) - twice, 1);
  const auto negated = thrust::make_transform_input_output_iterator(
      x.begin(), [](int v) { return -v; }, [](int v) { return -v; });
  thrust::sort(negated, negated + 3);
  EXPECT_THAT(x.to_vector(), ElementsAre(3, 2, 1));
  const auto backwards = [p = x.data()](std::ptrdiff_t i, int v) { p[2 - i] = v; };
  thrust::inclusive_scan(twice, twice + 3, thrust::make_tabulate_output_iterator(backwards));
  EXPECT_THAT(x.to_vector(), ElementsAre(12, 10, 6));
}

TEST_F(Functors, ThatOnlyCompareSortByRadix) {
  const auto kernels_for = [](auto less) {
    thrust::device_vector<short> keys(thrust::make_counting_iterator(0),
                                      thrust::make_counting_iterator(30000));
    thrust::sort(keys.begin(), keys.end(), less);
    return fusile::explain(keys.array());
  };
  EXPECT_EQ(kernels_for([](short a, short b) { return a > b; }),
            kernels_for(thrust::greater<short>()));
}

TEST_F(Functors, ReportAssertionsAndThrows) {
  const thrust::device_vector<int> x{1, -2, 3};
  thrust::device_vector<int> y(3);
  const auto checked = [](int v) {
    if (v < 0) throw std::domain_error("negative");
    return 2 * v;
  };
  thrust::transform(x.begin(), x.end(), y.begin(), checked);
  EXPECT_THAT(
      error_of([&] { y.to_vector(); }),
      AllOf(HasSubstr("functors_test.cpp"), HasSubstr("threw std::domain_error: negative")));
  y.assign(3, 0);
  thrust::transform_if(x.begin(), x.end(), y.begin(), checked, [](int v) { return v > 0; });
  EXPECT_THAT(y.to_vector(), ElementsAre(2, 0, 6));
  EXPECT_THAT(error_of([&] {
                thrust::for_each(x.begin(), x.end(), []([[maybe_unused]] int v) { assert(v > 0); });
              }),
              HasSubstr("failed the assertion `v > 0`"));
}

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int changing = 3;

TEST(Refusals, NameTheConstructAndTheFunctor) {
  fusile::device_vector<int> x{1, 2, 10};
  const auto refusal_of = [&](auto f) {
    return error_of<fusile::not_liftable>(
        [&] { fusile::transform(x.begin(), x.end(), x.begin(), f); });
  };
  int calls = 0;
  const std::vector<int> on_host(20);
  EXPECT_THAT(refusal_of([](int v) { return fibonacci(v); }),
              AllOf(HasSubstr("lambda at"), HasSubstr("fibonacci(int), which is recursive")));
  EXPECT_THAT(refusal_of([](int v) { return v * changing; }), HasSubstr("global variable"));
  EXPECT_THAT(refusal_of([&](int v) { return v + ++calls; }), HasSubstr("host memory"));
  EXPECT_THAT(refusal_of([&](int v) { return on_host[v]; }), HasSubstr("device_vector"));
  EXPECT_THAT(refusal_of([](int v) { return *std::make_unique<int>(v); }), HasSubstr("heap"));
  EXPECT_THAT(refusal_of([](int& v) { return ++v; }), HasSubstr("assigns to its argument"));
  const int* const first = thrust::raw_pointer_cast(x.data());
  EXPECT_THAT(refusal_of([first](const int& v) { return &v - first; }),
              HasSubstr("address of its argument"));
  EXPECT_THAT(refusal_of([](const int& v) { return (&v)[1]; }), HasSubstr("another element"));
  EXPECT_THAT(refusal_of([](const int& v) { return (&v)[v % 2]; }), HasSubstr("another element"));
  EXPECT_THAT(x.to_vector(), ElementsAre(1, 2, 10));
}

TEST(Refusals, LetTheHostReachNeighbours) {
  const thrust::device_vector<int> x{1, 2, 10, 50};
  thrust::device_vector<int> y(3);
  thrust::transform(x.begin(), x.end() - 1, y.begin(), [](const int& v) { return (&v)[1] - v; });
  EXPECT_THAT(y.to_vector(), ElementsAre(1, 8, 40));
  thrust::for_each(y.begin(), y.begin() + 1, [](int& v) { (&v)[2] = v; });
  EXPECT_THAT(y.to_vector(), ElementsAre(1, 8, 1));
  const auto pairs = thrust::make_zip_iterator(x.begin(), y.begin());
  EXPECT_EQ(thrust::count_if(pairs, pairs + 3, [](auto t) { return (&get<0>(t))[1] == 10; }), 1);
}

struct counting_its_visits {
  template <class Tuple>
  int operator()(Tuple parts) const {
    ++thrust::get<1>(parts);
    return thrust::get<0>(parts);
  }
};

TEST(Refusals, LetTheHostWriteThroughACopyOfAZipsTuple) {
  const thrust::device_vector<int> x{1, 2, 10};
  thrust::device_vector<int> visits(3);
  thrust::device_vector<int> y(3);
  const auto first = thrust::make_zip_iterator(x.begin(), visits.begin());
  thrust::transform(first, first + 3, y.begin(), counting_its_visits());
  EXPECT_EQ(thrust::transform_reduce(first, first + 3, counting_its_visits(), 0, std::plus<>()),
            13);
  const auto visiting = thrust::make_transform_iterator(first, counting_its_visits());
  EXPECT_EQ(thrust::reduce(visiting, visiting + 3), 13);
  EXPECT_THAT(y.to_vector(), ElementsAre(1, 2, 10));
  EXPECT_THAT(visits.to_vector(), ElementsAre(3, 3, 3));
}

TEST_F(Functors, MayChangeThePartsOfATupleThatAreTheirOwn) {
  const thrust::device_vector<int> x{1, 2, 10};
  const auto first = thrust::make_zip_iterator(x.begin(), thrust::make_counting_iterator(0));
  EXPECT_EQ(thrust::count_if(first, first + 3, counting_its_visits()), 3);
}

TEST(Refusals, SendThrustsCallsToTheHost) {
  thrust::device_vector<int> x{1, 2, 10};
  fusile::reset_counters();
  thrust::transform(x.begin(), x.end(), x.begin(), [](int v) { return fibonacci(v); });
  EXPECT_THAT(x.to_vector(), ElementsAre(1, 1, 55));
  EXPECT_EQ(fusile::counters().host_fallbacks, 1U);
}

}  // namespace
