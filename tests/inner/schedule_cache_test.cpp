#include <gmock/gmock.h>

#include <fusile/fusile.hpp>

#include "dry_device.hpp"
#include "ops/nodes.hpp"
#include "ops/primitives.hpp"
#include "runtime/schedule_cache.hpp"

namespace fusile_test {
namespace {

namespace fu = fusile;

class ScheduleCache : public testing::Test {
 protected:
  fu::array data(const fu::shape& lengths, fu::dtype type = fu::f32) const {
    fu::array values = fu::zeros(lengths, type, where);
    fu::eval(values);
    return values;
  }

  /// All that a back end sees of a schedule.
  static std::string text_of(const fu::plan::schedule& planned) {
    std::string text = testing::PrintToString(planned.fused);
    for (const fu::plan::step& next : planned.steps) {
      text += to_string(next, planned.values.all());
      for (const fu::plan::source& input : next.sources) {
        const bool draws = input.from == fu::plan::source::kind::philox;
        text += std::to_string(draws ? planned.values.all()[input.first_word().number]
                                     : input.buffer.number);
      }
    }
    return text;
  }

  const fu::plan::schedule& cached(const fu::array& result) {
    order.list(std::vector{result.state().values.source});
    return cache.schedule_for(order)->planned;
  }

  void expect_as_planned(const fu::array& result) {
    order.list(std::vector{result.state().values.source});
    const std::string fresh = text_of(fu::plan::make_schedule(order));
    EXPECT_EQ(text_of(cached(result)), fresh);
  }

  fu::plan::topological_order order;
  fu::device where = dry_device();
  fu::runtime::schedule_cache cache;
};

TEST_F(ScheduleCache, ServesOtherDataAndScalars) {
  for (int turn = 1; turn <= 3; ++turn) {
    const fu::array x = data({6, 4});
    const fu::array table = data({9});
    const auto look_up = [turn, t = table.view<float>()](auto a) { return t[turn] * a + 2 * turn; };
    const fu::array looked_up = fu::map<float>(look_up, transpose(x - turn).reshape({24}));
    const fu::array sorted = fu::sort(cumulative_sum(looked_up * 0.5 * turn));
    expect_as_planned(sorted / var(x, fu::all_axes, turn) + mean(x));
    EXPECT_EQ(cache.size(), 1U);
  }
}

TEST_F(ScheduleCache, TellsApartGraphsThatPlanDifferently) {
  const fu::array x = data({8, 8});
  const fu::array y = data({8, 8});
  const fu::array row = data({64});
  const std::vector<std::function<fu::array()>> variants{
      [&] { return x - y; },
      [&] { return x + y; },
      [&] { return x - x; },
      [&] { return x - transpose(y); },
      [&] { return x - data({8, 8}); },
      [&] { return x * y - x; },
      [&] { return x * y - y; },
      [&] { return x.slice({0}) + 1; },
      [&] { return x.slice({fu::range(), 0}) + 1; },
      [&] { return data({8}) + 1; },
      [&] { return data({9}) + 1; },
      [&] { return data({9}, fu::i32) + 1; },
      [&] { return sum(x, {0}); },
      [&] { return sum(x, {1}); },
      [&] { return prod(x, {1}); },
      [&] { return fu::map<float>([](auto a) { return a * a; }, x); },
      [&] { return fu::map<float>([](auto a) { return a + a; }, x); },
      [&] { return cumulative_sum(row); },
      [&] { return cumulative_prod(row); },
      [&] { return fu::ops::sort_by_first("sort", {row}).front(); },
      [&] { return fu::ops::sort_by_first("sort", {row}, /*descending=*/true).front(); },
  };
  for (int round = 0; round < 2; ++round) {
    for (const auto& make : variants) expect_as_planned(make());
    EXPECT_EQ(cache.size(), variants.size());
  }
}

TEST_F(ScheduleCache, WritesOverNoMemoryOfTheUsers) {
  for (const bool is_foreign : {false, true}) {
    fu::array x = data({100});
    x.state().values.source->outputs[0].memory->is_foreign = is_foreign;
    x = x + 1;
    EXPECT_EQ(cached(x).steps.at(0).outputs.at(0).reuses.has_value(), !is_foreign);
  }
}

TEST_F(ScheduleCache, StoresWhatAnEarlierKernelComputedToo) {
  const fu::array x = data({100});
  for (const bool was_fused : {false, true}) {
    const fu::array costly = sin(x) * cos(x);
    costly.state().values.source->times_computed = was_fused ? 1 : 0;
    EXPECT_EQ(cached(sum(costly)).steps.size(), was_fused ? 2U : 1U);
  }
}

TEST_F(ScheduleCache, HoldsNoArray) {
  const std::uint64_t before = fu::counters().bytes_in_use;
  expect_as_planned(data({1000}) + 1);
  EXPECT_EQ(cache.size(), 1U);
  EXPECT_EQ(fu::counters().bytes_in_use, before);
}

TEST_F(ScheduleCache, ServesOtherDrawsSlicesAndRegions) {
  fu::random::philox generator(1);
  const fu::array shared = data({100});
  for (int turn = 0; turn < 9; ++turn) {
    const fu::range part(7 * turn, 7 * turn + 10);
    fu::array changed = shared;
    changed.set({part},
                flip((shared * 2).slice({part})) + fu::random::uniform(generator, {10}, where));
    expect_as_planned(changed);
  }
  EXPECT_EQ(cache.size(), 1U);
}

TEST_F(ScheduleCache, PlansAgainWhereAnOffsetChangesMoreThanAnAddress) {
  const fu::array x = data({6, 8});
  // Only a slice within one row of the transpose needs no division.
  for (const int first : {0, 1, 4, 5, 6, 2, 4}) {
    expect_as_planned(transpose(x).reshape({48}).slice({fu::range(first, first + 3)}) + 1);
  }
  EXPECT_EQ(cache.size(), 2U);

  // Only an update of the row that it reads works in place.
  for (const int read : {1, 2, 1, 3}) {
    fu::array y = data({6, 8});
    y.set({1}, y.slice({read}) + 1);
    EXPECT_EQ(cached(y).steps.size(), read == 1 ? 1U : 2U);
  }
  EXPECT_EQ(cache.size(), 4U);
}

TEST_F(ScheduleCache, StaysBounded) {
  for (int length = 1; length <= 2000; ++length) expect_as_planned(fu::arange(length, where) * 2);
  EXPECT_LT(cache.size(), 600U);
}

}  // namespace
}  // namespace fusile_test
