#include <numeric>

#include "checks.hpp"

namespace fusile_test {
namespace {

/// The device must give what the same function gives on the host.
template <class T, class F>
void expect_as_on_host(const F& f, const std::vector<T>& inputs) {
  std::vector<decltype(f(T{}))> expected;
  expected.reserve(inputs.size());
  for (const T input : inputs) expected.push_back(f(input));
  EXPECT_EQ(fu::map<T>(f, fu::asarray(inputs)).template to_vector<decltype(f(T{}))>(), expected);
}

std::vector<int> from_to(int first, int end) {
  std::vector<int> numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

TEST(Branches, ALoopsBodyCanBranch) {
  const auto collatz_steps = [](auto start) {
    const auto step = [](auto state) {
      const auto n = state.first;
      return std::pair(fu::if_else(
                           n % 2 == 0, [&] { return n / 2; }, [&] { return 3 * n + 1; }),
                       state.second + 1);
    };
    return fu::while_loop(
               std::pair(start, 0), [](auto state) { return state.first != 1; }, step)
        .second;
  };
  expect_as_on_host(collatz_steps, from_to(1, 300));
}

TEST(Branches, TheOtherArmDoesNotRun) {
  // For a number that is not positive this loop would never end.
  const auto bits_of = [](auto x) {
    const auto count = [&] {
      const auto halve = [](auto state) { return std::pair(state.first / 2, state.second + 1); };
      return fu::while_loop(
                 std::pair(x, 1), [](auto state) { return state.first != 1; }, halve)
          .second;
    };
    return fu::if_else(x > 0, count, [] { return -1; });
  };
  expect_as_on_host(bits_of, from_to(-40, 60));
  expect_as_on_host(bits_of, from_to(-40, 0));
}

TEST(Branches, NestAndGiveTuplesInTheirCommonTypes) {
  const auto classify = [](auto x) {
    const auto small = [&] {
      return fu::if_else(
          x % 3, [&] { return std::pair(x, 0.5F); }, [&] { return std::pair(7, x * x); });
    };
    const auto [count, weight] = fu::if_else(x < 50, small, [&] { return std::pair(x * x, 2); });
    return count + weight + x * x;
  };
  expect_as_on_host(classify, from_to(0, 100));
}

TEST(Branches, AConditionThatIsTheSameEverywhereMayReadATable) {
  const auto table = fu::asarray({10, 20, 30}).view<int>();
  const auto add_even_places = [=](auto x) {
    return fu::for_loop(0, 3, x, [&](auto i, auto total) {
      return fu::if_else(i % 2 == 0, [&] { return total + table[i]; }, [&] { return total; });
    });
  };
  EXPECT_TRUE(holds(fu::map<int>(add_even_places, fu::asarray({1, 2})), {41, 42}));
}

TEST(Branches, AHostConditionTracesOneArm) {
  for (const bool doubles : {false, true}) {
    const auto f = [=](auto x) {
      return fu::if_else(doubles, [&] { return 2 * x; }, [] { return 1; });
    };
    expect_as_on_host(f, from_to(0, 5));
  }
}

TEST(Branches, WorkInOperatorsAndComparators) {
  const auto larger = [](auto a, auto b) {
    return fu::if_else(a < b, [&] { return b; }, [&] { return a; });
  };
  fu::device_vector<int> v{3, 1, 4, 1, 5, 9, 2, 6};
  fu::device_vector<int> highest(v.size());
  fu::inclusive_scan(v.begin(), v.end(), highest.begin(), larger);
  EXPECT_THAT(highest.to_vector(), testing::ElementsAre(3, 3, 4, 4, 5, 9, 9, 9));

  fu::sort(v.begin(), v.end(), [](auto a, auto b) {
    return fu::if_else(a % 2 == b % 2, [&] { return a < b; }, [&] { return a % 2 == 0; });
  });
  EXPECT_THAT(v.to_vector(), testing::ElementsAre(2, 4, 6, 1, 1, 3, 5, 9));
}

TEST(Branches, AValueMayNotLeaveItsArmButAsItsResult) {
  const auto leaks = [](auto x) {
    auto kept = x;
    const auto result = fu::if_else(x > 0, [&] { return kept = x * 2; }, [&] { return x; });
    return result + kept;
  };
  EXPECT_ERROR(fu::map<int>(leaks, fu::asarray({1})), "escaped", "if_else");
}

}  // namespace
}  // namespace fusile_test
