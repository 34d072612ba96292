#include "checks.hpp"

namespace fusile_test {
namespace {

using fu::asarray;
using fu::sparse::csr;

/// [[0, 2, 0, 1], [0, 0, 0, 0], [7, 0, 5, 0]], with its 7 in two parts.
csr example() {
  return {asarray({1, 2, 3, 5, 4}), asarray({3, 1, 0, 2, 0}), asarray({0, 2, 2, 5}), {3, 4}};
}

TEST(Sparse, MultipliesFromEitherSide) {
  const csr m = example();
  EXPECT_TRUE(matches(m.to_dense(), {fu::i32, {3, 4}, {0, 2, 0, 1, 0, 0, 0, 0, 7, 0, 5, 0}}));
  EXPECT_TRUE(matches(matmul(m, asarray({1, 10, 100, 1000})), {fu::i32, {3}, {1020, 0, 507}}));
  EXPECT_TRUE(matches(fu::matmul(asarray({1, 10, 100}), m), {fu::i32, {4}, {700, 2, 500, 1}}));
  const fu::array dense = fu::arange(8).astype(fu::i32).reshape({4, 2});
  EXPECT_TRUE(matches(matmul(m, dense), {fu::i32, {3, 2}, {10, 13, 0, 0, 20, 32}}));
  EXPECT_TRUE(
      matches(matmul(transpose(dense), transpose(m)), {fu::i32, {2, 3}, {10, 0, 20, 13, 0, 32}}));
}

TEST(Sparse, HoldsComplexNumbers) {
  using number = std::complex<double>;
  const csr m = csr::from_triplets(asarray({number(0, 1), number(2, 0)}), asarray({1, 0}),
                                   asarray({0, 1}), {2, 2});
  EXPECT_THAT(matmul(transpose(m), asarray({number(1, 1), number(0, 3)})).to_vector<number>(),
              testing::ElementsAre(-3., number(2, 2)));
  EXPECT_THAT(m.to_dense().to_vector<number>(), testing::ElementsAre(0., 2., number(0, 1), 0.));
}

TEST(Sparse, TakesTripletsWithVeryUnevenRows) {
  constexpr std::int64_t count = 100'000;
  for (const std::int64_t height : {40, 3000}) {
    fu::random::philox generator(height);
    const fu::array rows =
        stored((pow(fu::random::uniform(generator, {count}), 12) * (height - 1)).astype(fu::u16));
    const fu::array columns = stored(fu::random::integers(generator, {count}, 0, 500));
    const fu::array values =
        stored(fu::random::integers(generator, {count}, -3, 4).astype(fu::f32));
    const fu::array x = stored(fu::random::integers(generator, {500, 3}, -3, 4).astype(fu::f32));

    const std::vector<int> row = rows.to_vector<int>();
    const std::vector<int> column = columns.to_vector<int>();
    const std::vector<int> value = values.to_vector<int>();
    const std::vector<int> dense = x.to_vector<int>();
    std::vector<real> expected(3 * height);
    for (std::int64_t i = 0; i < count; ++i) {
      for (const int j : {0, 1, 2}) expected[3 * row[i] + j] += value[i] * dense[3 * column[i] + j];
    }
    const csr m = csr::from_triplets(values, rows, columns, {height, 500});
    EXPECT_TRUE(holds(matmul(m, x), expected, {.any_zero = true})) << height;
    EXPECT_TRUE(all(matmul(m, x.slice({fu::range(), 1})) == matmul(m, x).slice({fu::range(), 1}))
                    .item<bool>());
  }
}

TEST(Sparse, StoresNoTermAndTransposesOnce) {
  constexpr std::int64_t n = 20'000;
  const csr m(fu::ones(8 * n), fu::arange(8 * n) % n, fu::arange(n + 1) * 8, {n, n});
  const fu::array x = stored(fu::ones(n));
  const cost spent = cost_of([&] { EXPECT_TRUE(all(matmul(m, x) == 8).item<bool>()); });
  EXPECT_LT(spent.extra_bytes, 8U * n);
  EXPECT_GT(cost_of([&] { transpose(m); }).launches, 0U);
  EXPECT_EQ(cost_of([&] { transpose(m); }).launches, 0U);
}

TEST(Sparse, MayBeEmptyOrHuge) {
  const fu::array none = fu::zeros(0, fu::i32);
  const csr blank = csr::from_triplets(fu::zeros(0), none, none, {2, 3});
  EXPECT_TRUE(matches(matmul(blank, fu::ones(3)), {fu::f32, {2}, {0, 0}}));
  EXPECT_TRUE(matches(transpose(blank).to_dense(), {fu::f32, {3, 2}, {0, 0, 0, 0, 0, 0}}));
  EXPECT_EQ(matmul(csr(none, none, asarray({0}), {0, 5}), fu::ones({5, 2})).shape(),
            fu::shape({0, 2}));

  const std::int64_t width = std::int64_t{1} << 40;
  const csr wide(asarray({2}), asarray({width - 1}), asarray({0, 1}), {1, width});
  EXPECT_EQ(wide.columns().item<std::int64_t>(), width - 1);
}

TEST(Sparse, NamesWhatIsWrongWithItsParts) {
  const fu::array values = fu::ones(3);
  const fu::array columns = asarray({0, 1, 2});
  EXPECT_ERROR(csr(values, columns, asarray({0, 2, 1, 3}), {3, 3}),
               "csr: the row offsets are out of order: row 1 starts at 2 and ends at 1");
  EXPECT_ERROR(csr(values, columns, asarray({1, 2, 4}), {2, 3}),
               "csr: the row offsets go from 1 to 4");
  EXPECT_ERROR(csr(values, columns, asarray({0, 3}), {2, 3}),
               "csr: the row offsets should number 3, not 2");
  EXPECT_ERROR(csr(values, columns, asarray({0, 3}), {1, 2}),
               "csr: index 2 of entry 2 is out of range for 2 columns");
  EXPECT_ERROR(csr(values, values, asarray({0, 3}), {1, 3}),
               "csr: the columns are f32, not integers");
  EXPECT_ERROR(csr(values, columns, asarray({0, 3}), {1, 3, 1}), "csr: shape (1, 3, 1)");
  EXPECT_ERROR(csr::from_triplets(values, columns - 1, columns, {3, 3}),
               "from_triplets: index -1 of entry 0");
  EXPECT_ERROR(matmul(example(), values),
               "matmul: inner sizes differ: left is (3, 4), right is (3)");
  EXPECT_ERROR(matmul(fu::ones({2, 2, 3}), example()),
               "matmul: a sparse matrix takes a vector or a matrix");
}

}  // namespace
}  // namespace fusile_test
