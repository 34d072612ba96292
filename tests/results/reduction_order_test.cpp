#include "checks.hpp"

// The bits of a float reduction follow from its shape, its type and the device alone.
namespace fusile_test {
namespace {

struct reduction_case {
  fu::shape lengths;
  std::vector<int> along;
};

const std::vector<reduction_case> cases{{{7}, {0}},
                                        {{1000}, {0}},
                                        {{300'007}, {0}},
                                        {{3, 70'001}, {1}},
                                        {{130, 258}, {0}},
                                        {{130, 258}, {1}},
                                        {{130, 258}, {0, 1}},
                                        {{5000, 3}, {0}},
                                        {{5000, 11}, {1}},
                                        {{20'000, 8}, {0}},
                                        {{6, 50, 20}, {0, 2}},
                                        {{12, 40, 36}, {1}},
                                        {{10, 33, 20}, {0, 1}}};

/// Of many sizes, so that nearly any other order changes the last bits.
fu::array samples(const fu::shape& lengths) {
  fu::random::philox generator(lengths.elements());
  return stored(fu::random::normal(generator, lengths) *
                exp(fu::random::normal(generator, lengths)));
}

/// The same elements, one place into a buffer.
fu::array misaligned(const fu::array& x) {
  return stored(fu::concat({fu::zeros({1}, x.dtype()), x.reshape({-1})}))
      .slice({fu::range(1, {})})
      .reshape(x.shape());
}

fu::array column_major(const fu::array& x) { return transpose(stored(transpose(x).copy())); }

/// The same elements, from a function that is too costly to unroll.
fu::array through_costly_work(const fu::array& x) {
  const auto roundabout = [](auto a) {
    return fu::where(fu::pow(fu::tan(a), fu::sin(a)) + fu::pow(fu::cos(a), a) == 12345.F, 0.F, a);
  };
  return fu::map<float>(roundabout, x);
}

/// The same elements, with a broadcast that keeps axes from merging.
fu::array through_a_broadcast(const fu::array& x) {
  return x * stored(fu::ones({x.shape()[x.ndim() - 1]}));
}

fu::array through_a_wider_type(const fu::array& x) {
  return x * stored(fu::ones(x.shape(), fu::i64)).astype(fu::f32);
}

fu::array through_a_narrower_type(const fu::array& x) {
  return x * stored(fu::ones(x.shape(), fu::u8)).astype(fu::f32);
}

TEST(ReductionOrder, OfASumDoesNotDependOnLayoutOrOnWhatIsFused) {
  for (const auto& [lengths, along] : cases) {
    const fu::array x = samples(lengths);
    const std::vector<float> expected = sum(x, along).to_vector<float>();
    for (int number = 0;
         const auto form : {misaligned, column_major, through_costly_work, through_a_broadcast,
                            through_a_wider_type, through_a_narrower_type}) {
      EXPECT_TRUE(sum(form(x), along).to_vector<float>() == expected)
          << lengths << ", form " << number;
      ++number;
    }
  }
}

TEST(ReductionOrder, DoesNotDependOnWhatSharesTheStep) {
  for (const auto& [lengths, along] : cases) {
    const fu::array x = samples(lengths);
    const fu::array total = sum(x, along);
    const fu::array spread = var(x, along);
    fu::eval(total, spread, argmax(x, along));
    EXPECT_TRUE(total.to_vector<float>() == sum(x, along).to_vector<float>()) << lengths;
    EXPECT_TRUE(spread.to_vector<float>() == var(x, along).to_vector<float>()) << lengths;
  }
}

TEST(ReductionOrder, IsTheSameForDrawsThatAreNotStored) {
  fu::random::philox generator(3);
  generator.discard(1);
  const fu::array draws = fu::random::uniform(generator, {200'001});
  const auto fused = mean(draws).item<float>();
  EXPECT_EQ(mean(stored(draws)).item<float>(), fused);
}

TEST(ReductionOrder, OfAnOperatorOfTheUsersDoesNotDependOnThemEither) {
  const auto add = [](auto a, auto b) { return 2.F * (0.5F * a + 0.5F * b); };
  for (const std::int64_t count : {1000, 300'007}) {
    const fu::array x = samples({count});
    const auto total_of = [&](const fu::array& values) {
      const fu::device_vector<float> v(values);
      return fu::reduce(v.begin(), v.end(), 0.F, add);
    };
    for (const auto form :
         {misaligned, through_costly_work, through_a_wider_type, through_a_narrower_type}) {
      EXPECT_EQ(total_of(form(x)), total_of(x)) << count;
    }
  }
}

}  // namespace
}  // namespace fusile_test
