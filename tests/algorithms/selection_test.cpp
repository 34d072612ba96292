#include <algorithm>

#include <fusile/algorithms/compact.hpp>
#include <fusile/algorithms/partition.hpp>

#include "ranges.hpp"

namespace fusile_test {
namespace {

TEST(Compact, CopyIfAgreesWithTheHostAndLeavesTheRest) {
  for (const int size : sample_sizes) {
    const ints numbers = sample(size, 1000);
    ints expected(size + 1, -1);
    const device_ints v = numbers;
    device_ints out = expected;
    const auto end = std::ranges::copy_if(numbers, expected.begin() + 1, is_odd).out;
    EXPECT_EQ(fu::copy_if(v.begin(), v.end(), out.begin() + 1, is_odd) - out.begin(),
              end - expected.begin());
    ASSERT_EQ(out.to_vector(), expected) << size;
  }
}

TEST(Compact, RemovesAndDeduplicatesInPlace) {
  for (const int size : few_sizes) {
    ints numbers = sample(size, 30);
    device_ints v = numbers;
    auto end = fu::remove_if(v.begin(), v.end(), is_odd);
    std::erase_if(numbers, is_odd);
    end = fu::remove(v.begin(), end, 4);
    std::erase(numbers, 4);
    const auto distinct = fu::unique_count(v.begin(), end, same_tens);
    end = fu::unique(v.begin(), end, same_tens);
    numbers.erase(std::ranges::unique(numbers, same_tens).begin(), numbers.end());
    ASSERT_EQ(until(v, end), numbers) << size;
    EXPECT_EQ(distinct, std::ssize(numbers));
  }
}

TEST(Compact, TakesStencilsAndKeys) {
  const device_ints stencil = ints{1, 1, 2, 3};
  device_ints v = ints{10, 20, 30, 40};
  device_ints out(4);
  device_ints keys(4);
  const auto written = [&](const auto& end) { return until(out, end); };
  const auto [first, last] = std::pair(stencil.begin(), stencil.end());
  EXPECT_EQ(written(fu::copy_if(v.begin(), v.end(), first, out.begin(), is_odd)),
            (ints{10, 20, 40}));
  EXPECT_EQ(written(fu::remove_copy_if(v.begin(), v.end(), first, out.begin(), is_odd)), ints{30});
  EXPECT_EQ(written(fu::remove_copy_if(first, last, out.begin(), is_odd)), ints{2});
  EXPECT_EQ(written(fu::remove_copy(first, last, out.begin(), 1)), (ints{2, 3}));
  EXPECT_EQ(written(fu::unique_copy(first, last, out.begin())), (ints{1, 2, 3}));

  const auto ends = fu::unique_by_key_copy(first, last, v.begin(), keys.begin(), out.begin());
  EXPECT_EQ(until(keys, ends.first), (ints{1, 2, 3}));
  EXPECT_EQ(written(ends.second), (ints{10, 30, 40}));
  keys = stencil;
  out = v;
  EXPECT_EQ(written(fu::unique_by_key(keys.begin(), keys.end(), out.begin()).second),
            (ints{10, 30, 40}));
  const auto end = fu::remove_if(v.begin(), v.end(), first, is_odd);
  EXPECT_EQ(until(v, end), ints{30});
}

TEST(Compact, NeedsRoomOnlyForWhatItKeeps) {
  const device_ints v = ints{1, 2, 3, 4, 5};
  device_ints out(3, 7);
  EXPECT_ERROR(fu::copy_if(v.begin(), v.end(), out.begin() + 1, is_odd), "copy_if");
  EXPECT_ERROR(fu::copy_if(v.begin(), v.end(), out.begin(), out.begin(), is_odd), "copy_if");
  EXPECT_EQ(out.to_vector(), ints(3, 7));
  fu::copy_if(v.begin(), v.end(), out.begin(), is_odd);
  EXPECT_EQ(out.to_vector(), (ints{1, 3, 5}));
}

TEST(Compact, KeepsALongBufferOnlyForALongOutput) {
  constexpr int size = 100'000;
  const device_ints v(stored(fu::arange(size, fu::i32)));
  const auto copy_ten = [&](device_ints& out) {
    return cost_of(
        [&] { fu::copy_if(v.begin(), v.end(), out.begin(), [](auto x) { return x < 10; }); });
  };
  const std::uint64_t before = fu::counters().bytes_in_use;
  device_ints small(10);
  const cost fitting = copy_ten(small);
  EXPECT_EQ(fu::counters().bytes_in_use - before,
            10 * sizeof(int) + sizeof(std::int64_t));  // and the count
  device_ints large(size);
  EXPECT_EQ(copy_ten(large).launches, fitting.launches);
  EXPECT_EQ(until(large, large.begin() + 10), small.to_vector());
}

TEST(Compact, PilesUpNoBuffersInALoop) {
  constexpr int size = 100'000;
  const device_ints v(stored(fu::arange(size, fu::i32)));
  device_ints appended(size);
  device_ints overwritten(size);
  const std::uint64_t before = fu::counters().bytes_in_use;
  auto end = appended.begin();
  for (int kept = 12; kept > 0; --kept) {
    const auto is_kept = [kept](auto x) { return x < kept; };
    end = fu::copy_if(v.begin(), v.end(), end, is_kept);
    fu::copy_if(v.begin(), v.end(), overwritten.begin(), is_kept);
  }
  // Each vector has its own buffer, and the long one of its first result, which is still pending.
  EXPECT_LT(fu::counters().bytes_in_use - before, 5 * sizeof(int) * size);
  EXPECT_EQ(appended[77], 0);
  EXPECT_EQ(overwritten[11], 11);
}

TEST(Compact, RefusesRangesOnDifferentDevices) {
  if (fu::default_device() == fu::device("cpu")) GTEST_SKIP() << "needs a device besides the cpu";
  const device_ints v(fu::asarray({1, 2}, fu::device("cpu")));
  device_ints out(2, 7);
  EXPECT_ERROR(fu::copy_if(v.begin(), v.end(), out.begin(), is_odd), "copy_if",
               "different devices");
  EXPECT_EQ(out.to_vector(), ints(2, 7));
}

TEST(Partition, IsStableAtEverySize) {
  for (const int size : sample_sizes) {
    ints numbers = sample(size + 2, 1000);
    device_ints v = numbers;
    const auto border = std::stable_partition(numbers.begin() + 1, numbers.end() - 1, is_odd);
    const auto found = fu::stable_partition(v.begin() + 1, v.end() - 1, is_odd);
    ASSERT_EQ(v.to_vector(), numbers) << size;
    EXPECT_EQ(found - v.begin(), border - numbers.begin());
    EXPECT_TRUE(fu::partition_point(v.begin() + 1, v.end() - 1, is_odd) == found);
    EXPECT_TRUE(fu::is_partitioned(v.begin() + 1, v.end() - 1, is_odd));
    EXPECT_EQ(fu::is_partitioned(v.begin(), v.end(), is_odd),
              std::ranges::is_partitioned(numbers, is_odd));
  }
}

TEST(Partition, CopiesBothGroupsOrNeither) {
  const device_ints stencil = ints{0, 1, 0, 1, 1};
  device_ints v = ints{1, 2, 3, 4, 5};
  device_ints yes(3);
  device_ints no(2);
  EXPECT_ERROR(fu::partition_copy(v.begin(), v.end(), yes.begin(), no.begin() + 1, is_odd),
               "partition_copy");
  EXPECT_EQ(yes.to_vector(), ints(3));
  const auto ends = fu::stable_partition_copy(v.begin(), v.end(), stencil.begin(), yes.begin(),
                                              no.begin(), is_odd);
  EXPECT_EQ(until(yes, ends.first), (ints{2, 4, 5}));
  EXPECT_EQ(until(no, ends.second), (ints{1, 3}));
  fu::partition(v.begin(), v.end(), stencil.begin(), is_odd);
  EXPECT_EQ(v.to_vector(), (ints{2, 4, 5, 1, 3}));
}

TEST(Partition, CountsAcrossBlocksOfTilesInThreeLaunches) {
  ints numbers = sample(on_software_vulkan() ? 1'200'007 : 5'000'011, 1000);
  device_ints v = numbers;
  const auto border = std::ranges::stable_partition(numbers, is_odd).begin();
  const cost spent = cost_of([&] {
    EXPECT_EQ(fu::stable_partition(v.begin(), v.end(), is_odd) - v.begin(),
              border - numbers.begin());
    fu::eval(v);
  });
  EXPECT_LE(spent.launches, 3U);
  EXPECT_LT(spent.extra_bytes, 1.1 * sizeof(int) * numbers.size());
  EXPECT_TRUE(v.to_vector() == numbers);
}

}  // namespace
}  // namespace fusile_test
