#include "sharded.hpp"

// Each expression is run on sharded arrays and on plain ones.
namespace fusile_test {
namespace {

using fu::range;

/// `x` is cut evenly and `y` is not. Both have the values of `whole`.
#define EXPECT_AGREEMENT(whole, tolerance, ...)                                      \
  {                                                                                  \
    const auto compute = [&]([[maybe_unused]] auto&& x, [[maybe_unused]] auto&& y) { \
      return __VA_ARGS__;                                                            \
    };                                                                               \
    EXPECT_TRUE(agrees(mpi::array(compute(mpi::shard(whole), lopsided(whole))),      \
                       compute(fu::array(whole), fu::array(whole)), tolerance))      \
        << #__VA_ARGS__ << " of " << (whole).dtype() << (whole).shape();             \
  }

fu::array integers(const fu::shape& lengths, int end, fu::dtype type = fu::i32) {
  fu::random::philox generator(7);
  return stored(fu::random::integers(generator, lengths, 0, end).astype(type));
}

fu::array normals(const fu::shape& lengths) {
  fu::random::philox generator(8);
  return stored(fu::random::normal(generator, lengths));
}

TEST(Agreement, NewArraysHaveThePlainValues) {
  for (const int rows : {0, 2, 101}) {
    fu::random::philox sharded(3, 5);
    fu::random::philox plain = sharded;
    EXPECT_TRUE(agrees(mpi::uniform(sharded, {rows, 3}), fu::random::uniform(plain, {rows, 3})));
    EXPECT_TRUE(agrees(mpi::normal(sharded, {rows}, 1, 2, fu::f64),
                       fu::random::normal(plain, {rows}, 1, 2, fu::f64)));
    EXPECT_TRUE(agrees(mpi::integers(sharded, {rows}, -5, 1LL << 40, mpi::communicator()),
                       fu::random::integers(plain, {rows}, -5, 1LL << 40)));
    EXPECT_EQ(sharded, plain);
    EXPECT_TRUE(agrees(mpi::arange(rows), fu::arange(rows)));
    EXPECT_TRUE(agrees(mpi::linspace(0, 1, rows), fu::linspace(0, 1, rows)));
    EXPECT_TRUE(agrees(mpi::full({rows, 2}, 3, fu::u8), fu::full({rows, 2}, 3, fu::u8)));
  }
}

TEST(Agreement, ElementWiseWorkBroadcastsWithPlainArrays) {
  for (const int rows : {1, 50}) {
    const fu::array whole = normals({rows, 3});
    const fu::array row = fu::asarray({1.F, 2.F, 3.F});
    EXPECT_AGREEMENT(whole, 0, sqrt(x * y + 1) - row * whole);
    EXPECT_AGREEMENT(whole, 0, fu::where(x > 0 && !(y > 1), 2 * x, clip(-y, 0.F, 1.F)));
    EXPECT_AGREEMENT(whole, 0, x - y.slice({range(0, 1)}) + y.slice({-1}));
    EXPECT_AGREEMENT(whole, 0, (x += y, x *= 3, x.astype(fu::i16) % 2));
    EXPECT_AGREEMENT(whole, 0, make_complex(x, 1) * make_complex(y, y));
    EXPECT_AGREEMENT(whole, 0,
                     fu::map<float>([](auto a, auto b, auto c) { return a * b - c; }, x, row, y));
    EXPECT_AGREEMENT(whole, 0,
                     std::get<1>(fu::map<float>([](auto a) { return std::pair(a, a + 1); }, y)));
  }
}

TEST(Agreement, ReductionsGoOverAnyAxes) {
  for (const int rows : {1, 3, 200}) {
    const fu::array counts = integers({rows, 4, 3}, 5);
    const fu::array reals = normals({rows, 4, 3});
    for (const fu::axes& along :
         {fu::axes(fu::all_axes), {0}, {-1}, {2, 0}, fu::axes(fu::keepdims)}) {
      EXPECT_AGREEMENT(counts, 0, sum(y, along) + max(y, along) - min(x, along));
      EXPECT_AGREEMENT(counts, 0,
                       argmin(y, along, fu::keepdims) + 1000 * argmax(x, along, fu::keepdims));
      EXPECT_AGREEMENT(counts, 0, count_nonzero(y, along) + all(y, along) + any(x == 4, along));
      EXPECT_AGREEMENT(counts, 1e-12, mean(y, along) + var(y, along));
      EXPECT_AGREEMENT(reals, 1e-5, stddev(y, along) + vector_norm(x, along) + mean(x, along));
    }
    EXPECT_AGREEMENT(reals, 1e-5, sqrt(x * x + 1) - mean(x, {0}));
  }
}

TEST(Agreement, ReductionsKeepTheirPromisesOnHardInput) {
  const fu::array offset = stored(normals({300}) + 1e6F);
  // One rank takes the plain function, whose running mean is rounded.
  EXPECT_TRUE(agrees(var(lopsided(offset), {0}, 1), var(offset - 1e6F, {0}, 1),
                     ranks() == 1 ? 1e-2 : 1e-5));
  fu::array gaps = normals({90, 2});
  gaps.set({range(40, {}, 20), 0}, NAN);
  EXPECT_AGREEMENT(gaps, 0, argmax(y, {0}));
  EXPECT_AGREEMENT(gaps, 1e-5, max(y, {0}) + nanmean(y, {0}));
  EXPECT_AGREEMENT(gaps, 1e-5, nansum(y) + nanmax(y));
  const fu::array halves = fu::full({6001}, 1, fu::f16);
  EXPECT_AGREEMENT(halves, 0, sum(y));
  const fu::array wide = integers({5, 70'000}, 1000);
  EXPECT_AGREEMENT(wide, 0, sum(y, {0}) + argmin(y, {0}));
  const fu::array none = fu::zeros({0, 2});
  EXPECT_AGREEMENT(none, 0, sum(x, {0}));
  EXPECT_ERROR(max(mpi::shard(none)), "max");
}

TEST(Agreement, ScansGoOnFromRankToRank) {
  for (const int rows : {2, 300}) {
    const fu::array whole = integers({rows, 2}, 1000);
    EXPECT_AGREEMENT(whole, 0, cumulative_sum(y, 0) + cumulative_sum(x, 1));
    EXPECT_AGREEMENT(whole, 0, cumulative_max(y, 0) - cumulative_min(x, 0));
    EXPECT_AGREEMENT(whole, 0, cumulative_prod(y.slice({range(), 0}) | 1, {}, fu::u8));
  }
}

TEST(Agreement, SortsAreStableAndEven) {
  fu::array reals = round(normals({500}));
  reals.set({range(3, {}, 50)}, NAN);
  reals.set({7}, -HUGE_VAL);
  for (const fu::array& whole :
       {integers({1000}, 3, fu::u8), integers({2}, 9), fu::zeros({99}, fu::boolean), reals,
        (integers({400}, 1000, fu::i64) - 500) * (1LL << 50)}) {
    for (const bool descending : {false, true}) {
      EXPECT_AGREEMENT(whole, 0, fu::sort(y, 0, descending));
      EXPECT_AGREEMENT(whole, 0, argsort(y, 0, descending));
    }
    EXPECT_NEAR(sort(lopsided(whole)).local().size(), 1. * whole.size() / ranks(), 1);
  }
  const fu::array matrix = integers({20, 3}, 9);
  EXPECT_AGREEMENT(matrix, 0, sort(y, 0) + sort(x));
}

TEST(Agreement, MasksAndIndicesChooseAndCombine) {
  const fu::array whole = integers({300}, 40);
  const fu::array table = integers({40, 2}, 1000);
  EXPECT_AGREEMENT(whole, 0, filter(x, y % 3 == 0) * 2);
  EXPECT_AGREEMENT(whole, 0, x[x > 100]);
  EXPECT_AGREEMENT(whole, 0, take(table, y, 0));
  EXPECT_AGREEMENT(whole, 0, take(y, argsort(x)) + x[y - 40] + take(x, whole));
  EXPECT_AGREEMENT(whole, 0, histogram(y, 7).counts + histogram(x, 7, 5, 30).counts);
  EXPECT_AGREEMENT(whole, 0, bincount(y) + bincount(x, y));
  using enum fu::reduction;
  for (const fu::reduction how : {sum, min, bitwise_xor}) {
    EXPECT_AGREEMENT(whole, 0, scatter_reduce(table, y, expand_dims(x, 1) + 1, how));
    EXPECT_AGREEMENT(whole, 0, scatter_reduce(y, x * 7 - 100, y, how));
    EXPECT_AGREEMENT(whole, 0, scatter_reduce(x, whole, 5, how));
  }
}

TEST(Agreement, RowsAreSlicedWrittenAndRearranged) {
  const fu::array whole = integers({23, 4}, 1000);
  for (const range& rows : {range(1, {}), range(-5, -1), range(2, 20, 7), range({}, {}, -3),
                            range(18, 4, -1), range(9, 3)}) {
    EXPECT_AGREEMENT(whole, 0, x.slice({rows, range(1, 3)}) - 2 * y.slice({rows, range(0, 2)}));
    EXPECT_AGREEMENT(whole, 0, (x.set({rows, 1}, y.slice({rows, 0})), x));
    EXPECT_AGREEMENT(whole, 0, (y.set({rows}, 7), y));
  }
  EXPECT_AGREEMENT(whole, 0, (x.set({-1}, y[2]), x));
  EXPECT_AGREEMENT(whole, 0, roll(y, -5, 0) + roll(x, 30, 0) + flip(y, 0));
  EXPECT_AGREEMENT(whole, 0, diff(y, 0, 2));
  EXPECT_AGREEMENT(
      whole, 0,
      (roll(x, 1, 0) * roll(x, -2, 0) - roll(x, 3, 0) + roll(x, -4, 0) + roll(x, 5, 0)) +
          (y + roll(y, 1, 0)));
  EXPECT_AGREEMENT(whole, 0, (y.set({range(1, 21, 2)}, x[range(2, 12)] + x[range(4, 14)]), y));
  EXPECT_AGREEMENT(whole, 0, fu::concat({x, y.slice({range(0, 3)})}));
  EXPECT_AGREEMENT(whole, 0, fu::stack({x, y}, -1).reshape({-1, 46}));
}

TEST(Agreement, TallProductsSumOverTheRows) {
  const fu::array whole = normals({200, 5});
  const fu::array weights = normals({5, 2});
  EXPECT_AGREEMENT(whole, 1e-4, matmul(y, weights));
  EXPECT_AGREEMENT(whole, 1e-4, matmul(transpose(x), y));
  EXPECT_AGREEMENT(whole, 1e-4, matmul(transpose(whole), y) + matmul(x.slice({range(), 0}), y));
  EXPECT_AGREEMENT(whole, 1e-4, vecdot(x, y, 0));
}

TEST(Agreement, EachCommunicatorHasItsOwnArrays) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank() % 2, 0, &half);
  const mpi::array x = mpi::arange(10 + rank() % 2, mpi::communicator(half));
  EXPECT_EQ(sum(x).item<int>(), rank() % 2 == 0 ? 45 : 55);
  EXPECT_ERROR(x + mpi::arange(x.size()),
               "operator+: the arrays belong to different communicators");
  MPI_Comm_free(&half);
}

TEST(Agreement, DISABLED_PartsOfSeveralGibibytesMove) {
  constexpr std::int64_t size = std::int64_t{9} << 29;
  const mpi::array x = (mpi::arange(size) % 251).astype(fu::u8);
  eval(x);
  const mpi::array moved = flip(x);
  EXPECT_TRUE(all(moved == (size - 1 - mpi::arange(size)) % 251).item<bool>());
}

}  // namespace
}  // namespace fusile_test
