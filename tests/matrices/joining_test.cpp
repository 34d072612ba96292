#include "checks.hpp"

// Joining, repeating and rolling arrays, and the parts of matrices.
namespace fusile_test {
namespace {

using fu::range;

constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();

fu::array numbered(const fu::shape& lengths, fu::dtype type = fu::i32) {
  return upload(counting(type, lengths));
}

/// Whether `actual` has this shape, and takes each element from the place in `x` that `trace_back`
/// turns its coordinates into.
testing::AssertionResult rearranges(const fu::array& actual, const fu::array& x,
                                    const fu::shape& lengths,
                                    const std::function<void(coordinates&)>& trace_back) {
  const host_array source = download(x);
  return matches(actual, tabulate(source.type, lengths, [&](coordinates at) {
                   trace_back(at);
                   return source.at(at);
                 }));
}

TEST(Concat, RejoinsPiecesAlongEachAxis) {
  const host_array whole = counting(fu::i32, {5, 6, 7});
  const fu::array x = upload(whole);
  for (int axis = -3; axis < 3; ++axis) {
    std::vector<fu::array> pieces;
    for (const range& part : {range(0, 1), range(1, 1), range(1, 4), range(4, {})}) {
      std::vector<fu::subscript> subscripts(3, range());
      subscripts[(axis + 3) % 3] = part;
      pieces.push_back(x.slice(subscripts));
    }
    EXPECT_TRUE(matches(concat(pieces, axis), whole)) << "axis " << axis;
  }
}

TEST(Concat, PromotesAndLeavesItsPiecesAlone) {
  const fu::array a = upload(listed(fu::i8, {-1, 2}));
  const fu::array b = upload(listed(fu::u8, {255}));
  EXPECT_TRUE(
      matches(fu::concat({a, b, flip(a), a * 3}), listed(fu::i16, {-1, 2, 255, 2, -1, -3, 6})));
  fu::array alone = fu::concat({a});
  alone.set({0}, 9);
  EXPECT_TRUE(holds(a, {-1, 2}));
  EXPECT_TRUE(matches(fu::concat({a > 0, b > 0}), listed(fu::boolean, {0, 1, 1})));
  const host_array odd = listed(fu::f16, {nan, -0.L, inf});
  EXPECT_TRUE(matches(fu::concat({upload(odd), fu::ones({0}, fu::f16)}), odd));
}

TEST(Concat, TakesManyPiecesInTheRoomOfItsResult) {
  const host_array whole = counting(fu::i32, {400, 100});
  const fu::array x = upload(whole);
  std::vector<fu::array> rows;
  rows.reserve(400);
  for (int i = 0; i < 400; ++i) rows.push_back(x.slice({i}));
  fu::array joined;
  const cost spent = cost_of([&] { joined = stored(stack(rows)); });
  EXPECT_LE(spent.launches, 401U);
  EXPECT_LT(spent.extra_bytes, 200'000U);
  EXPECT_TRUE(matches(joined, whole));
}

TEST(Concat, RefusesPiecesThatDoNotFit) {
  const fu::array a = fu::ones({2, 3});
  EXPECT_ERROR(fu::concat({}), "concat: there are no arrays");
  EXPECT_ERROR(fu::concat({a, a, transpose(a)}), "concat: array 2 has shape (3, 2)", "(2, 3)");
  EXPECT_ERROR(fu::concat({a, fu::ones({3})}), "concat: array 1 has shape (3");
  EXPECT_ERROR(fu::concat({a, a}, 2), "concat: axis 2 is out of range");
  EXPECT_ERROR(fu::concat({sum(a), sum(a)}), "concat: axis 0 is out of range");
  EXPECT_ERROR(fu::concat(std::vector(1 << 10, fu::ones({1LL << 55}))), "concat: ");
  if (fu::default_device().id() != "cpu") {
    EXPECT_ERROR(fu::concat({a, fu::ones({2, 3}, fu::device("cpu"))}), "concat: ", "cpu");
  }
}

TEST(Stack, AddsAnAxisAnywhere) {
  const fu::array x = numbered({2, 3, 4});
  for (int axis = -3; axis < 3; ++axis) {
    const int added = (axis + 3) % 3;
    const fu::shape lengths = std::array<fu::shape, 3>{{{2, 3, 4}, {3, 2, 4}, {3, 4, 2}}}[added];
    EXPECT_TRUE(
        rearranges(fu::stack({x.slice({0}), x.slice({1})}, axis), x, lengths, [&](coordinates& at) {
          std::rotate(at.begin(), at.begin() + added, at.begin() + added + 1);
        }));
  }
  EXPECT_TRUE(matches(fu::stack({min(x), max(x)}), listed(fu::i32, {0, 23})));
  EXPECT_EQ(fu::stack({fu::ones({0}), fu::ones({0})}).shape(), fu::shape({2, 0}));
}

TEST(Stack, RefusesUnequalShapes) {
  const fu::array a = fu::ones({2, 3});
  EXPECT_ERROR(fu::stack({}), "stack: there are no arrays");
  EXPECT_ERROR(fu::stack({a, fu::ones({1, 3})}), "stack: array 1 has shape (1, 3)", "the same");
  EXPECT_ERROR(fu::stack({a}, 3), "stack: axis 3", "from -3 to 2");
  EXPECT_ERROR(fu::stack({fu::ones(std::vector(16, 1))}), "stack: ", "the most axes");
}

TEST(Tile, RepeatsTheWholeAlongEachAxis) {
  const fu::array x = transpose(numbered({3, 2}));
  const auto wrap = [](coordinates& at) { at = {at[at.size() - 2] % 2, at.back() % 3}; };
  EXPECT_TRUE(rearranges(tile(x, {3, 2}), x, {6, 6}, wrap));
  EXPECT_TRUE(rearranges(tile(x, {4}), x, {2, 12}, wrap));
  EXPECT_TRUE(rearranges(tile(x, {2, 1, 2}), x, {2, 2, 6}, wrap));
  EXPECT_TRUE(matches(tile(max(x), {2}), listed(fu::i32, {5, 5})));
  EXPECT_EQ(tile(x, {0, 2}).shape(), fu::shape({0, 6}));
  EXPECT_TRUE(
      holds(tile(numbered({2}).reshape({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}), {2}),
            {0, 1, 0, 1}));
}

TEST(Repeat, RepeatsEachSlice) {
  const fu::array x = numbered({2, 3});
  EXPECT_TRUE(rearranges(repeat(x, 3, 0), x, {6, 3}, [](coordinates& at) { at[0] /= 3; }));
  EXPECT_TRUE(rearranges(repeat(x, 2, -1), x, {2, 6}, [](coordinates& at) { at[1] /= 2; }));
  EXPECT_TRUE(
      matches(repeat(transpose(x), 2), listed(fu::i32, {0, 0, 3, 3, 1, 1, 4, 4, 2, 2, 5, 5})));
  EXPECT_EQ(repeat(x, 0, 1).shape(), fu::shape({2, 0}));
}

TEST(Repeat, RefusesImpossibleCounts) {
  const fu::array x = fu::ones({2, 3});
  EXPECT_ERROR(repeat(x, -1), "repeat: ", "-1", "negative");
  EXPECT_ERROR(tile(x, {2, -3}), "tile: ", "-3", "negative");
  EXPECT_ERROR(repeat(x, most, 0), "repeat: ", "too many");
  EXPECT_ERROR(tile(x, {1LL << 40, 1LL << 40}), "tile: ");
  EXPECT_ERROR(repeat(x, 2, 2), "repeat: axis 2 is out of range");
}

TEST(Roll, WrapsAnyShift) {
  const fu::array x = numbered({4, 5});
  for (const std::int64_t shift : {0L, 1L, -1L, 4L, 5L, -13L, most, least}) {
    for (const int axis : {0, 1}) {
      const std::int64_t length = x.shape()[axis];
      EXPECT_TRUE(rearranges(
          roll(x, shift, axis), x, x.shape(),
          [&](coordinates& at) { at[axis] = (at[axis] - shift % length + length) % length; }))
          << shift << " along " << axis;
    }
  }
  EXPECT_TRUE(matches(roll(transpose(numbered({3, 2})), 1), {fu::i32, {2, 3}, {5, 0, 2, 4, 1, 3}}));
  EXPECT_EQ(roll(fu::ones({0, 2}), 3, 0).shape(), fu::shape({0, 2}));
  EXPECT_ERROR(roll(x, 1, -3), "roll: axis -3 is out of range");
}

TEST(Roll, NestsAndTakesViewsInOneKernel) {
  const fu::array x = flip(transpose(numbered({7, 3, 50})), {1});
  const fu::array rolled = roll(roll(roll(x, 9, 0), -1, 2), 1, 1);
  EXPECT_EQ(cost_of([&] { fu::eval(rolled); }).launches, 1U);
  EXPECT_TRUE(rearranges(rolled, x, x.shape(), [&](coordinates& at) {
    const std::array shifts{9, 1, -1};
    for (const int axis : {0, 1, 2}) {
      at[axis] = (at[axis] - shifts[axis] + 9 * x.shape()[axis]) % x.shape()[axis];
    }
  }));
}

TEST(Roll, PassesOverABadIndexThatIsNotRead) {
  const fu::array rolled = roll(take(numbered({3}), fu::asarray({2, 7, 1})), 1);
  EXPECT_TRUE(holds(rolled.slice({fu::range(0, 2)}), {1, 2}));
  EXPECT_ERROR(rolled.to_vector<int>(), "index 7");
}

TEST(Roll, MayReplaceItsOperand) {
  const std::int64_t n = 100'000;
  fu::array x = numbered({n});
  for (int turn = 0; turn < 3; ++turn) x = stored(roll(x, 1001));
  EXPECT_TRUE(
      rearranges(x, numbered({n}), {n}, [&](coordinates& at) { at[0] = (at[0] + n - 3003) % n; }));
}

TEST(MatrixParts, FuseIntoTheirReaders) {
  const fu::array x = numbered({300, 300});
  const fu::array v = numbered({300});
  const real total = 90'000.L * 89'999 / 2;
  const std::vector<std::pair<fu::array, real>> cases{{tile(x, {2, 3}), 6 * total},
                                                      {repeat(x, 4, 1), 4 * total},
                                                      {roll(x, 7, 1), total},
                                                      {tril(x) + triu(x, 1), total},
                                                      {outer(v, v), 44'850.L * 44'850}};
  for (const auto& example : cases) {
    const cost spent = cost_of([&] { EXPECT_TRUE(holds(sum(example.first), {example.second})); });
    EXPECT_LE(spent.launches, 2U) << example.first.shape();
    EXPECT_LT(spent.extra_bytes, 50'000U) << example.first.shape();
  }
}

TEST(MatrixParts, TrianglesKeepOneSideOfAnyDiagonal) {
  const fu::array x = permute_dims(numbered({2, 5, 3}), {0, 2, 1}) + 1;
  const host_array host = download(x);
  for (const std::int64_t offset : {0L, 1L, -1L, 4L, 5L, -3L, most, least}) {
    const auto keeping = [&](auto compare) {
      return tabulate(fu::i32, x.shape(), [&](const coordinates& at) {
        return compare(at[2] - at[1], offset) ? host.at(at) : 0;
      });
    };
    EXPECT_TRUE(matches(tril(x, offset), keeping(std::less_equal()))) << offset;
    EXPECT_TRUE(matches(triu(x, offset), keeping(std::greater_equal()))) << offset;
  }
  EXPECT_TRUE(holds(tril(upload({fu::f32, {2, 2}, {nan, nan, -0.L, inf}})), {nan, 0, -0.L, inf}));
  EXPECT_TRUE(matches(triu(fu::ones({2, 2}, fu::boolean)), {fu::boolean, {2, 2}, {1, 1, 0, 1}}));
  EXPECT_EQ(tril(fu::ones({0, 3})).shape(), fu::shape({0, 3}));
}

TEST(MatrixParts, DiagonalsAreViews) {
  const fu::array x = numbered({3, 4});
  EXPECT_EQ(cost_of([&] { fu::eval(diagonal(x)); }).launches, 0U);
  EXPECT_TRUE(holds(diagonal(x), {0, 5, 10}));
  EXPECT_TRUE(holds(diagonal(x, 2), {2, 7}));
  EXPECT_TRUE(holds(diagonal(x, -2), {8}));
  EXPECT_TRUE(holds(diagonal(flip(x, 1)), {3, 6, 9}));
  EXPECT_TRUE(matches(diagonal(x.reshape({3, 2, 2})), {fu::i32, {3, 2}, {0, 3, 4, 7, 8, 11}}));
  for (const std::int64_t outside : {4L, -3L, most, least}) {
    EXPECT_EQ(diagonal(x, outside).shape(), fu::shape({0}));
  }
}

TEST(MatrixParts, TracesAreTypedAsSums) {
  const fu::array x = upload({fu::i8, {2, 2, 2}, {100, 1, 2, 100, -1, 3, 4, -2}});
  EXPECT_TRUE(matches(trace(x), listed(sum(x).dtype(), {200, -3})));
  EXPECT_TRUE(holds(trace(x, -1), {2, 4}));
  EXPECT_TRUE(holds(trace(x, 2), {0, 0}));
  EXPECT_TRUE(matches(trace(fu::eye(1000)), {fu::f32, {}, {1000}}));
}

TEST(MatrixParts, OuterProductsPromote) {
  const fu::array a = upload(listed(fu::i8, {1, -2}));
  const fu::array b = upload(listed(fu::i32, {100, 200, 300}));
  EXPECT_TRUE(matches(outer(a, b), {fu::i32, {2, 3}, {100, 200, 300, -200, -400, -600}}));
  EXPECT_EQ(outer(a, fu::ones({0}, fu::i8)).shape(), fu::shape({2, 0}));
}

TEST(MatrixParts, RefuseTheWrongRank) {
  const fu::array v = fu::ones({3});
  EXPECT_ERROR(tril(v), "tril: ", "not a matrix");
  EXPECT_ERROR(triu(sum(v)), "triu: ", "not a matrix");
  EXPECT_ERROR(diagonal(v), "diagonal: ", "not a matrix");
  EXPECT_ERROR(trace(v), "trace: ", "not a matrix");
  EXPECT_ERROR(outer(v, fu::ones({3, 1})), "outer: both must be vectors", "(3, 1)");
}

}  // namespace
}  // namespace fusile_test
