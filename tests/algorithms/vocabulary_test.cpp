#include <bit>
#include <map>

#include "checks.hpp"

// The array API standard's names, all of which a program must be able to call.
namespace fusile_test::standard_names {

// Version 2024.12, with `isin` and `broadcast_shapes` from its successor. Here `std` is `stddev`,
// constants come from <numbers>, and `cuda::wrap` takes the place of `from_dlpack`.
// NOLINTBEGIN(misc-unused-using-decls): each fails to compile if its name is missing.
using fu::abs, fu::acos, fu::acosh, fu::add, fu::asin, fu::asinh, fu::atan, fu::atan2, fu::atanh,
    fu::bitwise_and, fu::bitwise_left_shift, fu::bitwise_invert, fu::bitwise_or,
    fu::bitwise_right_shift, fu::bitwise_xor, fu::ceil, fu::clip, fu::conj, fu::copysign, fu::cos,
    fu::cosh, fu::divide, fu::equal, fu::exp, fu::expm1, fu::floor, fu::floor_divide, fu::greater,
    fu::greater_equal, fu::hypot, fu::imag, fu::isfinite, fu::isinf, fu::isnan, fu::less,
    fu::less_equal, fu::log, fu::log1p, fu::log2, fu::log10, fu::logaddexp, fu::logical_and,
    fu::logical_not, fu::logical_or, fu::logical_xor, fu::maximum, fu::minimum, fu::multiply,
    fu::negative, fu::nextafter, fu::not_equal, fu::positive, fu::pow, fu::real, fu::reciprocal,
    fu::remainder, fu::round, fu::sign, fu::signbit, fu::sin, fu::sinh, fu::square, fu::sqrt,
    fu::subtract, fu::tan, fu::tanh, fu::trunc;
using fu::arange, fu::asarray, fu::empty, fu::empty_like, fu::eye, fu::full, fu::full_like,
    fu::linspace, fu::meshgrid, fu::ones, fu::ones_like, fu::tril, fu::triu, fu::zeros,
    fu::zeros_like;
using fu::argmax, fu::argmin, fu::count_nonzero, fu::nonzero, fu::searchsorted, fu::where, fu::isin,
    fu::unique_all, fu::unique_counts, fu::unique_inverse, fu::unique_values, fu::argsort, fu::sort;
using fu::astype, fu::can_cast, fu::finfo, fu::iinfo, fu::isdtype, fu::result_type;
using fu::broadcast_arrays, fu::broadcast_shapes, fu::broadcast_to, fu::concat, fu::expand_dims,
    fu::flip, fu::moveaxis, fu::permute_dims, fu::repeat, fu::reshape, fu::roll, fu::squeeze,
    fu::stack, fu::tile, fu::unstack;
using fu::cumulative_prod, fu::cumulative_sum, fu::max, fu::mean, fu::min, fu::prod, fu::stddev,
    fu::sum, fu::var, fu::all, fu::any, fu::diff;
using fu::take, fu::take_along_axis, fu::matmul, fu::matrix_transpose, fu::tensordot, fu::vecdot;
using fu::fft::fft, fu::fft::ifft, fu::fft::fftn, fu::fft::ifftn, fu::fft::rfft, fu::fft::irfft,
    fu::fft::rfftn, fu::fft::irfftn, fu::fft::hfft, fu::fft::ihfft, fu::fft::fftfreq,
    fu::fft::rfftfreq, fu::fft::fftshift, fu::fft::ifftshift;
using fu::linalg::cholesky, fu::linalg::cross, fu::linalg::det, fu::linalg::diagonal,
    fu::linalg::eigh, fu::linalg::eigvalsh, fu::linalg::inv, fu::linalg::matmul,
    fu::linalg::matrix_norm, fu::linalg::matrix_power, fu::linalg::matrix_rank,
    fu::linalg::matrix_transpose, fu::linalg::outer, fu::linalg::pinv, fu::linalg::qr,
    fu::linalg::slogdet, fu::linalg::solve, fu::linalg::svd, fu::linalg::svdvals,
    fu::linalg::tensordot, fu::linalg::trace, fu::linalg::vecdot, fu::linalg::vector_norm;
// NOLINTEND(misc-unused-using-decls)

}  // namespace fusile_test::standard_names

namespace fusile_test {
namespace {

using fu::array;
using fu::asarray;
using fu::range;

array grid() { return stored(fu::arange(6, fu::i32).reshape({2, 3})); }

TEST(Vocabulary, CreatesLikeAnotherArrayAndDescribesTypes) {
  EXPECT_TRUE(matches(full_like(grid(), 7), {fu::i32, {2, 3}, {7, 7, 7, 7, 7, 7}}));
  EXPECT_TRUE(matches(ones_like(grid()[0], fu::f16), listed(fu::f16, {1, 1, 1})));
  EXPECT_EQ(finfo(fu::c64).eps, 0x1p-23);
  EXPECT_EQ(finfo(fu::f16).max, 65504);
  EXPECT_EQ(iinfo(fu::i8).min, -128);
  EXPECT_EQ(iinfo(fu::u64).max, UINT64_MAX);
  EXPECT_TRUE(can_cast(fu::u8, fu::i16) && !can_cast(fu::i8, fu::u64) &&
              !can_cast(fu::c64, fu::f64));
  EXPECT_TRUE(isdtype(fu::bf16, "real floating") && !isdtype(fu::boolean, "numeric"));
  EXPECT_ERROR(isdtype(fu::f32, "float"), "isdtype: \"float\" is no kind");
}

TEST(Vocabulary, RearrangesWithoutALaunch) {
  const array x = stored(fu::arange(24).reshape({2, 3, 4}));
  const cost spent = cost_of([&] {
    EXPECT_EQ(moveaxis(x, {0, -1}, {-1, 1}).shape(), fu::shape({3, 4, 2}));
    EXPECT_EQ(sliding_window_view(x, {2, 3}).shape(), fu::shape({2, 2, 2, 2, 3}));
    fu::eval(unstack(x, 1));
  });
  EXPECT_EQ(spent.launches, 0U);
  EXPECT_TRUE(holds(unstack(grid(), -1).at(1), {1, 4}));
  EXPECT_TRUE(
      matches(sliding_window_view(grid(), 2), {fu::i32, {2, 2, 2}, {0, 1, 1, 2, 3, 4, 4, 5}}));
  const auto [columns, rows] = meshgrid(fu::arange(3), fu::arange(2));
  EXPECT_TRUE(matches(10 * rows + columns, {fu::i64, {2, 3}, {0, 1, 2, 10, 11, 12}}));
  EXPECT_EQ(fu::meshgrid({fu::arange(3), fu::arange(2)}, fu::grid_indexing::ij)[1].shape(),
            fu::shape({3, 2}));
  EXPECT_EQ(broadcast_arrays(fu::ones({2, 1}), fu::ones(3))[0].shape(), fu::shape({2, 3}));
  EXPECT_TRUE(holds(roll(grid(), {1, -1}, {0, 1}), {4, 5, 3, 1, 2, 0}));
  EXPECT_ERROR(sliding_window_view(x, 5), "sliding_window_view: the window is 5");
  EXPECT_ERROR(moveaxis(x, {0, 1}, {2}), "moveaxis: name one destination");
}

TEST(Vocabulary, TakesDifferencesRunningExtremesAndTensorProducts) {
  const array x = asarray({3.F, 1.F, 4.F, NAN, 5.F});
  EXPECT_TRUE(holds(diff(x[range(0, 3)], -1, 2, asarray(0.F)), {-5, 5}));
  EXPECT_TRUE(matches(diff(grid() > 1, 0), {fu::boolean, {1, 3}, {1, 1, 0}}));
  EXPECT_TRUE(holds(cumulative_max(x), {3, 3, 4, nan, nan}));
  EXPECT_TRUE(matches(cumulative_min(-grid(), 1), {fu::i32, {2, 3}, {0, -1, -2, -3, -4, -5}}));
  EXPECT_TRUE(holds(tensordot(grid(), grid()), {55}));
  EXPECT_TRUE(
      matches(tensordot(grid(), grid(), {0}, {0}), download(matmul(transpose(grid()), grid()))));
  EXPECT_EQ(tensordot(grid(), x, 0).shape(), fu::shape({2, 3, 5}));
  EXPECT_ERROR(tensordot(grid(), grid(), 1), "tensordot: the axes to sum over differ");
}

TEST(Vocabulary, ReadsAndWritesThroughMasksAndIndices) {
  array a = grid();
  EXPECT_TRUE(holds(a[-1][range(1, {})], {4, 5}));
  EXPECT_TRUE(holds(a[a % 2 == 1], {1, 3, 5}));
  EXPECT_TRUE(holds(a[asarray({1, 1})], {3, 4, 5, 3, 4, 5}));
  a.set(a > 3, -1);
  EXPECT_TRUE(holds(a, {0, 1, 2, 3, -1, -1}));
  a.set(a < 1, asarray({7, 8, 9}));
  EXPECT_TRUE(holds(a, {7, 1, 2, 3, 8, 9}));
  a.set(asarray({false, true}), asarray({4, 5, 6}));
  a.set(asarray({-2}), 0);
  EXPECT_TRUE(holds(a, {0, 0, 0, 4, 5, 6}));
  EXPECT_ERROR(a.set(a > 4, grid()), "set: the mask chooses 2 places", "where(mask, values, a)");
  a.set(asarray({2}), 1);
  EXPECT_ERROR(a.to_vector<int>(), "set: index 2 is out of range for length 2");
}

TEST(Vocabulary, TheLastOfEqualIndicesWins) {
  for (const std::int64_t length : {7, 100'000}) {
    array a = fu::zeros({length, 2}, fu::i64);
    a.set(fu::arange(3000) % 3 * 2, fu::arange(6000).reshape({3000, 2}));
    EXPECT_TRUE(holds(a[range(0, 5)], {5994, 5995, 0, 0, 5996, 5997, 0, 0, 5998, 5999})) << length;
  }
}

TEST(Vocabulary, FindsDistinctElementsWithTheirPlaces) {
  const array x = asarray({2.F, NAN, -0.F, 2.F, 0.F, NAN}).reshape({2, 3});
  const auto [values, indices, inverse, counts] = unique_all(x);
  EXPECT_TRUE(holds(values, {-0.L, 2, nan, nan}));
  EXPECT_TRUE(matches(indices, listed(fu::i64, {2, 0, 1, 5})));
  EXPECT_TRUE(matches(inverse, {fu::i64, {2, 3}, {1, 2, 0, 1, 0, 3}}));
  EXPECT_TRUE(matches(counts, listed(fu::i64, {2, 2, 1, 1})));
  EXPECT_EQ(unique_all(fu::zeros({0, 3}), 0).counts.size(), 0);
  EXPECT_EQ(unique_inverse(fu::zeros(0)).inverse_indices.size(), 0);
}

TEST(Vocabulary, FindsDistinctRowsOfAnyWidth) {
  for (const std::int64_t width : {2, 9}) {
    const host_array rows = noise(fu::i16, {900, width}, -1, 0);
    std::map<std::vector<real>, real> expected;
    for (auto row = rows.values.begin(); row != rows.values.end(); row += width)
      ++expected[{row, row + width}];
    std::vector<real> distinct;
    std::vector<real> often;
    for (const auto& [row, count] : expected) {
      distinct.insert(distinct.end(), row.begin(), row.end());
      often.push_back(count);
    }
    const auto [values, indices, inverse, counts] = unique_all(upload(rows), 0);
    EXPECT_TRUE(holds(values, distinct));
    EXPECT_TRUE(holds(counts, often));
    EXPECT_TRUE(matches(values[inverse], rows));
    EXPECT_TRUE(holds(transpose(unique_values(transpose(upload(rows)), 1)), distinct));
  }
}

TEST(Vocabulary, SortsBySeveralKeysAndSearches) {
  EXPECT_TRUE(matches(fu::lexsort({asarray({9.F, 1.F, 5.F, 1.F}), asarray({1, 1, 0, 1})}),
                      listed(fu::i64, {2, 1, 3, 0})));
  EXPECT_TRUE(holds(fu::lexsort({grid(), -grid() / 2}), {2, 0, 1, 1, 2, 0}));
  EXPECT_TRUE(matches(searchsorted(grid(), asarray({1.5, 4.0}), fu::side::right),
                      {fu::i64, {2, 2}, {2, 3, 0, 2}}));
  for (const int count : {3, 300}) {
    const array candidates = flip(fu::arange(count) * 2);
    EXPECT_TRUE(matches(isin(asarray({4.F, 3.F, NAN, -0.F, 1e9F}), candidates),
                        listed(fu::boolean, {1, 0, 0, 1, 0})));
  }
  EXPECT_TRUE(holds(isin(grid()[0], fu::zeros(0), /*invert=*/true), {1, 1, 1}));
}

TEST(Vocabulary, InterpolatesAndComparesWithATolerance) {
  const array places = asarray({1.F, 2.F, 6.F});
  const array x = asarray({0.F, 1.F, 1.5F, 5.F, 6.F, 7.F, NAN});
  EXPECT_TRUE(
      matches(interp(x, places, places * places), listed(fu::f32, {1, 1, 2.5, 28, 36, 36, nan})));
  EXPECT_TRUE(holds(interp(x, places, places, -1, -2), {-1, 1, 1.5, 5, 6, -2, nan}));
  const std::int64_t late = std::int64_t{1} << 60;
  EXPECT_TRUE(holds(interp(asarray({late + 1}), asarray({late, late + 4}), asarray({0, 8})), {2}));
  EXPECT_ERROR(interp(x, flip(places), places).to_vector<float>(),
               "interp: the places must not decrease");

  const array odd = asarray({1.F, HUGE_VALF, -HUGE_VALF, NAN});
  EXPECT_TRUE(holds(isclose(odd, abs(odd) + 1e-6), {1, 1, 0, 0}));
  EXPECT_TRUE(allclose(odd, odd, 0, 0, /*equal_nan=*/true) && !allclose(grid(), grid() + 1, 0.1));
  EXPECT_TRUE(matches(nan_to_num(odd, 7, {}, -9), listed(fu::f32, {1, highest(fu::f32), -9, 7})));
}

TEST(Vocabulary, GivesEachElementItsOwnNumberOfResults) {
  const array counts = asarray({2, 0, 3});
  EXPECT_TRUE(
      matches(repeat(grid(), counts, 1), {fu::i32, {2, 5}, {0, 0, 2, 2, 2, 3, 3, 5, 5, 5}}));
  EXPECT_TRUE(holds(repeat(grid()[0], asarray(2)), {0, 0, 1, 1, 2, 2}));
  const array steps = fu::flat_map<float>([](auto k, auto start) { return start + k; }, counts,
                                          asarray({10.F, 20.F, 30.F}));
  EXPECT_TRUE(matches(steps, listed(fu::f32, {10, 11, 30, 31, 32})));
  EXPECT_EQ(expand_counts(counts * 0).ranks.size(), 0);
  EXPECT_ERROR(repeat(counts, counts - 1), "repeat: the count -1 is negative");
  EXPECT_ERROR(expand_counts(fu::full(4, INT64_MAX / 2 + 1)),
               "expand_counts: the counts add up to");
}

TEST(Bits, AreCountedAndRotatedAtEachWidth) {
  for (const fu::dtype type : integer_types()) {
    const int width = 8 * static_cast<int>(size_of(type));
    const host_array x = listed(type, special_values(type));
    const auto bits = [&](real number) { return low_bits(number) << (64 - width); };
    const auto turned = [&](real number) {
      return wrapped(bits(number) >> 61 | low_bits(number) << 3, type);
    };
    expect_all(
        {{"ones", bitwise_count(upload(x)),
          transformed(x, fu::u8, [](real n) { return std::popcount(low_bits(std::abs(n))); })},
         {"zeros", count_leading_zeros(upload(x)),
          transformed(x, fu::u8,
                      [&](real n) { return std::min(std::countl_zero(bits(n)), width); })},
         {"left", rotate_left(upload(x), 3 + 64), transformed(x, type, turned)},
         {"right", rotate_right(upload(x), asarray(std::int8_t{-3})),
          transformed(x, type, turned)}},
        {x});
  }
  EXPECT_ERROR(bitwise_count(fu::ones(1)), "bitwise_count: not defined for f32");
}

TEST(Bits, AreReinterpretedAndShiftedByAnyInteger) {
  EXPECT_TRUE(matches(asarray({-2.F}).bit_cast(fu::i32), listed(fu::i32, {-0x40000000})));
  EXPECT_TRUE(matches(asarray({1}, fu::f16).bit_cast(fu::bf16), listed(fu::bf16, {0x1p-7})));
  EXPECT_ERROR(grid().bit_cast(fu::f64), "bit_cast: i32 and f64 are not real numbers of one size");
  EXPECT_TRUE(
      matches(fu::ones(3, fu::u64) << asarray({63, 64, -1}), listed(fu::u64, {0x1p63L, 0, 0})));
  EXPECT_TRUE(
      matches(asarray({-8, -8}) >> asarray({1ULL, (1ULL << 32) + 1}), listed(fu::i32, {-4, -1})));

  const auto mixed = [](auto x) {
    const auto bits = fu::rotate_right(fu::bit_cast<std::uint32_t>(x), 23);
    return 100 * fu::bitwise_count(bits) + fu::count_leading_zeros(bits);
  };
  EXPECT_EQ(mixed(1.F), 725);
  EXPECT_TRUE(holds(fu::map<float>(mixed, fu::ones(1)), {725}));
  EXPECT_TRUE(holds(
      fu::map<float>([](auto x) { return (x.bit_cast(fu::u32) + (1U << 23)).bit_cast(fu::f32); },
                     fu::ones(1)),
      {2}));
}

TEST(Bits, AreReducedInGroups) {
  using enum fu::reduction;
  const array places = asarray({0, 2, 0, 0});
  const array bits = asarray({6, 1, 12, 4}, fu::u8);
  EXPECT_TRUE(holds(scatter_reduce(fu::zeros(3, fu::u8), places, bits, bitwise_or), {14, 0, 1}));
  EXPECT_TRUE(holds(scatter_reduce(fu::full(3, -1), places, bits, bitwise_and), {4, -1, 1}));
  EXPECT_TRUE(
      holds(scatter_reduce(fu::ones(3, fu::boolean), places, true, bitwise_xor), {0, 1, 0}));
  EXPECT_TRUE(holds(segmented_reduce(bits, asarray({0, 0, 3}), bitwise_xor), {0, 11}));
  EXPECT_ERROR(scatter_reduce(fu::ones(3), places, 1, bitwise_or),
               "scatter_reduce: bitwise reductions are not defined for f32");
}

}  // namespace
}  // namespace fusile_test
