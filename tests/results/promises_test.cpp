#include <cmath>
#include <future>

#include "mirrored.hpp"

// What docs/numerics.md promises. The accuracy of maths functions has a file of its own.
namespace fusile_test {
namespace {

using bytes = std::vector<std::byte>;

bytes bytes_of(const fu::array& x) {
  bytes fetched(x.size() * size_of(x.dtype()));
  x.copy_to(fetched, x.dtype());
  return fetched;
}

void expect_same_bits(const std::vector<fu::array>& these, const std::vector<fu::array>& those) {
  for (std::size_t i = 0; i < these.size(); ++i) {
    EXPECT_TRUE(bytes_of(these[i]) == bytes_of(those[i])) << "result " << i;
  }
}

/// Floats of many magnitudes, whose sum depends on its order.
fu::array uneven(int count) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = std::ldexp(std::sin(i), i % 20);
  return fu::asarray(values);
}

TEST(Promises, EveryRunGivesTheSameBits) {
  const int count = on_gpu_with(1) ? 4'000'000 : 40'000;
  const fu::array x = uneven(count);
  const fu::array bins = stored((fu::arange(count) % 13).astype(fu::i32));
  const auto run = [&]() -> std::vector<fu::array> {
    return {sum(x), cumulative_sum(x), scatter_reduce(fu::zeros({13}), bins, x, fu::reduction::sum),
            matmul(x.reshape({8, -1}), x.reshape({-1, 8}))};
  };
  const std::vector<fu::array> first = run();
  for (int again = 0; again < 3; ++again) expect_same_bits(first, run());
}

TEST(Promises, FusionChangesNoElement) {
  const auto chain = [](const fu::array& x, const std::function<fu::array(fu::array)>& step) {
    const fu::array y = step(flip(x) + 4);
    const fu::array length = step(sqrt(step(step(x * x) + step(y * y))));
    return step(length * step(exp(step(-x)))) + step(log(step(1 + y)));
  };
  for (const fu::dtype type : float_types()) {
    const fu::array x = stored(fu::linspace(-3, 3, 1001, type));
    expect_same_bits({chain(x, std::identity())}, {chain(x, stored)});
  }
}

TEST(Promises, IntegersSortsWordsAndUniformsAreTheSameOnEveryDevice) {
  const fu::device cpu("cpu");
  if (fu::default_device() == cpu) GTEST_SKIP() << "the other devices are compared with this one";
  const auto run = [](const fu::device& where) -> std::vector<fu::array> {
    fu::random::philox counting(7);
    fu::random::mtgp32 twisting(7);
    const fu::array words = stored(fu::random::bits(counting, {5000}, where));
    const fu::array uniforms = stored(fu::random::uniform(counting, {5000}, -3, 7, where));
    const fu::array mixed = (words * words >> 3).astype(fu::i32) / (words.astype(fu::i8) % 5);
    return {words,         uniforms,   fu::random::bits(twisting, {5000}, where),
            stored(mixed), sum(mixed), argsort(floor(uniforms))};
  };
  expect_same_bits(run(fu::default_device()), run(cpu));
}

TEST(Promises, NothingIsRearrangedContractedOrNarrowed) {
  for (const fu::dtype type : float_types()) {
    const real step = ulp(1, type);
    const fu::array x = upload(listed(type, {1 + step, inf}));
    const fu::array one = upload(listed(type, {1, 1}));
    const fu::array large = upload(listed(type, {4 / step, 4 / step}));
    expect_all({{"x * x - 1", x * x - one, listed(type, {2 * step, inf})},
                {"x + large - large", x + large - large, listed(type, {0, inf})},
                {"x - x", x + -x, listed(type, {0, nan})}});
    const fu::array row = x.slice({fu::range(0, 1)});
    EXPECT_TRUE(holds(matmul(row, one.slice({fu::range(0, 1)})), {1 + step})) << type;
  }
}

TEST(Promises, SumsAccumulateInATreeOfTheirOwnType) {
  const fu::array tenths = stored(fu::full({1 << 20}, 0.1F));
  EXPECT_TRUE(matches(sum(tenths), {fu::f32, {}, {0.1F * 0x1p20L}}, {.ulps = 8}));

  // The partial sums pass the largest f16, but not the largest f32.
  const fu::array halves = upload(listed(fu::f16, {60000, 60000, 60000, 60000}));
  EXPECT_TRUE(matches(mean(halves), {fu::f16, {}, {60000}}));
  const fu::array large = fu::asarray({3e38F, 3e38F});
  EXPECT_TRUE(holds(sum(large), {inf}));
  EXPECT_TRUE(holds(mean(large), {3e38F}));
}

TEST(Promises, VarianceTakesOnePassAndDoesNotCancel) {
  // A GPU splits both folds at this length, and joins the parts of each in a second launch.
  const fu::array x = stored((fu::arange(300'000) % 3 + 10000).astype(fu::f32));
  const fu::array spread = var(x);
  EXPECT_EQ(cost_of([&] { fu::eval(spread); }).launches, cost_of([&] { stored(sum(x)); }).launches);
  EXPECT_NEAR(spread.item<double>(), 2. / 3, 1e-4);
}

TEST(Promises, SubnormalsAreKeptUnlessTheDeviceSaysOtherwise) {
  const fu::array halved = fu::asarray({0x1p-126F}) * 0.5;
  if (fu::default_device().flushes_subnormals()) {
    EXPECT_THAT(halved.item<float>(), testing::AnyOf(0, 0x1p-127F));
  } else {
    EXPECT_EQ(halved.item<float>(), 0x1p-127F);
  }
}

TEST(Promises, ExtremesPropagateOrSkipNanAndSortsPutItLast) {
  const fu::array x = upload(listed(fu::f32, {2, nan, 7, 2, nan, -1}));
  expect_all({{"max", max(x), {fu::f32, {}, {nan}}},
              {"min", min(x), {fu::f32, {}, {nan}}},
              {"nanmax", nanmax(x), {fu::f32, {}, {7}}},
              {"nanmin", nanmin(x), {fu::f32, {}, {-1}}},
              {"ascending", argsort(x), listed(fu::i64, {5, 0, 3, 2, 1, 4})},
              {"descending", argsort(x, 0, true), listed(fu::i64, {2, 0, 3, 5, 1, 4})}});
}

TEST(Promises, TracedIntegersWrapSaturateAndDivideByZero) {
  const auto [quotient, rest, sum, converted] = fu::map<int, int, float>(
      [](auto a, auto b, auto x) { return std::make_tuple(a / b, a % b, a + a, fu::cast<int>(x)); },
      fu::asarray({7, INT32_MIN}), fu::asarray({0, -1}), fu::asarray({NAN, -3e9F}));
  expect_all({{"/", quotient, listed(fu::i32, {0, INT32_MIN})},
              {"%", rest, listed(fu::i32, {0, 0})},
              {"+", sum, listed(fu::i32, {14, 0})},
              {"cast", converted, listed(fu::i32, {0, INT32_MIN})}});
}

TEST(Promises, MistakesAreThrownByTheCallThatMadeThem) {
  const fu::array x = fu::ones({2, 3}) + 1;
  const cost spent = cost_of([&] {
    EXPECT_ERROR(x + fu::ones({4}), "add", "(2, 3)", "(4)");
    EXPECT_ERROR(x & x, "bitwise_and", "f32");
    if (x.device().id() != "cpu") {
      EXPECT_ERROR(x + fu::ones({3}, fu::device("cpu")), "add", "cpu");
    }
  });
  EXPECT_EQ(spent.launches, 0U);
}

TEST(Promises, ABadIndexTouchesNoMemoryAndSpoilsOnlyWhatDependsOnIt) {
  using vector = fu::device_vector<int>;
  for (const std::int64_t bad : {3LL, 64LL, 1LL << 32, -(1LL << 40)}) {
    const vector before(64, 5);
    const vector source = std::vector{10, 20, 30};
    const fu::device_vector<std::int64_t> places = std::vector<std::int64_t>{0, bad, 2};
    vector out = std::vector{1, 2, 3};
    const vector after = std::vector(64, 5);
    fu::eval(before);

    const fu::array taken = take(source.array(), places.array());
    const fu::array summed = scatter_reduce(source.array(), places.array(), 1, fu::reduction::sum);
    const fu::array unharmed = source.array() + 1;
    fu::eval(taken, summed, unharmed);
    const std::string named = "index " + std::to_string(bad);
    for (const fu::array& spoilt : {taken, summed, sum(taken), taken}) {
      EXPECT_ERROR(spoilt.to_vector<int>(), named, "out of range");
    }

    // On iterators the call itself throws, so no result comes to depend on the index.
    EXPECT_ERROR(fu::gather(places.begin(), places.end(), source.begin(), out.begin()), named);
    EXPECT_ERROR(fu::scatter(source.begin(), source.end(), places.begin(), out.begin()), named);
    EXPECT_TRUE(holds(out.array(), {1, 2, 3}));
    EXPECT_TRUE(holds(unharmed, {11, 21, 31}));
    EXPECT_EQ(before.to_vector(), std::vector(64, 5));
    EXPECT_EQ(after.to_vector(), std::vector(64, 5));
  }
}

TEST(Promises, ThreadsWriteThroughDistinctHandlesToSharedData) {
  const fu::array shared = fu::asarray({1, 2, 3, 4}) * 2;
  std::vector<std::future<std::vector<int>>> results(4);
  for (int thread = 0; thread < 4; ++thread) {
    results[thread] = std::async(std::launch::async, [own = shared, thread]() mutable {
      for (int turn = 0; turn < 50; ++turn) own = stored(own + thread);
      own.set({thread}, -1);
      return own.to_vector<int>();
    });
  }
  for (int thread = 0; thread < 4; ++thread) {
    std::vector expected{2, 4, 6, 8};
    for (int& value : expected) value += 50 * thread;
    expected[thread] = -1;
    EXPECT_EQ(results[thread].get(), expected);
  }
  EXPECT_TRUE(holds(shared, {2, 4, 6, 8}));
}

}  // namespace
}  // namespace fusile_test
