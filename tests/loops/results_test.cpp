#include <algorithm>
#include <numeric>

#include "checks.hpp"
#include "random_loop.hpp"

// Where work is cut never changes a result. What the cuts cost is counted in
// inner/loop_costs_test.cpp, on a device whose kernels can be counted afresh for each loop.
namespace fusile_test {
namespace {

std::vector<std::vector<std::byte>> bits_of(const std::vector<fu::array>& results) {
  fu::eval(results);
  std::vector<std::vector<std::byte>> all;
  for (const fu::array& next : results) {
    next.copy_to(all.emplace_back(next.size() * size_of(next.dtype())), next.dtype());
  }
  return all;
}

void expect_same_as_with_evals(const loop_program& program, loop_run run) {
  const auto plain = bits_of(program.run(run));
  run.has_evals = true;
  EXPECT_TRUE(plain == bits_of(program.run(run)));
}

using PlainLoop = testing::TestWithParam<loop_program>;

TEST_P(PlainLoop, GivesTheBitsThatItWouldWithEvals) {
  expect_same_as_with_evals(GetParam(), {.turns = 260, .elements = 1024});
}

std::vector<loop_program> some_random_loops() {
  return {random_loop(0), random_loop(1), random_loop(2), random_loop(3)};
}

INSTANTIATE_TEST_SUITE_P(Everyday, PlainLoop, testing::ValuesIn(bench::everyday_loops()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Random, PlainLoop, testing::ValuesIn(some_random_loops()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Rows, PlainLoop, testing::ValuesIn(bench::row_loops()),
                         testing::PrintToStringParamName());

TEST(RowWrites, MatchTheHostAndLeaveEarlierViewsAlone) {
  constexpr int rows = 96;
  constexpr int width = 256;
  std::vector<int> expected(std::size_t{rows} * width);
  std::iota(expected.begin(), expected.end(), 0);
  fu::array x = fu::asarray(expected).reshape({rows, width});
  std::vector<std::pair<fu::array, std::vector<int>>> kept;
  for (int turn = 0; turn < 700; ++turn) {
    const auto row = expected.begin() + std::ptrdiff_t{turn % rows} * width;
    const auto other = expected.begin() + std::ptrdiff_t{(turn * 7 + 1) % rows} * width;
    const fu::array first = x.slice({turn % rows});
    const fu::array second = x.slice({(turn * 7 + 1) % rows});
    if (turn % 50 == 0) kept.emplace_back(first, std::vector(row, row + width));
    x.set({turn % rows}, second + 1);
    x.set({(turn * 7 + 1) % rows}, first);
    std::swap_ranges(row, row + width, other);
    if (row != other) std::for_each(row, row + width, [](int& element) { ++element; });
    if (turn % 97 != 0) continue;
    ASSERT_EQ(x.slice({turn % rows, 3}).item<int>(), row[3]);
  }
  EXPECT_EQ(x.to_vector<int>(), expected);
  for (const auto& [view, elements] : kept) EXPECT_EQ(view.to_vector<int>(), elements);
}

}  // namespace
}  // namespace fusile_test
