#include <bit>
#include <cmath>
#include <numeric>

#include "checks.hpp"

namespace fusile_test {
namespace {

TEST(Transfer, EveryTypeComesBackUnchanged) {
  for (const fu::dtype type : all_types()) {
    const host_array values = listed(type, special_values(type));
    EXPECT_TRUE(matches(upload(values), values));
  }
}

TEST(Transfer, SizesAroundWordsAndPagesLaunchNothing) {
  for (const int size : {0, 1, 2, 3, 5, 63, 65, 4095, 4097, 65537}) {
    const host_array bytes = noise(fu::u8, {size}, 0, 255);
    EXPECT_EQ(cost_of([&] { EXPECT_TRUE(matches(upload(bytes), bytes)); }).launches, 0);
  }
}

TEST(Transfer, AnArrayOfManyStagingChunks) {
  std::vector<std::uint64_t> values((9 << 20) + 3);
  std::iota(values.begin(), values.end(), 1ULL << 40);
  EXPECT_TRUE(fu::asarray(values).to_vector<std::uint64_t>() == values);
}

TEST(Transfer, ManyUploadsInFlightStayApart) {
  std::vector<fu::array> arrays(500);
  for (int i = 0; i < 500; ++i) arrays[i] = fu::asarray(std::vector(1 + i * 37, i));
  for (int i = 0; i < 500; ++i) ASSERT_EQ(arrays[i].to_vector<int>(), std::vector(1 + i * 37, i));
}

TEST(Transfer, AContiguousPartAtAnOddOffset) {
  const fu::array bytes = upload(counting(fu::u8, {40}));
  EXPECT_TRUE(holds(bytes.slice({fu::range(5, 8)}), {5, 6, 7}));
  EXPECT_EQ(bytes.slice({-1}).item<int>(), 39);
}

TEST(Transfer, ReadsConvert) {
  const fu::array x = fu::asarray({-1.9F, 0.F, 300.F});
  EXPECT_THAT(x.to_vector<int>(), testing::ElementsAre(-1, 0, 300));
  EXPECT_THAT(x.to_vector<bool>(), testing::ElementsAre(true, false, true));
  EXPECT_THAT(x.to_vector<double>(), testing::ElementsAre(double{-1.9F}, 0, 300));
  EXPECT_EQ(x.slice({0}).item<int>(), -1);
  EXPECT_EQ(x.slice({2}).reshape({1, 1}).item<double>(), 300);
  EXPECT_EQ(x.slice({2}).item().type(), fu::f32);
}

TEST(Transfer, AValueThatDoesNotFitIsRefused) {
  const fu::array total = sum(fu::full({3}, 1'000'000'000));
  EXPECT_ERROR(total.item<int>(), "item", "3000000000 does not fit i32");
  EXPECT_ERROR(total.to_vector<int>(), "to_vector", "3000000000 does not fit i32");
  EXPECT_EQ(total.item<unsigned>(), 3'000'000'000U);
  EXPECT_EQ(total.item<float>(), 3e9F);
  EXPECT_ERROR((-total).item<std::uint64_t>(), "-3000000000 does not fit u64");

  const auto read_as = []<class T>(float value, T /*type*/) {
    return fu::asarray({value}).item<T>();
  };
  EXPECT_EQ(read_as(255.9F, std::uint8_t{}), 255);
  EXPECT_EQ(read_as(-.9F, std::uint8_t{}), 0);
  EXPECT_EQ(read_as(-0x1p63F, std::int64_t{}), INT64_MIN);
  for (const float outside : {256.F, -1.F, NAN, INFINITY}) {
    EXPECT_ERROR(read_as(outside, std::uint8_t{}), "does not fit u8");
  }
  EXPECT_ERROR(read_as(0x1p63F, std::int64_t{}), "does not fit i64");

  EXPECT_ERROR(fu::asarray({1, 300}, fu::u8), "asarray", "300 does not fit u8");
  EXPECT_ERROR(fu::asarray({1e300}, fu::f32), "asarray", "does not fit f32");
  EXPECT_EQ(fu::asarray({-HUGE_VAL}, fu::f32).item<float>(), -INFINITY);
}

TEST(Transfer, ANumberThatDoesNotFitIsRefused) {
  EXPECT_ERROR(fu::asarray(1e300, fu::f32), "asarray", "1e+300 does not fit f32");
  EXPECT_ERROR(fu::full({2}, NAN, fu::i32), "full", "nan does not fit i32");
  fu::array bytes = fu::zeros({2}, fu::u8);
  EXPECT_ERROR(bytes.set({0}, 300.F), "set", "300 does not fit u8");
  EXPECT_ERROR(fu::ones({2}, fu::f16) / 100'000, "divide", "100000 does not fit f16");
  const fu::array x = fu::asarray({1e-30F, -2.F});
  EXPECT_ERROR(x * 1e40, "multiply", "1e+40 does not fit f32");

  // A number that is only chosen, or that only bounds others, is as good as an infinity.
  EXPECT_TRUE(holds(clip(x, -1, 1e300), {1e-30F, -1}));
  EXPECT_TRUE(holds(where(x > 0, x, -1e300), {1e-30F, -inf}));
}

TEST(Transfer, ToMovesBetweenDevices) {
  const fu::device cpu("cpu");
  const fu::array x = transpose(upload(counting(fu::i32, {2, 3})) + 1);
  const fu::array there = x.to(cpu);
  const fu::array back = (there * 2).to(x.device());
  EXPECT_EQ(there.device(), cpu);
  EXPECT_EQ(back.device(), x.device());
  EXPECT_TRUE(matches(back, {fu::i32, {3, 2}, {2, 8, 4, 10, 6, 12}}));
  EXPECT_EQ(cost_of([&] { fu::eval(back.to(back.device())); }).extra_bytes, 0);
}

TEST(Transfer, AScalarReachesTheKernelBitForBit) {
  const auto third = (fu::asarray({1.F}) * (1.F / 3)).item<float>();
  EXPECT_EQ(std::bit_cast<std::uint32_t>(third), 0x3eaaaaab);
  EXPECT_EQ((fu::asarray({std::uint64_t{1}}) * ~0ULL).item<std::uint64_t>(), ~0ULL);
  EXPECT_EQ((fu::asarray({1.0}) * 1.0000000000000002).item<double>(), 1.0000000000000002);
}

/// The special values, and those at which some other type rounds, wraps or saturates.
host_array conversion_inputs(fu::dtype type) {
  std::vector<real> values = special_values(type);
  for (const int power : {7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64}) {
    const real edge = std::ldexp(1.L, power);
    // Just past a tie, rounding twice, through a wider float, goes the wrong way.
    const real past_f32_tie = edge + edge / (1 << 24) + 1;
    const real past_f16_tie = edge * (1 + 0x1p-11L + 0x1p-40L);
    for (const real value : {edge - 1, edge - 0.5L, edge, edge + 1, past_f32_tie, past_f16_tie}) {
      values.insert(values.end(), {rounded(value, type), rounded(-value, type)});
    }
  }
  for (const real value : {-1.9L, -0.9L, 65519.L, 65520.L, 3e9L, 0x1p-25L, 0x1.8p-24L, 1e-6L}) {
    values.push_back(rounded(value, type));
  }
  return listed(type, values);
}

real converted(real value, fu::dtype from, fu::dtype to) {
  if (is_float(from)) return rounded(value, to);
  const std::uint64_t bits = low_bits(value);
  if (bits == 0) return 0;
  return is_integer(to) ? wrapped(bits, to) : rounded(value, to);
}

TEST(Astype, BetweenAllTypes) {
  for (const fu::dtype from : all_types()) {
    const host_array values = conversion_inputs(from);
    const fu::array x = upload(values);
    std::vector<expectation> results;
    for (const fu::dtype to : all_types()) {
      results.push_back({"from " + to_string(from), x.astype(to),
                         transformed(values, to, [=](real v) { return converted(v, from, to); })});
    }
    expect_all(results, {values});
  }
}

TEST(Astype, AFusedRoundTripStillRounds) {
  const fu::array x = fu::asarray({2049.F, 0.1F, 1e6F, -300.7F});
  expect_all(
      {{"through f16", astype(x, fu::f16).astype(fu::f32),
        listed(fu::f32, {2048, rounded(0.1F, fu::f16), inf, -300.75})},
       {"through i8", astype(x, fu::i8).astype(fu::f32), listed(fu::f32, {127, 0, 127, -128})},
       {"f16 sums", x.astype(fu::f16) + 1 + 1, listed(fu::f16, {2048, 2.0996, inf, -298.75})}});
}

TEST(Transfer, AFutureHoldsTheValuesOfItsCallOrTheirError) {
  fu::array x = fu::arange(3);
  std::future<std::vector<float>> later = x.to_vector_async<float>();
  x.set({0}, 9);
  EXPECT_THAT(later.get(), testing::ElementsAre(0, 1, 2));
  EXPECT_ERROR(take(x, x).to_vector_async<int>().get(), "take: index 9");
}

TEST(Transfer, APipelineThroughPinnedMemoryKeepsItsBatchesApart) {
  constexpr int size = 1'500'000;
  fu::pinned_vector<int> input(size);
  std::vector<fu::pinned_vector<int>> outputs(6, fu::pinned_vector<int>(size));
  std::vector<std::future<void>> copies;
  for (int batch = 0; fu::pinned_vector<int> & output : outputs) {
    std::iota(input.begin(), input.end(), batch++);
    copies.push_back(flip(fu::asarray(input) * 2).copy_to_async(output));
  }
  for (int batch = 0; batch < 6; ++batch) {
    copies[batch].get();
    EXPECT_EQ(outputs[batch].front(), 2 * (batch + size - 1));
    EXPECT_EQ(outputs[batch].back(), 2 * batch);
  }
  EXPECT_ERROR(fu::ones(3).copy_to_async(std::span(input).first(2)).get(),
               "copy_to_async: shape (3) as i32 takes 12 bytes, not 8");
  EXPECT_EQ(fu::pinned_vector<int>(4, fu::device("cpu")).get_allocator().device(),
            fu::device("cpu"));
}

TEST(Transfer, ThreadsCopyBesideEachOthersKernels) {
  std::vector<std::future<bool>> workers;
  workers.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    workers.push_back(std::async(std::launch::async, [thread] {
      bool is_right = true;
      for (int turn = 0; turn < 60; ++turn) {
        const std::vector<int> sent(1 + 40'000 * (turn % 3), 100 * thread + turn);
        const fu::array x = fu::asarray(sent);
        is_right = is_right && max(x + 1).item<int>() == sent[0] + 1 && x.to_vector<int>() == sent;
      }
      return is_right;
    }));
  }
  for (std::future<bool>& worker : workers) EXPECT_TRUE(worker.get());
}

}  // namespace
}  // namespace fusile_test
