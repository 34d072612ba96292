#include <dlfcn.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "checks.hpp"
#include "child_process.hpp"

namespace fusile_test {
namespace {

using fu::range;

/// Each matrix of a batch, as whole numbers modulo 2^64.
struct whole_matrices {
  explicit whole_matrices(const fu::array& x) : host(download(x)) {
    for (const real value : host.values) bits.push_back(low_bits(value));
  }

  const std::uint64_t* matrix(coordinates batch) const {
    batch.insert(batch.end(), {0, 0});
    return &bits[host.position(batch)];
  }

  host_array host;
  std::vector<std::uint64_t> bits;
};

/// The exact product of matrices of whole numbers, wrapped or rounded once.
std::vector<real> exact_product(const fu::array& a, const fu::array& b, const fu::shape& batch) {
  const fu::dtype type = result_type(a.dtype(), b.dtype());
  const std::int64_t m = a.shape()[a.ndim() - 2];
  const std::int64_t k = a.shape()[a.ndim() - 1];
  const std::int64_t n = b.shape()[b.ndim() - 1];
  const whole_matrices lefts(a);
  const whole_matrices rights(b);
  std::vector<real> results;
  tabulate(type, batch, [&](const coordinates& which) {
    const std::uint64_t* left = lefts.matrix(which);
    const std::uint64_t* right = rights.matrix(which);
    for (std::int64_t i = 0; i < m; ++i) {
      for (std::int64_t j = 0; j < n; ++j) {
        std::uint64_t total = 0;
        for (std::int64_t at = 0; at < k; ++at) total += left[i * k + at] * right[at * n + j];
        results.push_back(is_float(type) ? static_cast<std::int64_t>(total) : wrapped(total, type));
      }
    }
    return 0;
  });
  return results;
}

/// Whether `matmul` gives the exact product, over these batch axes.
testing::AssertionResult multiplies(const fu::array& a, const fu::array& b,
                                    const fu::shape& batch = {}) {
  host_array expected{result_type(a.dtype(), b.dtype()), batch,
                      exact_product(a.ndim() == 1 ? expand_dims(a, 0) : a,
                                    b.ndim() == 1 ? expand_dims(b, 1) : b, batch)};
  if (a.ndim() > 1) expected.lengths.push_back(a.shape()[a.ndim() - 2]);
  if (b.ndim() > 1) expected.lengths.push_back(b.shape()[b.ndim() - 1]);
  return matches(matmul(a, b), expected, {.any_zero = true})
         << "\n  for " << a.shape() << " times " << b.shape();
}

/// Small enough that no float total of these tests is rounded.
fu::array small(const fu::shape& lengths, fu::dtype type = fu::f32) {
  static int calls = 0;
  return upload(noise(type, lengths, -7, 6 + ++calls % 3));
}

testing::AssertionResult multiplies(std::int64_t m, std::int64_t k, std::int64_t n,
                                    fu::dtype type = fu::f32) {
  return multiplies(small({m, k}, type), small({k, n}, type));
}

/// Whole numbers from -3 to 3, made on the device.
fu::array drawn(const fu::shape& lengths, fu::dtype type = fu::f32) {
  static fu::random::philox generator(2);
  return stored(floor(fu::random::uniform(generator, lengths, -3, 4)).astype(type));
}

/// For matrices too large for the host: whether (ab)w is a(bw), in integers. A product with a
/// vector is a reduction, which shares no code with a tiled product.
testing::AssertionResult associates(const fu::array& a, const fu::array& b) {
  const fu::array weights = stored((fu::arange(b.shape()[1]) % 1009 + 1).astype(fu::i32));
  const auto times = [](const fu::array& x, const fu::array& v) {
    return matmul(x.astype(fu::i32), v);
  };
  return holds(count_nonzero(times(matmul(a, b), weights) != times(a, times(b, weights))), {0})
         << "\n  for " << a.dtype() << ' ' << a.shape() << " times " << b.shape();
}

testing::AssertionResult multiplies_drawn(std::int64_t m, std::int64_t k, std::int64_t n,
                                          fu::dtype type = fu::f32) {
  return associates(drawn({m, k}, type), drawn({k, n}, type));
}

/// A view with `margin` elements on each side, which would spoil any total that they joined.
fu::array amid_nan(std::int64_t rows, std::int64_t columns, std::int64_t margin) {
  host_array all = noise(fu::f32, {rows + 2 * margin, columns + 2 * margin}, -7, 7);
  all = tabulate(fu::f32, all.lengths, [&](const coordinates& at) {
    const bool is_inside =
        std::min(at[0], at[1]) >= margin && at[0] < margin + rows && at[1] < margin + columns;
    return is_inside ? all.at(at) : nan;
  });
  return upload(all).slice({range(margin, margin + rows), range(margin, margin + columns)});
}

TEST(Matmul, GivesTheTextbookAnswers) {
  const fu::array a = fu::asarray({1, 2, 3, 4, 5, 6}).reshape({2, 3});
  const fu::array v = fu::asarray({1, 0, -1});
  EXPECT_TRUE(matches(matmul(a, transpose(a)), {fu::i32, {2, 2}, {14, 32, 32, 77}}));
  EXPECT_TRUE(matches(matmul(a, v), {fu::i32, {2}, {-2, -2}}));
  EXPECT_TRUE(matches(matmul(fu::asarray({1, 10}), a), {fu::i32, {3}, {41, 52, 63}}));
  EXPECT_TRUE(matches(matmul(v, v), {fu::i32, {}, {2}}));
}

TEST(Matmul, PairsEveryRank) {
  const std::vector<fu::shape> lefts{{36}, {12, 36}, {3, 12, 36}};
  const std::vector<fu::shape> rights{{36}, {36, 20}, {3, 36, 20}};
  for (const fu::shape& left : lefts) {
    for (const fu::shape& right : rights) {
      const bool is_batched = std::max(left.size(), right.size()) == 3;
      EXPECT_TRUE(multiplies(small(left), small(right), is_batched ? fu::shape{3} : fu::shape{}));
    }
  }
}

TEST(Matmul, BroadcastsBatches) {
  EXPECT_TRUE(multiplies(small({2, 1, 12, 8}), small({3, 8, 12}), {2, 3}));
  EXPECT_TRUE(multiplies(small({4, 1, 12, 8}), small({1, 3, 8, 12}), {4, 3}));
  EXPECT_TRUE(multiplies(small({2, 3, 12, 8}), small({2, 3, 8, 12}), {2, 3}));
  EXPECT_TRUE(multiplies(small({2, 1, 2, 5}), small({3, 5, 2}), {2, 3}));
  EXPECT_TRUE(multiplies(flip(small({3, 12, 8}), 0), small({8, 12}), {3}));
  EXPECT_TRUE(multiplies(permute_dims(small({12, 3, 8}), {1, 0, 2}), small({8, 12}), {3}));
}

TEST(Matmul, TakesTheMostAxes) {
  const fu::shape batch{2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3};
  EXPECT_TRUE(multiplies(small({2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 12, 8}),
                         small({3, 8, 12}), batch));
}

TEST(Matmul, TakesEveryFloatType) {
  for (const fu::dtype type : float_types()) {
    EXPECT_TRUE(multiplies(36, 72, 40, type));
    EXPECT_TRUE(multiplies(transpose(small({70, 33}, type)), transpose(small({35, 70}, type))));
    EXPECT_TRUE(multiplies(small({33, 70}, type), small({70}, type)));
  }
}

TEST(Matmul, WrapsEveryIntegerType) {
  for (const fu::dtype type : integer_types()) {
    std::uint64_t bits = 0;
    const auto any_value = [&](const coordinates&) {
      return wrapped(bits += 0x9e3779b97f4a7c15, type);
    };
    const fu::array a = upload(tabulate(type, {33, 40}, any_value));
    EXPECT_TRUE(multiplies(a, upload(tabulate(type, {40, 36}, any_value))));
    EXPECT_TRUE(multiplies(a, upload(tabulate(type, {40}, any_value))));
  }
}

TEST(Matmul, PromotesItsOperands) {
  EXPECT_TRUE(multiplies(small({12, 8}, fu::f16), small({8, 12}, fu::f32)));
  // Lengths that are multiples of 8 go to the matrix units of a device that has them.
  const fu::array halves = small({2, 136, 72}, fu::f16);
  const fu::array others = small({72, 264}, fu::f16);
  EXPECT_TRUE(multiplies(halves, others, {2}));
  EXPECT_TRUE(multiplies(transpose(others), permute_dims(halves, {0, 2, 1}), {2}));
  EXPECT_TRUE(multiplies(small({130, 140}, fu::bf16), small({140, 129}, fu::bf16)));
  EXPECT_TRUE(multiplies(small({24, 4096}, fu::f16), small({4096, 24}, fu::f16)));
  EXPECT_TRUE(multiplies(small({12, 8}, fu::i8), small({8, 12}, fu::i32)));
}

TEST(Matmul, AccumulatesF16InF32) {
  // An f16 total would stop at 2048. The longer axis is split, into parts that f16 cannot hold.
  const fu::array ones = upload({fu::f16, {12, 300}, std::vector<real>(3600, 1)});
  host_array column =
      tabulate(fu::f16, {300, 12}, [](const coordinates& at) { return at[0] == 0 ? 2048 : 1; });
  EXPECT_TRUE(multiplies(ones, upload(column)));
  EXPECT_TRUE(multiplies(ones, upload(column).slice({range(), 0})));
  column = tabulate(fu::f16, {2100, 12},
                    [](const coordinates& at) { return at[0] < 1049 ? 1000 : -1000; });
  EXPECT_TRUE(multiplies(fu::ones({12, 2100}, fu::f16), upload(column)));
}

TEST(Matmul, CoversTheEdgesOfTilesAndStages) {
  for (const int side : {1, 2, 8, 9, 31, 32, 33, 65}) EXPECT_TRUE(multiplies(side, 19, side));
  for (const int k : {1, 2, 15, 16, 17, 32, 63, 64, 65, 129}) EXPECT_TRUE(multiplies(37, k, 41));
  EXPECT_TRUE(multiplies(2, 50, 301));
  EXPECT_TRUE(multiplies(301, 50, 2));
}

// Each size takes another tile.
TEST(Matmul, FillsLargeTiles) {
  EXPECT_TRUE(multiplies_drawn(700, 35, 650));
  EXPECT_TRUE(multiplies_drawn(1000, 36, 1000));
  EXPECT_TRUE(multiplies_drawn(1401, 35, 1301));
  EXPECT_TRUE(multiplies_drawn(3500, 20, 3400));
  EXPECT_TRUE(multiplies_drawn(31001, 19, 30));
  EXPECT_TRUE(multiplies_drawn(12, 20, 31000));
}

TEST(Matmul, FillsLargeTilesWithWideTypes) {
  EXPECT_TRUE(multiplies_drawn(1400, 18, 1300, fu::f64));
  EXPECT_TRUE(multiplies_drawn(31000, 18, 32, fu::f64));
}

TEST(Matmul, SplitsALongInnerAxis) {
  for (const int k : {1024, 5003, 70001}) {
    const fu::array tall = small({k, 12});
    EXPECT_TRUE(multiplies(transpose(tall), tall));
  }
  EXPECT_TRUE(multiplies(small({2, 12, 1500}), small({1500, 12}), {2}));
  EXPECT_TRUE(multiplies(12, 1500, 12, fu::i8));
}

TEST(Matmul, KeepsATotalGrowingPastTheDigitsOfF32) {
  // One running total would stop at 2^24.
  const std::int64_t k = (1 << 24) + (1 << 16);
  if (on_software_vulkan()) GTEST_SKIP() << "it takes a software device too long";
  const fu::array ones = broadcast_to(fu::asarray({1.F}), {k, 9});
  EXPECT_TRUE(holds(matmul(transpose(ones), ones), std::vector<real>(81, k)));
}

TEST(Matmul, ReadsEveryKindOfView) {
  const fu::array base = small({80, 80});
  const fu::array corner = base.slice({range(0, 36), range(0, 36)});
  const std::vector<fu::array> views{corner,
                                     transpose(corner),
                                     base.slice({range(3, 39), range(5, 41)}),
                                     base.slice({range(0, 72, 2), range(1, 73, 2)}),
                                     flip(corner, 0),
                                     flip(corner),
                                     broadcast_to(corner.slice({0}), {36, 36}),
                                     broadcast_to(corner.slice({range(), range(0, 1)}), {36, 36})};
  for (const fu::array& a : views) {
    for (const fu::array& b : views) {
      // Many pairs have a kernel of their own, which a software device is slow to compile.
      if (on_software_vulkan() && &b != &views[(&a - views.data() + 1) % views.size()]) continue;
      EXPECT_TRUE(multiplies(a, b)) << "views " << &a - views.data() << ", " << &b - views.data();
      const cost spent = cost_of([&] { fu::eval(matmul(a, b)); });
      EXPECT_EQ(spent.launches, 1U);
      EXPECT_LT(spent.extra_bytes, sizeof(float) * 2 * 36 * 36);
    }
  }
  for (const fu::array& a : {views[1], views[3], views[5]}) {
    EXPECT_TRUE(multiplies(a, diagonal(corner)));
    EXPECT_TRUE(multiplies(diagonal(corner), a));
  }
}

TEST(Matmul, ReadsNothingOutsideAView) {
  for (const int margin : {1, 4}) {
    EXPECT_TRUE(multiplies(amid_nan(36, 44, margin), amid_nan(44, 20, margin)));
    EXPECT_TRUE(multiplies(transpose(amid_nan(43, 35, margin)), amid_nan(43, 21, margin)));
  }
}

TEST(Matmul, ComputesOnlyTheNeededPartOfALazyOperand) {
  const fu::array huge = fu::arange(1LL << 40).reshape({1 << 20, -1}).astype(fu::i32) % 7;
  const fu::array part = huge.slice({range(0, 12), range(0, 12)});
  EXPECT_LT(cost_of([&] { fu::eval(matmul(part, part)); }).extra_bytes, 10'000U);
  EXPECT_TRUE(multiplies(part, part));
}

TEST(Matmul, FusesAnOperandOfAMatrixVectorProduct) {
  const fu::array a = small({500, 400});
  const fu::array v = small({400});
  EXPECT_LT(cost_of([&] { fu::eval(matmul(a - 1, v)); }).extra_bytes, 50'000U);
  EXPECT_TRUE(multiplies(a - 1, v));
}

TEST(Matmul, MayReplaceItsOperand) {
  fu::array a = small({40, 40});
  const std::vector<real> squared = exact_product(a, a, {});
  a = matmul(a, a);
  EXPECT_TRUE(holds(a, squared, {.any_zero = true}));
}

TEST(Matmul, GivesZerosForAnEmptyInnerAxis) {
  stored(upload({fu::f32, {2, 3}, std::vector<real>(6, nan)}));
  EXPECT_TRUE(
      matches(matmul(fu::ones({2, 0}), fu::ones({0, 3})), {fu::f32, {2, 3}, std::vector<real>(6)}));
  EXPECT_TRUE(matches(matmul(fu::ones({0}), fu::ones({0})), {fu::f32, {}, {0}}));
  EXPECT_EQ(matmul(fu::ones({0, 4}), fu::ones({4, 3})).shape(), fu::shape({0, 3}));
  EXPECT_EQ(matmul(fu::ones({0, 2, 4}), fu::ones({4})).shape(), fu::shape({0, 2}));
}

TEST(Matmul, OverwritesStaleMemory) {
  const fu::array a = small({36, 36});
  stored(upload({fu::f32, a.shape(), std::vector<real>(a.size(), nan)}));
  EXPECT_TRUE(multiplies(a, a));
}

TEST(Matmul, KeepsEveryBitOfF32) {
  for (const int side : {2, 512}) {
    const host_array x = tabulate(fu::f32, {side, side}, [](const coordinates& at) {
      return at[1] % 2 == 0 ? 2049.25L : 1 + 0x1p-20L;
    });
    EXPECT_TRUE(matches(matmul(upload(x), fu::eye(side)), x));
  }
}

TEST(Matmul, SpreadsNanAndInfinityAlongTheirRowsOnly) {
  host_array x{fu::f32, {35, 35}, std::vector<real>(35UL * 35, 1)};
  const fu::array ones = upload(x);
  x.values.front() = nan;
  x.values.back() = inf;
  EXPECT_TRUE(matches(matmul(upload(x), ones), tabulate(fu::f32, x.lengths, [](const auto& at) {
                        if (at[0] == 0) return nan;
                        return at[0] == 34 ? inf : 35;
                      })));
}

TEST(Matmul, RoundsRandomFloatsLittleAndRepeatably) {
  fu::random::philox generator(1);
  const fu::array a = stored(fu::random::uniform(generator, {3000, 12}));
  const host_array x = download(a);
  const host_array expected = tabulate(fu::f32, {12, 12}, [&](const coordinates& at) {
    real total = 0;
    for (int i = 0; i < 3000; ++i) total += x.values[i * 12 + at[0]] * x.values[i * 12 + at[1]];
    return total;
  });
  const host_array first = download(matmul(transpose(a), a));
  EXPECT_TRUE(matches(upload(first), expected, {.ulps = 16}));
  EXPECT_TRUE(matches(matmul(transpose(a), a), first));
}

TEST(Matmul, CompilesNothingForNewSizesOfOneKind) {
  fu::eval(matmul(small({36, 40}), small({40, 44})));
  fu::reset_counters();
  fu::eval(matmul(small({48, 100}), small({100, 72})));
  EXPECT_EQ(fu::counters().kernels_compiled, 0U);
}

TEST(Matmul, TakesLargeMatricesInEveryOrientation) {
  if (!on_gpu_with(2)) GTEST_SKIP() << "it needs a GPU";
  for (const fu::dtype type : {fu::f32, fu::f64, fu::i32}) {
    const fu::array a = drawn({3604, 3001}, type);
    const fu::array b = drawn({3604, 3500}, type);
    EXPECT_TRUE(associates(a, transpose(a)));
    EXPECT_TRUE(associates(b, transpose(b)));
    EXPECT_TRUE(associates(transpose(b), b));
  }
}

TEST(Matmul, CountsPastTwoBillionElements) {
  if (!on_gpu_with(16)) GTEST_SKIP() << "it needs a GPU with 16 GiB";
  // Bytes, as a Vulkan buffer may not reach 4 GiB. The totals of the second product wrap.
  const fu::array wide = drawn({46'400, 46'400}, fu::i8);
  const fu::array thin = wide.slice({range(), range(0, 12)});
  EXPECT_TRUE(associates(thin, wide.slice({range(0, 12)})));
  EXPECT_TRUE(matches(matmul(wide, thin).slice({range(), 11}),
                      download(matmul(wide, thin.slice({range(), 11})))));
}

TEST(Matmul, TakesHalvesWhoseSidesAreNoMultiplesOfEight) {
  EXPECT_TRUE(multiplies(129, 131, 133, fu::f16));
  EXPECT_TRUE(multiplies(small({128, 130}, fu::f16), transpose(small({137, 130}, fu::f16))));
}

TEST(Matmul, ServesWithoutCublasOrOpenblas) {
  if (child_role() == "without") {
    for (const fu::dtype type : float_types()) {
      EXPECT_TRUE(multiplies(70, 100, 90, type));
      EXPECT_TRUE(multiplies(transpose(small({70, 33}, type)), small({70, 35}, type)));
    }
    if (on_gpu_with(2)) {
      for (const int side : {700, 1000, 1401, 3600}) EXPECT_TRUE(multiplies_drawn(side, 300, side));
      EXPECT_TRUE(multiplies_drawn(1400, 300, 1400, fu::f64));
    }
    return;
  }
  const std::string id = fu::default_device().id();
  if (id != "cpu" && !id.starts_with("cuda")) GTEST_SKIP() << "Vulkan uses neither";
  // The first library with the right name is taken, and the C library has none of the functions.
  Dl_info c_library{};
  ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "getpid"), &c_library), 0);
  const scratch_folder folder;
  std::filesystem::create_symlink(c_library.dli_fname, folder.path() / "libopenblas.so.0");
  for (int major = 12; major < 20; ++major) {
    std::filesystem::create_symlink(c_library.dli_fname,
                                    folder.path() / ("libcublas.so." + std::to_string(major)));
  }
  std::string search_path = folder.path();
  if (const char* usual = std::getenv("LD_LIBRARY_PATH")) (search_path += ':') += usual;
  EXPECT_THAT(run_child("without", {{"LD_LIBRARY_PATH", search_path}, {"FUSILE_LOG", "steps"}}),
              testing::ContainsRegex("blas\\.so.*using our own code"));
}

TEST(Matmul, RefusesBadOperands) {
  const fu::array a = fu::ones({3, 4});
  EXPECT_ERROR(matmul(a, fu::ones({5, 2})),
               "matmul: inner sizes differ: left is (3, 4), right is (5, 2)");
  EXPECT_ERROR(matmul(a, fu::ones({3})), "inner sizes differ");
  EXPECT_ERROR(matmul(a, fu::ones({1, 2})), "inner sizes differ");
  EXPECT_ERROR(matmul(a, sum(a)), "matmul: both need an axis", "scale with *");
  EXPECT_ERROR(matmul(fu::ones({2, 3, 4}), fu::ones({3, 4, 5})), "matmul: the batch axes",
               "(2, 3, 4)", "(3, 4, 5)");
  EXPECT_ERROR(matmul(a > 0, transpose(a) > 0), "matmul: not defined for bool", "astype");
  EXPECT_ERROR(matmul(fu::ones({1LL << 40, 2}), fu::ones({2, 1LL << 40})), "matmul: ");
  EXPECT_THROW(matmul(a, fu::array()), fu::error);
  if (fu::default_device().id() != "cpu") {
    EXPECT_ERROR(matmul(a, fu::ones({4}, fu::device("cpu"))), "matmul: ", "cpu");
  }
}

}  // namespace
}  // namespace fusile_test
