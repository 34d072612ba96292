#include <latch>
#include <thread>

#include <fusile/algorithms.hpp>
#include <fusile/on_host.hpp>

#include "vectors.hpp"

namespace fusile_test {
namespace {

using namespace fu::placeholders;

TEST(VectorStorage, AppendsMoveTheVectorOnlyAFewTimes) {
  const device_ints chunk = random_ints(1000, 100);
  const auto moves_in_200_appends = [&](device_ints v) {
    int moves = 0;
    for (int turn = 0; turn < 200; ++turn) {
      const cost spent = cost_of([&] {
        v.insert(v.end(), chunk.begin(), chunk.end());
        fu::eval(v);
      });
      moves += spent.extra_bytes > 0;
    }
    EXPECT_EQ(fu::reduce(v.begin(), v.end()), 200 * fu::reduce(chunk.begin(), chunk.end()));
    return moves;
  };
  EXPECT_LE(moves_in_200_appends({}), 14);
  device_ints reserved;
  reserved.reserve(200'000);
  EXPECT_EQ(moves_in_200_appends(std::move(reserved)), 0);
}

TEST(VectorStorage, RowsAreUpdatedWithoutACopyOfTheRest) {
  constexpr int rows = 100;
  constexpr int width = 500;
  ints expected = random_ints(rows * width, 1000);
  device_ints v = expected;
  const cost spent = cost_of([&] {
    for (int row = 0; row < rows; ++row) {
      const auto first = v.begin() + row * width;
      fu::transform(first, first + width, first, _1 * 2);
      if (row % 2 == 0) fu::inclusive_scan(first, first + width, first);
      if (row % 3 == 0) fu::replace_if(first, first + width, _1 > 900, 0);
    }
    fu::eval(v);
  });
  EXPECT_LT(spent.extra_bytes, rows * width * sizeof(int) / 2);
  for (int row = 0; row < rows; ++row) {
    const std::span part(&expected[row * width], width);
    for (int& value : part) value *= 2;
    if (row % 2 == 0) std::partial_sum(part.begin(), part.end(), part.begin());
    if (row % 3 == 0) std::ranges::replace_if(part, [](int value) { return value > 900; }, 0);
  }
  EXPECT_TRUE(has(v, expected));
}

TEST(VectorStorage, ThreadsKeepEachOthersWrites) {
  constexpr int columns = 5;
  constexpr int rows = 200;
  constexpr int rounds = 30;
  device_ints v(columns * rows);
  std::latch start(columns);
  const auto work = [&](int column) {
    const auto strided = fu::make_strided_iterator(v.begin() + column, columns);
    const auto places = fu::make_strided_iterator(fu::make_counting_iterator(column), columns);
    const auto indexed = fu::make_permutation_iterator(v.begin(), places);
    start.arrive_and_wait();
    for (int round = 0; round < rounds; ++round) {
      if (column == 0) fu::transform(strided, strided + rows, strided, _1 + 1);
      if (column == 1) fu::transform_if(strided, strided + rows, strided, _1 + 1, _1 >= 0);
      if (column == 2) fu::transform(indexed, indexed + rows, indexed, _1 + 1);
      if (column == 3) fu::for_each_n(strided, rows, fu::on_host([](int& x) { ++x; }));
      for (int row = 0; column == 4 && row < rows; ++row) strided[row] = round + 1;
    }
  };
  {
    std::vector<std::jthread> threads(columns);
    for (int column = 0; column < columns; ++column) threads[column] = std::jthread(work, column);
  }
  EXPECT_TRUE(has(v, ints(columns * rows, rounds)));
}

TEST(VectorStorage, NamedReferencesSwapTheirElements) {
  device_ints v{1, 2, 3, 4};
  auto a = v[0];
  auto b = v[1];
  using std::swap;
  swap(a, b);
  EXPECT_TRUE(has(v, {2, 1, 3, 4}));
  std::swap(a, b);
  EXPECT_TRUE(has(v, {1, 2, 3, 4}));
  const auto halves = fu::make_zip_iterator(v.begin(), v.begin() + 2);
  auto first = halves[0];
  auto second = halves[1];
  swap(first, second);
  EXPECT_TRUE(has(v, {2, 1, 4, 3}));
}

TEST(VectorStorage, IteratorsOfDifferentVectorsDiffer) {
  device_ints v(3);
  device_ints w(3);
  EXPECT_FALSE(v.begin() == w.begin());
  EXPECT_TRUE(v.cbegin() != w.begin());
  EXPECT_TRUE(v.rbegin() != w.rbegin());
  EXPECT_TRUE(v.begin() != device_ints::iterator());
  EXPECT_TRUE(fu::make_zip_iterator(v.begin(), v.begin()) !=
              fu::make_zip_iterator(v.begin(), w.begin()));
  EXPECT_NE(v.begin() < w.begin(), w.begin() < v.begin());
}

TEST(VectorStorage, TuplesAreReadThroughAView) {
  const fu::device_vector<std::tuple<int, std::pair<float, bool>>> table{{1, {.5F, true}},
                                                                         {2, {4.F, false}}};
  fu::device_vector<float> out(3);
  fu::tabulate(out.begin(), out.end(), [rows = table.view()](auto i) {
    const auto [count, rest] = rows[i];
    return fu::where(rest.second, count * rest.first, count + rest.first);
  });
  EXPECT_TRUE(has(out, {.5F, 6.F, 0.F}));
}

template <class It>
constexpr bool takes_writes = requires(It it) { *it = typename It::value_type(); };

using pairs = fu::device_vector<int_pair>;
static_assert(takes_writes<pairs::iterator> && !takes_writes<pairs::const_iterator>);
static_assert(!takes_writes<fu::constant_iterator<int_pair>>);
static_assert(takes_writes<fu::zip_iterator<std::tuple<pairs::iterator, device_ints::iterator>>>);
static_assert(
    !takes_writes<fu::zip_iterator<std::tuple<pairs::iterator, device_ints::const_iterator>>>);

}  // namespace
}  // namespace fusile_test
