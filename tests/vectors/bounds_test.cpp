// What is not read is not checked, and a bad index spoils only what came through it.

#include <fusile/algorithms.hpp>
#include <fusile/on_host.hpp>

#include "vectors.hpp"

namespace fusile_test {
namespace {

using namespace fu::placeholders;
using fu::get;

class Bounds : public testing::Test {
 protected:
  auto through(const device_ints& indices) {
    return fu::make_permutation_iterator(table.begin(), indices.begin());
  }

  device_ints table{10, 20, 30};
  const device_ints sparse{2, -1, 0, -1};
  device_ints out{1, 2, 3, 4};
};

TEST_F(Bounds, IndicesThatAStencilSkipsMayBeAnything) {
  const auto picked = through(sparse);
  fu::transform_if(picked, picked + 4, sparse.begin(), out.begin(), _1 + 1, _1 >= 0);
  EXPECT_TRUE(has(out, {31, 2, 11, 4}));
  fu::copy_if(picked, picked + 4, sparse.begin(), out.begin(), _1 >= 0);
  EXPECT_TRUE(has(out, {30, 10, 11, 4}));
  fu::replace_copy_if(picked, picked + 4, sparse.begin(), out.begin(), _1 < 0, 7);
  EXPECT_TRUE(has(out, {30, 7, 10, 7}));
  fu::scatter_if(picked, picked + 4, sparse.begin(),
                 fu::make_transform_iterator(sparse.begin(), _1 >= 0), out.begin());
  EXPECT_TRUE(has(out, {10, 7, 30, 7}));

  EXPECT_ERROR(fu::transform_if(picked, picked + 4, sparse.begin(), out.begin(), _1 + 1, _1 != 0),
               "transform_if", "index -1");
  EXPECT_TRUE(has(out, {10, 7, 30, 7}));
}

TEST_F(Bounds, AnEmptyTableMayBeSkippedButNotRead) {
  table.clear();
  const device_ints zeros(4);
  const auto picked = through(zeros);
  fu::transform_if(picked, picked + 4, zeros.begin(), out.begin(), _1 + 1, _1 > 0);
  EXPECT_TRUE(has(out, {1, 2, 3, 4}));
  EXPECT_ERROR(fu::reduce(picked, picked + 4), "index 0", "length 0");
}

TEST_F(Bounds, IndicesThatAFunctionPassesOverMayBeAnything) {
  const auto rows = fu::make_zip_iterator(sparse.begin(), through(sparse));
  const auto or_zero = [](auto t) { return fu::where(get<0>(t) < 0, 0, get<1>(t) * 2); };
  EXPECT_EQ(fu::transform_reduce(rows, rows + 4, or_zero, 0, std::plus<>()), 80);
  EXPECT_EQ(fu::count_if(rows, rows + 4, [](auto t) { return get<0>(t) >= 0 && get<1>(t) > 15; }),
            1);
  const auto halved = [](auto t) {
    const auto halve = [](auto /*turn*/, auto x) { return x / 2; };
    return fu::where(get<0>(t) >= 0, fu::for_loop(0, 2, get<1>(t), halve), 0);
  };
  EXPECT_EQ(fu::transform_reduce(rows, rows + 4, halved, 0, std::plus<>()), 9);
  EXPECT_ERROR(
      fu::count_if(rows, rows + 4, [](auto t) { return get<0>(t) >= 0 || get<1>(t) > 15; }),
      "index -1");
}

TEST_F(Bounds, AZipMayHangOverTheEndsWhereItIsNotUsed) {
  const auto rows = fu::make_zip_iterator(fu::make_counting_iterator(0), table.begin() - 1,
                                          table.begin(), table.begin() + 1);
  const auto smooth = [](auto t) {
    const auto [i, left, own, right] = t;
    return fu::where(i == 0, 0, left) + own + fu::where(i < 2, right, 0);
  };
  fu::transform(rows, rows + 3, out.begin(), smooth);
  EXPECT_TRUE(has(out, {30, 60, 50, 4}));

  fu::for_each_n(rows, 3, [](auto t) { get<2>(t) += fu::where(get<0>(t) > 0, get<1>(t), 0); });
  EXPECT_TRUE(has(table, {10, 30, 50}));

  const auto on_host = [](std::tuple<int, int, int, int> t) {
    return get<0>(t) == 0 ? get<3>(t) : get<1>(t);
  };
  fu::transform(rows, rows + 3, out.begin(), fu::on_host(on_host));
  EXPECT_TRUE(has(out, {30, 10, 30, 4}));

  EXPECT_ERROR(fu::transform(rows, rows + 4, out.begin(), smooth), "transform", "too short");
  EXPECT_ERROR(fu::transform(rows, rows + 3, out.begin(), [](auto t) { return get<1>(t); }),
               "too short", "position -1");
  EXPECT_ERROR(fu::count_if(rows, rows + (1LL << 50), [](auto t) { return get<2>(t) > 0; }),
               "too short");
  EXPECT_ERROR(fu::for_each_n(rows, 3, fu::on_host([](auto t) { get<1>(t) = 1; })), "outside");
  EXPECT_TRUE(has(out, {30, 10, 30, 4}));
  EXPECT_TRUE(has(table, {10, 30, 50}));
}

TEST_F(Bounds, ABadIndexSpoilsOnlyTheRangeThatItWasWrittenTo) {
  const device_ints bad{0, 7};
  const auto spoiled = [&] {
    device_ints v{1, 2, 3, 4, 5, 6};
    fu::copy_n(through(bad), 2, v.begin() + 2);
    EXPECT_ERROR(v.to_vector(), "index 7");
    return v;
  };

  device_ints v = spoiled();
  EXPECT_EQ(v[0] + v[5], 7);
  EXPECT_EQ(fu::reduce(v.begin() + 4, v.end()), 11);
  EXPECT_EQ(fu::reduce(v.begin(), v.begin() + 2, 0, fu::on_host(std::plus<>())), 3);
  EXPECT_TRUE(yields(fu::make_strided_iterator(v.begin() + 1, 3), {2, 5}));
  EXPECT_ERROR(int(v[3]), "index 7");
  fu::transform(v.begin(), v.end(), v.begin(), _1 * 2);
  v[2] = 0;
  EXPECT_ERROR(v.to_vector(), "index 7");
  v[3] = v[5] = 0;
  EXPECT_TRUE(has(v, {2, 4, 0, 0, 10, 0}));

  v = spoiled();
  fu::fill_n(v.begin() + 2, 2, 0);
  EXPECT_TRUE(has(v, {1, 2, 0, 0, 5, 6}));

  v = spoiled();
  v.insert(v.begin(), 0);
  v.erase(v.begin() + 3, v.begin() + 5);
  EXPECT_TRUE(has(v, {0, 1, 2, 5, 6}));

  EXPECT_ERROR(fu::copy_n(through(bad), 2, fu::make_strided_iterator(v.begin(), 3)), "index 7");
  EXPECT_TRUE(has(v, {0, 1, 2, 5, 6}));
}

TEST_F(Bounds, ABadIndexSpoilsOnlyItsPartOfAnArray) {
  fu::array a = fu::asarray({1, 2, 3, 4});
  a.set({fu::range(1, 3)}, take(table.array(), fu::asarray({0, 7})));
  EXPECT_ERROR(a.to_vector<int>(), "take", "index 7");
  EXPECT_EQ((a + 1).slice({3}).item<int>(), 5);
  a.set({fu::range(1, 3)}, 0);
  EXPECT_TRUE(holds(a, {1, 0, 0, 4}));
}

}  // namespace
}  // namespace fusile_test
