#include <complex>

#include "samples.hpp"

// As in LAPACK's own tests, an error is measured in the 1-norm, relative to the matrix's norm times
// its order times the type's epsilon. Those allow 30.
namespace fusile_test {
namespace {

namespace linalg = fu::linalg;
using namespace std::complex_literals;
using fu::array;

constexpr double threshold = 10;

array adjoint(const array& x) { return conj(linalg::matrix_transpose(x)); }
std::int64_t rows_of(const array& x) { return x.shape()[x.ndim() - 2]; }
std::int64_t columns_of(const array& x) { return x.shape()[x.ndim() - 1]; }

double scaled_error(const array& found, const array& expected, fu::dtype type) {
  const array error =
      linalg::matrix_norm(found - expected, 1) / maximum(linalg::matrix_norm(expected, 1), 1e-300);
  return max(error).item<double>() /
         static_cast<double>(std::max(rows_of(found), columns_of(found))) / epsilon(type);
}

double orthogonality(const array& columns) {
  const array q = widened(columns);
  const array error =
      linalg::matrix_norm(matmul(adjoint(q), q) - fu::eye(columns_of(q), host()), 1);
  return max(error).item<double>() / static_cast<double>(rows_of(q)) / epsilon(columns.dtype());
}

/// With these singular values.
array with_spectrum(std::int64_t m, std::int64_t n, const array& values, fu::dtype type) {
  const auto basis = [&](std::int64_t length, int seed) {
    return linalg::qr(random_numbers({length, values.size()}, type, seed)).q;
  };
  return matmul(basis(m, 1) * values, adjoint(basis(n, 2)));
}

array falling(std::int64_t count, double last) {
  return pow(last, fu::linspace(0, 1, count, fu::f64, host()));
}

/// One batch of the kinds of matrix that break factorisations.
array hard_matrices(std::int64_t m, std::int64_t n, fu::dtype type) {
  const std::int64_t fewer = std::min(m, n);
  const array plain = random_numbers({m, n}, type);
  const double far = component_type(type) == fu::f32 ? 1e25 : 1e200;
  return fu::stack({plain, plain * far, plain / far, plain * falling(n, epsilon(type)), plain * 0,
                    plain * 0 + 1, fu::eye(m, n, host()),
                    with_spectrum(m, n, falling(fewer, epsilon(type)), type),
                    with_spectrum(m, n, falling(fewer, 1), type),
                    with_spectrum(m, n, falling((fewer + 1) / 2, 0.5), type)});
}

struct sample {
  std::int64_t m;
  std::int64_t n;
  fu::dtype type;
};

std::ostream& operator<<(std::ostream& out, const sample& of) {
  return out << of.m << " by " << of.n << " in " << of.type;
}

/// The largest take several panels, or on the CPU several blocks.
std::vector<sample> samples() {
  const std::int64_t large = fu::default_device() == host() ? 300 : 40;
  return {{1, 1, fu::f32},      {9, 5, fu::f32}, {4, 7, fu::c64}, {large + 3, large, fu::f32},
          {35, large, fu::c64}, {7, 6, fu::f64}, {5, 5, fu::c128}};
}

TEST(Linalg, QrHasSmallResidualsAndOrthonormalColumns) {
  for (const sample& next : samples()) {
    const array a = on_device(hard_matrices(next.m, next.n, next.type), next.type);
    for (const linalg::mode size : {linalg::mode::reduced, linalg::mode::complete}) {
      const auto [q, r] = linalg::qr(a, size);
      ASSERT_EQ(columns_of(q), size == linalg::mode::complete ? next.m : std::min(next.m, next.n));
      const array upper = widened(r);
      EXPECT_LT(scaled_error(matmul(widened(q), upper), widened(a), next.type), threshold) << next;
      EXPECT_LT(orthogonality(q), threshold) << next;
      EXPECT_TRUE(
          (all(upper == triu(upper)) && all(diagonal(upper) == abs(diagonal(upper)))).item<bool>())
          << next;
    }
  }
}

TEST(Linalg, SvdHasSmallResidualsAndOrthonormalVectors) {
  for (const sample& next : samples()) {
    const array a = on_device(hard_matrices(next.m, next.n, next.type), next.type);
    const auto [u, s, vh] = linalg::svd(a);
    ASSERT_EQ(s.dtype(), component_type(next.type));
    const array values = expand_dims(widened(s), 1);
    EXPECT_LT(scaled_error(matmul(widened(u) * values, widened(vh)), widened(a), next.type),
              threshold)
        << next;
    EXPECT_LT(std::max(orthogonality(u), orthogonality(adjoint(vh))), threshold) << next;
    EXPECT_TRUE(all(fu::sort(abs(values), -1, true) == values).item<bool>()) << next;
    EXPECT_LT(scaled_error(expand_dims(widened(linalg::svdvals(a)), 1), values, next.type),
              threshold)
        << next;
  }
  const auto [u, s, vh] =
      linalg::svd(on_device(hard_matrices(4, 7, fu::c64), fu::c64), linalg::mode::complete);
  ASSERT_EQ(vh.shape(), fu::shape({10, 7, 7}));
  EXPECT_LT(orthogonality(vh), threshold);
}

TEST(Linalg, EighHasSmallResidualsAndReadsOnlyTheLowerTriangle) {
  for (const sample& next : samples()) {
    const array x = hard_matrices(next.m, next.m, next.type);
    const array a = on_device(x + adjoint(x), next.type);
    const array spoilt = a + triu(fu::full({next.m, next.m}, NAN), 1);
    const auto [values, vectors] = linalg::eigh(spoilt);
    const array w = expand_dims(widened(values), 1);
    const array v = widened(vectors);
    EXPECT_LT(scaled_error(matmul(v * w, adjoint(v)), widened(a), next.type), threshold) << next;
    EXPECT_LT(orthogonality(vectors), threshold) << next;
    EXPECT_TRUE(all(fu::sort(w) == w).item<bool>()) << next;
    EXPECT_LT(scaled_error(expand_dims(widened(linalg::eigvalsh(a)), 1), w, next.type), threshold)
        << next;
  }
}

TEST(Linalg, CholeskyAndTriangularSolvesHaveSmallResiduals) {
  for (const sample& next : samples()) {
    const array x =
        random_numbers({2, next.n, 2 * next.n}, next.type) * expand_dims(falling(next.n, 1e-8), 1);
    const array a = on_device(matmul(x, adjoint(x)), next.type);
    const array factor = linalg::cholesky(a + triu(fu::full({next.n, next.n}, NAN), 1));
    const array lower = widened(factor);
    EXPECT_TRUE(all(lower == tril(lower)).item<bool>()) << next;
    EXPECT_LT(scaled_error(matmul(lower, adjoint(lower)), widened(a), next.type), threshold)
        << next;

    const array upper = linalg::solve_triangular(factor, a, linalg::triangle::lower);
    EXPECT_LT(scaled_error(widened(upper), adjoint(lower), next.type), threshold) << next;
    const array ones = linalg::solve_triangular(linalg::cholesky(a, linalg::triangle::upper),
                                                adjoint(factor), linalg::triangle::upper);
    EXPECT_LT(scaled_error(widened(ones), fu::eye(next.n, host()), next.type), threshold) << next;
  }
  const array a = fu::asarray({0.F, 9.F, 2.F, 0.F}).reshape({2, 2});
  EXPECT_TRUE(holds(linalg::solve_triangular(a, fu::asarray({1.F, 5.F}), linalg::triangle::lower,
                                             linalg::diagonal_of::ones),
                    {1, 3}));
  EXPECT_ERROR(linalg::solve_triangular(a, fu::ones(2), linalg::triangle::upper),
               "solve_triangular: the matrix of shape (2, 2) is singular: element 0");
}

/// A GPU shares the panels of these among workgroups, or hands them to its vendor's library.
TEST(Linalg, SingleLargeMatricesHaveSmallResiduals) {
  for (const sample& next : {sample{700, 150, fu::f32}, {140, 100, fu::c64}}) {
    const array graded = with_spectrum(next.m, next.n, falling(next.n, 1e-9), next.type);
    const array a = on_device(graded, next.type);
    const auto error = [&](const array& found, const array& expected) {
      return scaled_error(found, widened(expected), next.type);
    };
    const auto [q, r] = linalg::qr(a, linalg::mode::complete);
    EXPECT_LT(std::max(error(matmul(widened(q), widened(r)), a), orthogonality(q)), threshold)
        << next;

    const auto [u, s, vh] = linalg::svd(adjoint(a));
    EXPECT_LT(error(matmul(widened(u) * widened(s), widened(vh)), adjoint(a)), threshold) << next;
    EXPECT_LT(std::max(orthogonality(u), orthogonality(adjoint(vh))), threshold) << next;

    const array h =
        on_device(matmul(adjoint(graded), graded) + fu::eye(next.n, host()) / 8, next.type);
    const auto [w, v] = linalg::eigh(h);
    EXPECT_LT(error(matmul(widened(v) * widened(w), adjoint(widened(v))), h), threshold) << next;
    const array lower = widened(linalg::cholesky(h));
    EXPECT_LT(error(matmul(lower, adjoint(lower)), h), threshold) << next;
    EXPECT_ERROR(linalg::cholesky(h - 2 * (fu::arange(next.n) == 80) * fu::eye(next.n)),
                 "first 81 rows");

    const array square =
        on_device(with_spectrum(300, 300, falling(300, 0.25), next.type), next.type);
    EXPECT_LT(error(matmul(widened(square), widened(linalg::inv(square))), fu::eye(300)), threshold)
        << next;
  }
}

TEST(Linalg, InversesAndDeterminantsAgreeWithTheSpectrum) {
  for (const sample& next : samples()) {
    const array values = 2 * falling(next.n, 0.25);
    const array a = on_device(with_spectrum(next.n, next.n, values, next.type), next.type);
    EXPECT_LT(scaled_error(matmul(widened(a), widened(linalg::inv(a))), fu::eye(next.n, host()),
                           next.type),
              threshold)
        << next;
    const auto [sign, logarithm] = linalg::slogdet(a);
    const double allowed = threshold * static_cast<double>(next.n) * epsilon(next.type);
    EXPECT_NEAR(logarithm.item<double>(), sum(log(values)).item<double>(), allowed) << next;
    EXPECT_LT(abs(linalg::det(a) - sign * exp(logarithm)).item<double>(), allowed) << next;
  }
}

TEST(Linalg, DeterminantsHaveTheirSignAndRange) {
  const array a =
      fu::asarray({0, 2, 0, 0, 0, 3, 4, 0, 0, 0, 2, 0, 3, 0, 0, 0, 0, 4, 1, 2, 3, 2, 4, 6, 1, 0, 1})
          .reshape({3, 3, 3});
  EXPECT_TRUE(matches(linalg::det(a), listed(fu::f64, {24, -24, 0})));
  const auto [sign, logarithm] = linalg::slogdet(a.astype(fu::f32));
  EXPECT_TRUE(holds(sign, {1, -1, 0}));
  EXPECT_TRUE(holds(logarithm, {std::log(24.L), std::log(24.L), -inf}, {.ulps = 4}));
  EXPECT_EQ(linalg::det(a.slice({1}).astype(fu::f32) * 1i).item<std::complex<double>>(), 24i);
  EXPECT_TRUE(
      holds(linalg::det(fu::eye(4) * fu::asarray({0x1p100F, 0x1p100F, 0x1p-100F, 0x1p-99F})), {2}));
}

TEST(Linalg, LeastSquaresAreRightWhereTheNormalEquationsFail) {
  for (const fu::dtype type : {fu::f32, fu::c64, fu::f64}) {
    // The square of this condition number is far past 1 / epsilon.
    const double condition = std::pow(epsilon(type), -0.65);
    const array a = with_spectrum(60, 6, falling(6, 1 / condition), type);
    const array x = random_numbers({6, 2}, type);
    const array found = linalg::lstsq(on_device(a, type), on_device(matmul(a, x), type));
    EXPECT_LT(scaled_error(widened(found), x, type), condition) << type;
  }
}

TEST(Linalg, RankDeficientSystemsGetTheShortestSolution) {
  for (const auto& [m, n] : {std::pair(9, 5), {5, 9}}) {
    const array a = with_spectrum(m, n, falling(3, 0.25), fu::c64);
    const array inverse = with_spectrum(m, n, falling(3, 4), fu::c64);
    const array b = random_numbers({2, m, 1}, fu::f32);
    EXPECT_EQ(linalg::matrix_rank(on_device(a, fu::c64)).item<int>(), 3);
    EXPECT_EQ(linalg::matrix_rank(on_device(a, fu::c64), 0.3).item<int>(), 2);
    EXPECT_LT(scaled_error(widened(linalg::pinv(on_device(a, fu::c64))), adjoint(inverse), fu::c64),
              threshold);
    EXPECT_LT(scaled_error(widened(linalg::lstsq(on_device(a, fu::c64), on_device(b, fu::f32))),
                           matmul(adjoint(inverse), b), fu::c64),
              threshold);
  }
  EXPECT_TRUE(
      holds(linalg::lstsq(fu::zeros({9, 5}), fu::ones(9)), {0, 0, 0, 0, 0}, {.any_zero = true}));
}

TEST(Linalg, HasEachNormPowersAndCrossProducts) {
  const array a = fu::asarray({3.F, 0.F, -4.F, 5.F}).reshape({2, 2});
  const real root_five = std::sqrt(5.L);
  for (const auto& [order, expected] : {std::pair<double, real>(1, 7),
                                        {-1, 5},
                                        {HUGE_VAL, 9},
                                        {-HUGE_VAL, 3},
                                        {2, 3 * root_five},
                                        {-2, root_five}}) {
    EXPECT_TRUE(holds(linalg::matrix_norm(a, order), {expected}, {.ulps = 4})) << order;
  }
  EXPECT_TRUE(holds(linalg::matrix_norm(a), {std::sqrt(50.L)}, {.ulps = 2}));
  EXPECT_TRUE(matches(linalg::matrix_norm(a, linalg::nuclear, fu::keepdims),
                      {fu::f32, {1, 1}, {4 * root_five}}, {.ulps = 4}));
  EXPECT_ERROR(linalg::matrix_norm(a, 3), "matrix_norm: the order is 3");

  const array fibonacci = fu::asarray({1, 1, 1, 0}).reshape({2, 2});
  EXPECT_TRUE(matches(linalg::matrix_power(fibonacci, 10), {fu::i32, {2, 2}, {89, 55, 55, 34}}));
  EXPECT_TRUE(holds(linalg::matrix_power(fibonacci, -3), {-1, 2, 2, -3}));
  EXPECT_TRUE(holds(linalg::matrix_power(fibonacci, 0), {1, 0, 0, 1}));
  EXPECT_TRUE(
      holds(linalg::cross(fu::eye(2, 3, fu::i32), fu::asarray({1, 2, 3})), {0, -3, 2, 3, 0, -1}));
}

TEST(Linalg, TakesEmptyMatricesAndBatches) {
  for (const fu::shape& lengths : {fu::shape{0, 0}, {0, 3, 3}, {2, 0, 0}}) {
    const array a = fu::zeros(lengths);
    for (const array& result : {linalg::cholesky(a), linalg::inv(a), linalg::pinv(a),
                                linalg::eigh(a).eigenvectors, linalg::qr(a).q, linalg::svd(a).vh}) {
      EXPECT_EQ(result.shape(), lengths);
    }
    EXPECT_TRUE(
        all(linalg::det(a) == 1 && linalg::matrix_rank(a) == 0 && linalg::matrix_norm(a, 2) == 0)
            .item<bool>());
  }
  const array a = fu::zeros({2, 0});
  EXPECT_TRUE(matches(linalg::qr(a, linalg::mode::complete).q, {fu::f32, {2, 2}, {1, 0, 0, 1}}));
  EXPECT_EQ(linalg::svd(a).u.shape(), fu::shape({2, 0}));
  EXPECT_TRUE(matches(linalg::lstsq(transpose(a), fu::zeros(0)), listed(fu::f32, {0, 0})));
}

TEST(Linalg, NanSpoilsOnlyItsOwnMatrix) {
  array a = broadcast_to(fu::eye(5) + 1, {3, 5, 5});
  a.set({0, 3, 1}, NAN);
  a.set({2, 2, 2}, HUGE_VAL);
  for (const array& result :
       {linalg::cholesky(a), linalg::qr(a).q, linalg::qr(a).r, linalg::eigh(a).eigenvectors,
        linalg::eigvalsh(a), linalg::svd(a).u, linalg::svdvals(a), linalg::pinv(a), linalg::det(a),
        linalg::lstsq(a, fu::ones(5))}) {
    EXPECT_TRUE(holds(mean(isnan(result).reshape({3, -1}), {1}), {1, 0, 1}));
  }
  EXPECT_ERROR(linalg::matrix_rank(a),
               "matrix_rank: matrix 0 of the batch of shape (3, 5, 5) holds NaN");
}

TEST(Linalg, NamesTheCallAndTheCause) {
  array a = broadcast_to(fu::eye(40), {2, 40, 40});
  a.set({1, 35, 35}, -1);
  EXPECT_ERROR(
      linalg::cholesky(a),
      "cholesky: matrix 1 of the batch of shape (2, 40, 40) is not positive definite in f32",
      "first 36 rows");
  EXPECT_ERROR(linalg::cholesky(fu::ones({2, 2})),
               "cholesky: the matrix of shape (2, 2) is not positive definite");
  EXPECT_ERROR(linalg::inv(fu::ones({3, 3}, fu::c64)),
               "inv: the matrix of shape (3, 3) is singular in c64: column 1");
  EXPECT_ERROR(linalg::eigh(fu::ones({2, 3})), "eigh: the matrix must be square, not (2, 3)");
  EXPECT_ERROR(linalg::svd(fu::ones(3)), "svd: shape (3) is not a matrix");
  EXPECT_ERROR(linalg::lstsq(fu::ones({4, 2}), fu::ones(2)),
               "lstsq: a matrix of shape (4, 2) needs a right-hand side of 4 rows");
  EXPECT_ERROR(linalg::pinv(fu::ones({2, 2}), -1), "pinv: the tolerance, -1,");
}

TEST(Linalg, KeepsTheTypeOfHalves) {
  for (const fu::dtype type : {fu::f16, fu::bf16}) {
    const array a = fu::asarray({4, 2, 2, 10}, type).reshape({2, 2});
    EXPECT_TRUE(matches(linalg::cholesky(a), {type, {2, 2}, {2, 0, 1, 3}}));
    EXPECT_TRUE(matches(linalg::det(a), {type, {}, {36}}));
  }
}

}  // namespace
}  // namespace fusile_test
