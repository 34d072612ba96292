#include <cmath>
#include <limits>
#include <numeric>
#include <thread>

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/backend.hpp"
#include "driver_kernels.hpp"
#include "gpu/transfers.hpp"
#include "vulkan/backend.hpp"

// One body of tests for every CUDA and Vulkan device that is present.
namespace fusile {
namespace {

using std::uint32_t;
using std::uint64_t;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A device, or a back end that has none, with the reason.
struct candidate {
  runtime::found_device device;
  std::unique_ptr<gpu::driver> (*open)(std::string_view id) = nullptr;
  std::string absence;

  friend std::ostream& operator<<(std::ostream& out, const candidate& self) {
    return out << self.device.id;
  }
};

std::vector<candidate> candidates() {
  std::vector<candidate> all;
  const auto add = [&](const runtime::backend& backend, decltype(candidate::open) open) {
    try {
      const runtime::discovery found = backend.discover();
      if (found.devices.empty()) throw error(testing::PrintToString(found.problems));
      for (const runtime::found_device& device : found.devices) all.push_back({device, open});
    } catch (const error& problem) {
      all.push_back({.device = {.id = "No" + backend.name}, .absence = problem.what()});
    }
  };
#ifdef FUSILE_WITH_CUDA
  add(cuda::backend(), cuda::open_driver);
#endif
  add(vulkan::backend(), vulkan::open_driver);
  return all;
}

std::vector<uint32_t> counting(std::size_t count) {
  std::vector<uint32_t> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

class Driver : public testing::TestWithParam<candidate> {
 protected:
  void SetUp() override {
    if (GetParam().open == nullptr) GTEST_SKIP() << GetParam().absence;
    driver = GetParam().open(GetParam().device.id);
  }

  void TearDown() override {
    if (driver) driver->wait();
  }

  const runtime::kernel& build(std::string_view source, bool uses_f64 = false) {
    const auto binary = driver->compile(driver->prelude(driver->traits(), uses_f64).append(source));
    return *kernels_.emplace_back(driver->load(binary));
  }

  template <class T>
  runtime::location send(const std::vector<T>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    const runtime::location place{memory_.emplace_back(driver->allocate(bytes.size())).get()};
    driver->upload(place, bytes);
    return place;
  }

  template <class T>
  std::vector<T> fetch(runtime::location place, std::size_t count) {
    std::vector<T> values(count);
    driver->wait();
    driver->download(place, std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// Runs one group on `values`, whose address is the first parameter.
  template <class T>
  std::vector<T> apply(std::string_view source, const std::vector<T>& values,
                       std::vector<uint64_t> parameters = {}) {
    const runtime::location place = send(values);
    parameters.insert(parameters.begin(), place.address());
    driver->launch(build(source, std::is_same_v<T, double>), 1, parameters);
    return fetch<T>(place, values.size());
  }

  std::unique_ptr<gpu::driver> driver;

 private:
  std::vector<std::unique_ptr<runtime::kernel>> kernels_;
  std::vector<std::unique_ptr<runtime::allocation>> memory_;
};

INSTANTIATE_TEST_SUITE_P(On, Driver, testing::ValuesIn(candidates()),
                         testing::PrintToStringParamName());

TEST_P(Driver, AlignsEveryAllocation) {
  for (const uint64_t bytes : {0, 1, 63, 1000, 1 << 20}) {
    EXPECT_EQ(driver->allocate(bytes)->address() % 64, 0) << bytes;
  }
}

TEST_P(Driver, MovesMoreThanTheStagingRingHolds) {
  const auto values = counting((gpu::staging_bytes + 2 * gpu::staging_slot_bytes) / 4 + 3);
  EXPECT_TRUE(fetch<uint32_t>(send(values), values.size()) == values);
}

TEST_P(Driver, MovesBytesAtOddOffsets) {
  const runtime::location start = send(std::vector<char>(8, '.'));
  driver->upload({start.memory, 3}, std::as_bytes(std::span("abc", 3)));
  driver->upload({start.memory, 8}, {});
  EXPECT_THAT(fetch<char>({start.memory, 1}, 6), ElementsAre('.', '.', 'a', 'b', 'c', '.'));
}

// Enough launches to reuse every command buffer and every place for parameters.
TEST_P(Driver, RunsDependentLaunchesAndUploadsInOrder) {
  constexpr uint64_t groups = 8;
  std::vector<uint32_t> expected = counting(groups * gpu::group_size - 5);
  runtime::location source = send(expected);
  runtime::location target = send(expected);
  const runtime::kernel& mirror = build(sample_kernels::mirror);
  for (uint32_t turn = 0; turn < 3000; ++turn) {
    if (turn % 700 == 0) {
      driver->wait();
      expected[turn / 2] = turn;
      driver->upload({source.memory, 2 * turn}, std::as_bytes(std::span(&turn, 1)));
    }
    if (turn % 100 == 0) driver->flush();
    driver->launch(
        mirror, groups,
        std::array<uint64_t, 4>{source.address(), target.address(), expected.size(), turn});
    std::swap(source, target);
    std::ranges::reverse(expected);
    for (uint32_t& x : expected) x = 3 * x + turn;
  }
  EXPECT_EQ(fetch<uint32_t>(source, expected.size()), expected);
}

TEST_P(Driver, RunsEachGroupOnceInAsManyAsEveryDeviceTakes) {
  constexpr uint64_t groups = 65535;
  ASSERT_GE(driver->traits().max_groups, groups);
  const runtime::location place = send(std::vector<uint32_t>(groups + 1));
  driver->launch(build(sample_kernels::add_group_index), groups, std::array{place.address()});
  std::vector<uint32_t> expected = counting(groups);
  expected.push_back(0);
  EXPECT_TRUE(fetch<uint32_t>(place, groups + 1) == expected);
}

TEST_P(Driver, PassesTheMostParameters) {
  std::vector<uint64_t> parameters(gpu::max_launch_words - 1);
  parameters.back() = 0x0123456789abcdef;
  EXPECT_THAT(apply<uint64_t>(sample_kernels::last_parameter(), {0}, parameters),
              ElementsAre(parameters.back()));
}

TEST_P(Driver, SharesMemoryWithinAGroup) {
  EXPECT_EQ(apply(sample_kernels::group_sum, counting(gpu::group_size))[0], 255 * 256 / 2);
}

TEST_P(Driver, LoadsAndStoresEveryWidth) {
  EXPECT_THAT(
      apply<uint64_t>(sample_kernels::every_width, {0x7777ffff7777ff77, 0x00000005f0000000,
                                                    0x200000001, 0x400000003, 0x600000005, 7}),
      ElementsAre(0x7777000077770077, 0xf00000005, 0x300000004, 0x100000002, 0x500000006, 7));
}

TEST_P(Driver, FollowsTheRulesOfFloats) {
  using limits = std::numeric_limits<float>;
  const auto results =
      apply<float>(sample_kernels::float_rules,
                   {4097, 4097, -0.F, limits::infinity(), 2.5, -2.5, limits::min(), 0});
  EXPECT_EQ(results[0], 0) << "a product and a difference were contracted";
  EXPECT_FALSE(std::signbit(results[2])) << "-0 + 0 is +0";
  EXPECT_TRUE(std::isnan(results[3])) << "infinity * 0 is NaN";
  EXPECT_EQ(results[5], 2.5);
  if (!GetParam().device.flushes_subnormals) {
    EXPECT_EQ(results[6], limits::min() / 2);
  }
}

TEST_P(Driver, ComputesInF64) {
  if (!GetParam().device.has_f64) GTEST_SKIP() << "the device has no f64";
  EXPECT_THAT(apply<double>(sample_kernels::double_root, {0x1p80}), ElementsAre(0x1p80 + 0x1p41));
}

TEST_P(Driver, RoundsInConversionsThatCancel) {
  if (!GetParam().device.has_f64) GTEST_SKIP() << "the device has no f64";
  EXPECT_THAT(apply<double>(sample_kernels::through_f32, {1 + 0x1p-30, 0x1p24 + 1, -0x1p24 - 1}),
              ElementsAre(1, 0x1p24, -0x1p24));
}

TEST_P(Driver, FinishesLongLoopsUnlessItSaysOtherwise) {
  const uint64_t turns = driver->traits().cuts_loops_short ? 60'000 : 200'000;
  uint32_t expected = 1;
  for (uint64_t turn = 0; turn < turns; ++turn) expected = 3 * expected + 1;
  EXPECT_THAT(apply<uint32_t>(sample_kernels::long_loop, {1}, {turns}), ElementsAre(expected));
}

TEST_P(Driver, ReportsTheCompilersLog) {
  EXPECT_THAT([&] { build(sample_kernels::broken); },
              ThrowsMessage<error>(HasSubstr("no_such_name")));
}

TEST_P(Driver, RefusesTooMuchMemoryAndCarriesOn) {
  EXPECT_EQ(driver->allocate(GetParam().device.memory + 1), nullptr);
  EXPECT_EQ(driver->allocate(std::numeric_limits<uint64_t>::max()), nullptr);
  try {
    // All of the memory is past the limit for one buffer on some devices, and not free on others.
    driver->allocate(GetParam().device.memory);
  } catch (const out_of_memory& problem) {
    EXPECT_THAT(problem.what(), HasSubstr("past the limit of"));
  }
  EXPECT_THAT(apply<uint32_t>(sample_kernels::long_loop, {1}, {2}), ElementsAre(13));
}

TEST_P(Driver, WorksFromAnyThread) {
  for (uint32_t start = 0; start < 3; ++start) {
    std::thread([&] {
      EXPECT_THAT(apply<uint32_t>(sample_kernels::long_loop, {start}, {1}),
                  ElementsAre(3 * start + 1));
    }).join();
  }
}

TEST_P(Driver, FailsPromptlyInAForkedChild) {
  const runtime::location place = send<uint32_t>({7});
  const auto read_in_child = [&] {
    alarm(10);
    try {
      fetch<uint32_t>(place, 1);
    } catch (const error& problem) {
      _exit(std::string_view(problem.what()).find("fork") == std::string_view::npos ? 1 : 0);
    }
    _exit(1);
  };
  const pid_t child = fork();
  if (child == 0) read_in_child();
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(fetch<uint32_t>(place, 1), ElementsAre(7));
}

TEST(DeviceIds, BelongToOneBackEnd) {
  for (const std::string_view id : {"d0", "i1", "v0", "c12"}) {
    EXPECT_TRUE(vulkan::backend().owns(id)) << id;
    EXPECT_FALSE(cuda::backend().owns(id)) << id;
  }
  for (const std::string_view id : {"cpu", "cuda0", "d", "x0", ""}) {
    EXPECT_FALSE(vulkan::backend().owns(id)) << id;
  }
  EXPECT_TRUE(cuda::backend().owns("cuda0"));
}

}  // namespace
}  // namespace fusile
