#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include <fusile/fusile.hpp>

#include "reference.hpp"

namespace fusile_test {

/// How far a float may lie from the true value. By default it must be the nearest, and a zero must
/// have the right sign. A device that flushes subnormals may give zero for one.
struct tolerance {
  real ulps = 0;
  real absolute = 0;
  bool any_zero = false;
};

/// Whether dtype, shape and elements agree. A failure shows the `inputs` of the wrong elements.
testing::AssertionResult matches(const fu::array& actual, const host_array& expected,
                                 tolerance allowed = {},
                                 const std::vector<host_array>& inputs = {});

/// Whether these are the elements in row-major order, whatever the dtype and shape.
testing::AssertionResult holds(const fu::array& actual, const std::vector<real>& expected,
                               tolerance allowed = {});

struct expectation {
  std::string label;
  fu::array actual;
  host_array expected;
  tolerance allowed;
};

/// Evaluates all together, so that they share kernels, and checks each.
void expect_all(const std::vector<expectation>& results,
                const std::vector<host_array>& inputs = {});

/// Whether `call` throws a `fu::error` whose message has each of `parts`.
testing::AssertionResult throws_with(const std::function<void()>& call,
                                     const std::vector<std::string>& parts);

#define EXPECT_ERROR(statement, ...) \
  EXPECT_TRUE(::fusile_test::throws_with([&] { static_cast<void>(statement); }, {__VA_ARGS__}))

struct cost {
  std::uint64_t launches;

  /// The peak, less what was in use before.
  std::uint64_t extra_bytes;
};

cost cost_of(const std::function<void()>& work);

/// `values`, evaluated, so that what follows reads memory.
fu::array stored(const fu::array& values);

/// Whether the default device is a Vulkan driver that runs on the CPU.
bool on_software_vulkan();

/// Whether the default device is a real GPU with at least this much memory.
bool on_gpu_with(std::uint64_t gibibytes);

}  // namespace fusile_test
