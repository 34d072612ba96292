#include <gmock/gmock.h>

#include <atomic>

#include "../loops/random_loop.hpp"
#include "dry_device.hpp"

namespace fusile_test {
namespace {

namespace fu = fusile;

struct loop_cost {
  std::uint64_t kernels = 0;
  std::uint64_t launches = 0;
  /// A measure of the elements that were touched.
  std::uint64_t groups = 0;
  std::uint64_t peak_bytes = 0;
};

class counting_driver final : public dry_driver {
 public:
  std::unique_ptr<fu::runtime::kernel> load(std::span<const std::byte> binary) override {
    ++kernels;
    return dry_driver::load(binary);
  }

  void launch(const fu::runtime::kernel& code, std::uint64_t its_groups,
              std::span<const std::uint64_t> parameters) override {
    groups += its_groups;
    dry_driver::launch(code, its_groups, parameters);
  }

  std::atomic<std::uint64_t> kernels = 0;
  std::uint64_t groups = 0;
};

/// On a new device, which has no kernels and has learnt nothing.
loop_cost cost_of(const loop_program& program, int turns, std::int64_t elements, bool has_evals) {
  auto* const driver = new counting_driver;
  const fu::device where = dry_device(std::unique_ptr<dry_driver>(driver));
  fu::reset_counters();
  const std::uint64_t before = fu::counters().bytes_in_use;
  fu::eval(program.run({where, turns, elements, has_evals}));
  const fu::counter_values after = fu::counters();
  return {driver->kernels, after.kernels_launched, driver->groups, after.peak_bytes - before};
}

constexpr std::int64_t elements = 1 << 16;

using EverydayLoop = testing::TestWithParam<loop_program>;

TEST_P(EverydayLoop, CostsAboutWhatItWouldWithEvals) {
  const loop_cost with_evals = cost_of(GetParam(), 600, elements, true);
  for (const int turns : {25, 600, 3000}) {
    SCOPED_TRACE(testing::Message() << turns << " turns");
    const loop_cost plain = cost_of(GetParam(), turns, elements, false);
    EXPECT_LE(plain.kernels, std::max<std::uint64_t>(14, with_evals.kernels + 3));
    if (turns > 600) continue;
    EXPECT_LE(plain.peak_bytes, with_evals.peak_bytes * 5 / 2);
    EXPECT_LE(plain.launches, with_evals.launches * 11 / 10);
  }
}

INSTANTIATE_TEST_SUITE_P(, EverydayLoop, testing::ValuesIn(bench::everyday_loops()),
                         testing::PrintToStringParamName());

TEST(EverydayLoops, TurnsThatFuseShareTheirLaunches) {
  int tried = 0;
  for (const loop_program& program : bench::everyday_loops()) {
    if (program.name != "Pendulum" && program.name != "Windows" && program.name != "RareKicks")
      continue;
    EXPECT_LT(cost_of(program, 2000, elements, false).launches, 2000U / 7) << program;
    ++tried;
  }
  EXPECT_EQ(tried, 3);
}

TEST(RandomLoops, KernelsAndMemoryStayNearThoseWithEvals) {
  std::uint64_t kernels = 0;
  std::uint64_t kernels_with_evals = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const loop_program program = random_loop(seed);
    const loop_cost with_evals = cost_of(program, 200, elements, true);
    const loop_cost plain = cost_of(program, seed % 10 == 0 ? 5000 : 700, elements, false);
    EXPECT_LE(plain.kernels, with_evals.kernels + 12);
    EXPECT_LE(plain.peak_bytes, with_evals.peak_bytes * 5 / 2);
    kernels += plain.kernels;
    kernels_with_evals += with_evals.kernels;
  }
  EXPECT_LE(kernels, kernels_with_evals * 3 / 2);
}

class RowLoop : public EverydayLoop {};

TEST_P(RowLoop, TenTimesTheRowsCostTenTimesAsMuch) {
  constexpr std::int64_t width = 4096;
  for (const bool has_evals : {false, true}) {
    SCOPED_TRACE(has_evals ? "with evals" : "plain");
    const loop_cost small = cost_of(GetParam(), 150, width, has_evals);
    const loop_cost large = cost_of(GetParam(), 1500, width, has_evals);
    EXPECT_LE(large.groups, small.groups * 16);
    EXPECT_LE(large.peak_bytes, 1500 * width * sizeof(float) * 13 / 5);
    EXPECT_LE(large.kernels, 14U);
  }
}

INSTANTIATE_TEST_SUITE_P(, RowLoop, testing::ValuesIn(bench::row_loops()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace fusile_test
