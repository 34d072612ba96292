#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include <fusile/fusile.hpp>

#include "forwarding_driver.hpp"
#include "runtime/device.hpp"

// A driver may ignore the width that a kernel asks for, kernel by kernel. Lavapipe does not, so
// this test edits each kernel to see only a part of its subgroup.
namespace fusile {
namespace {

void replace_all(std::string& text, std::string_view old, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size()) {
    text.replace(at, old.size(), with);
  }
}

std::string with_subgroups_of(int lanes, std::string source) {
  replace_all(source, "gl_SubgroupInvocationID", "(gl_SubgroupInvocationID % LANES)");
  replace_all(source, "subgroupShuffle(", "NARROW_SHUFFLE(");
  replace_all(source, "subgroupBallot(", "NARROW_BALLOT(");
  return source.insert(source.find('\n'), fmt::format(R"(
#define LANES {}u
#define PART_START (gl_SubgroupInvocationID / LANES * LANES)
#define NARROW_SHUFFLE(value, lane) subgroupShuffle(value, PART_START + (lane) % LANES)
#define NARROW_BALLOT(vote) uvec4(subgroupBallot(vote).x >> PART_START & (1u << LANES) - 1u, 0, 0, 0))",
                                                      lanes));
}

class narrowing_driver final : public fusile_test::forwarding_driver {
 public:
  /// The width that kernels get from now on.
  int lanes = 4;

  std::string identity() const override {
    return fmt::format("{} {}", forwarding_driver::identity(), lanes);
  }
  std::vector<std::byte> compile(const std::string& source) override {
    return forwarding_driver::compile(with_subgroups_of(lanes, source));
  }
};

TEST(Subgroups, MayDifferFromKernelToKernel) {
  if (std::ranges::count(devices(), "c0", &device::id) == 0) GTEST_SKIP() << "there is no lavapipe";
  auto* const driver = new narrowing_driver;
  const auto open = [=] { return gpu::make_engine(std::unique_ptr<gpu::driver>(driver)); };
  static auto& state = *new runtime::device({.id = "narrowing", .memory = 1 << 30, .open = open});

  std::vector<int> expected(10'007);
  std::iota(expected.begin(), expected.end(), 1);
  const array ones = asarray(std::vector(expected.size(), 1), device(state));
  const array counted = cumulative_sum(ones);
  EXPECT_TRUE(counted.to_vector<int>() == expected);
  EXPECT_EQ(driver->traits().warp_size, 4);

  driver->lanes = 2;
  std::erase_if(expected, [](int value) { return value % 3 != 0; });
  EXPECT_TRUE(filter(counted, counted % 3 == 0).to_vector<int>() == expected);
  EXPECT_EQ(driver->traits().warp_size, 2);

  driver->lanes = 4;
  EXPECT_EQ(cumulative_sum(ones * 3 - 1).slice({-1}).item<int>(), 20'014);
  EXPECT_EQ(driver->traits().warp_size, 2);

  driver->lanes = 1;
  EXPECT_EQ(cumulative_sum(ones * 2).slice({-1}).item<int>(), 20'014);
  EXPECT_EQ(driver->traits().warp_size, 1);
}

}  // namespace
}  // namespace fusile
