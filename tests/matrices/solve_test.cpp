#include <cmath>
#include <random>

#include "checks.hpp"

namespace fusile_test {
namespace {

using fu::range;

fu::array matrix(std::int64_t side, std::vector<real> values, fu::dtype type = fu::f32) {
  return upload({type, {side, side}, std::move(values)});
}

fu::array drawn(const fu::shape& lengths, fu::dtype type = fu::f32) {
  fu::random::philox generator(lengths.elements());
  return stored(fu::random::uniform(generator, lengths, -1, 1, type));
}

/// Whether `solve` leaves a residual within a few roundings of the largest terms, as partial
/// pivoting does however badly `a` is conditioned. `b` has columns.
testing::AssertionResult solves(const fu::array& a, const fu::array& b, const fu::shape& lengths) {
  const host_array x = download(solve(a, b));
  if (x.lengths != lengths) return testing::AssertionFailure() << "has shape " << x.lengths;
  const host_array left = download(a);
  const host_array right = download(b);
  const std::int64_t n = a.shape()[a.ndim() - 1];
  real largest = 0;
  const host_array residual = tabulate(x.type, lengths, [&](const coordinates& at) {
    coordinates in_a = at;
    coordinates in_x = at;
    real total = -right.at(at);
    real magnitude = 0;
    for (std::int64_t k = 0; k < n; ++k) {
      in_a.back() = in_x[at.size() - 2] = k;
      total += left.at(in_a) * x.at(in_x);
      magnitude += std::fabs(left.at(in_a) * x.at(in_x));
    }
    largest = std::max(largest, magnitude);
    return std::fabs(total);
  });
  for (const real error : residual.values) {
    if (error <= 16 * ulp(largest, x.type)) continue;
    return testing::AssertionFailure() << "leaves " << error << " of terms up to " << largest;
  }
  return testing::AssertionSuccess();
}

TEST(Solve, GivesTheTextbookAnswer) {
  const fu::array a = matrix(3, {2, 1, -1, -3, -1, 2, -2, 1, 2});
  const fu::array b = fu::asarray({8.F, -11.F, -3.F});
  EXPECT_TRUE(matches(solve(a, b), listed(fu::f32, {2, 3, -1}), {.absolute = 1e-5}));
  EXPECT_TRUE(holds(a, {2, 1, -1, -3, -1, 2, -2, 1, 2}));
  EXPECT_TRUE(holds(b, {8, -11, -3}));
}

TEST(Solve, PivotsOnTheLargestOfAColumn) {
  const fu::array b = fu::asarray({1.F, 2.F});
  EXPECT_TRUE(holds(solve(matrix(2, {0, 1, 1, 0}), b), {2, 1}));
  EXPECT_TRUE(holds(solve(matrix(2, {1e-20, 1, -1, 1}), b), {-1, 1}, {.ulps = 2}));

  // Every pivot of the first panel lies below it.
  const host_array sides = counting(fu::f32, {70});
  EXPECT_TRUE(matches(flip(solve(flip(fu::eye(70), 0), upload(sides))), sides, {.any_zero = true}));
}

TEST(Solve, CoversTheEdgesOfPanels) {
  for (const int n : {1, 2, 31, 32, 33, 100}) {
    EXPECT_TRUE(solves(drawn({n, n}), drawn({n, 3}), {n, 3})) << n;
  }
}

TEST(Solve, BroadcastsBatchesAndReadsViews) {
  EXPECT_TRUE(solves(drawn({2, 1, 5, 5}), drawn({3, 5, 2}), {2, 3, 5, 2}));
  EXPECT_TRUE(solves(transpose(drawn({5, 5})), flip(drawn({5, 2})), {5, 2}));
  const fu::array scales = fu::asarray({1.F, 2.F}).reshape({2, 1, 1});
  EXPECT_TRUE(matches(solve(fu::eye(2) * scales, fu::asarray({4.F, 6.F})),
                      {fu::f32, {2, 2}, {4, 6, 2, 3}}));
}

TEST(Solve, IsTypedAsAMean) {
  const fu::array a = matrix(2, {2, 0, 0, 4}, fu::f16);
  EXPECT_TRUE(matches(solve(a, fu::ones({2}, fu::f16)), listed(fu::f16, {0.5, 0.25})));
  EXPECT_TRUE(matches(solve(a.astype(fu::i32), fu::asarray({1, 1})), listed(fu::f64, {0.5, 0.25})));
  EXPECT_TRUE(solves(drawn({20, 20}, fu::f64), drawn({20, 2}, fu::f64), {20, 2}));
}

TEST(Solve, TakesEmptySystems) {
  EXPECT_EQ(solve(fu::ones({0, 0}), fu::ones({0})).shape(), fu::shape({0}));
  EXPECT_EQ(solve(fu::eye(3), fu::ones({3, 0})).shape(), fu::shape({3, 0}));
  EXPECT_EQ(solve(fu::ones({0, 3, 3}), fu::ones({3})).shape(), fu::shape({0, 3}));
}

TEST(Solve, RefusesSingularMatrices) {
  const fu::array b = fu::ones({3});
  EXPECT_ERROR(solve(fu::zeros({3, 3}), b), "solve: the matrix of shape (3, 3) is singular in f32",
               "column 0");
  EXPECT_ERROR(solve(matrix(3, {1, 2, 5, 2, 4, 1, 4, 8, 3}), b), "singular", "column 1");
  // Rounding leaves its last pivot near zero, not at it.
  EXPECT_ERROR(solve(matrix(3, {1, 2, 3, 4, 5, 6, 7, 8, 9}), b), "singular", "column 2");
  EXPECT_ERROR(solve(fu::stack({fu::eye(3), fu::ones({3, 3})}), b), "matrix 1 of the batch");

  fu::array large = drawn({100, 100});
  large.set({range(), 70}, 0);
  EXPECT_ERROR(solve(large, fu::ones({100})), "singular", "column 70");
  large = drawn({100, 100});
  large.set({80}, large.slice({3}));
  EXPECT_ERROR(solve(large, fu::ones({100})), "singular");
  large = drawn({100, 100});
  large.set({range(), 60}, large.slice({range(), 5}));
  EXPECT_ERROR(solve(large, fu::ones({100})), "singular", "column 60");
  large = drawn({100, 100});
  large.set({range(), 99}, large.slice({range(), 0}) - large.slice({range(), 1}));
  EXPECT_ERROR(solve(large, fu::ones({100})), "singular", "column 99");
}

TEST(Solve, DoesNotMistakeScaleForSingularity) {
  const fu::array a = matrix(2, {0x1p-60, 0x1p-60, 0x1p40, -0x1p40});
  EXPECT_TRUE(holds(solve(a, fu::asarray({0x3p-60F, 0x1p40F})), {2, 1}, {.ulps = 2}));
  EXPECT_TRUE(
      holds(solve(matrix(2, {1, 1, 1, 1 + 0x1p-18}), fu::asarray({0.F, 1.F})), {-0x1p18, 0x1p18}));
}

TEST(Solve, JudgesABlockAloneAndInALargeMatrixAlike) {
  for (const bool is_dense : {false, true}) {
    fu::array a = fu::eye(200) + drawn({200, 200}) * (is_dense ? 0.02 : 0);
    a.set({range(7, 9)}, 0);
    a.set({range(7, 9), range(7, 9)}, matrix(2, {1, 1, 1, 1 + 0x1p-16}));
    const fu::array x = solve(a, (fu::arange(200) == 8).astype(fu::f32));
    EXPECT_TRUE(holds(x.slice({range(7, 9)}), {-0x1p16, 0x1p16}, {.absolute = 1e3}));
  }
}

TEST(Solve, RefusesEveryMatrixOfDeficientRank) {
  EXPECT_ERROR(
      solve(matrix(4, {3, 3, 7, 3, -2, 7, -3, 0, -1, 4, -2, 3, 2, 6, 6, 0}), fu::ones({4})),
      "singular");
  std::mt19937 words(1);
  for (const fu::dtype type : float_types()) {
    if (size_of(type) == 2) continue;
    for (const int n : type == fu::f32 ? std::vector{2, 3, 4, 5, 100} : std::vector{20}) {
      for (int turn = 0; turn < (n < 20 ? 20 : 2); ++turn) {
        // Whole numbers give a singular matrix, and fractions one that is so but for rounding.
        const auto number = [&](const coordinates&) {
          return turn % 2 == 0 ? words() % 11 - 5.L : std::ldexp(real(words()), -31) - 1;
        };
        const host_array left = tabulate(type, {n, n - 1}, number);
        const host_array right = tabulate(type, {n - 1, n}, number);
        const host_array a = tabulate(type, {n, n}, [&](const coordinates& at) {
          real total = 0;
          for (int k = 0; k + 1 < n; ++k) {
            total += left.values[at[0] * (n - 1) + k] * right.values[k * n + at[1]];
          }
          return rounded(total, type);
        });
        EXPECT_ERROR(solve(upload(a), fu::ones({n}, type)), "singular")
            << type << ' ' << n << ' ' << turn;
      }
    }
  }
}

TEST(Solve, IsIndifferentToTheUnitsOfEquationsAndUnknowns) {
  constexpr int n = 12;
  fu::random::philox generator(2);
  const auto units = [&](const fu::shape& lengths, int reach) {
    return stored(
        pow(2.F, fu::random::integers(generator, lengths, -reach, reach + 1).astype(fu::f32)));
  };
  const fu::array dense = stored(drawn({20, n, n}) + 4 * fu::eye(n));
  for (const fu::array& plain : {dense, stored(tril(triu(dense, -1), 1)), stored(tril(dense))}) {
    for (const auto& [row_reach, column_reach] : {std::pair(100, 0), {0, 100}, {40, 40}}) {
      const fu::array rows = units({20, n, 1}, row_reach);
      const fu::array columns = units({20, 1, n}, column_reach);
      const fu::array x =
          solve(stored(plain * rows * columns), sum(plain, {2}, fu::keepdims) * rows);
      EXPECT_LT(max(abs(x.reshape({20, 1, n}) * columns - 1)).item<float>(), 1e-4)
          << row_reach << ' ' << column_reach;
    }
  }
}

TEST(Solve, PassesNanOn) {
  EXPECT_TRUE(holds(solve(matrix(2, {1, nan, 3, 4}), fu::ones({2})), {nan, nan}));
}

TEST(Solve, RefusesBadShapes) {
  EXPECT_ERROR(solve(fu::ones({3}), fu::ones({3})), "solve: ", "not a matrix");
  EXPECT_ERROR(solve(fu::ones({2, 3}), fu::ones({2})), "solve: the matrix must be square",
               "(2, 3)");
  EXPECT_ERROR(solve(fu::eye(3), fu::ones({2, 3})), "solve: ", "3 rows", "(2, 3)");
  EXPECT_ERROR(solve(fu::eye(3), fu::ones({})), "solve: ", "3 rows");
  EXPECT_ERROR(solve(fu::ones({2, 3, 3}), fu::ones({4, 3, 1})), "solve: the batch axes");
}

}  // namespace
}  // namespace fusile_test
