#pragma once

#include <string_view>
#include <vector>

namespace cli {

/// Compares one kind of kernel, on the default device, with the host. Throws if they differ.
struct self_test {
  std::string_view name;
  void (*run)();
};

/// Simplest first, so that the first failure is the most telling.
std::vector<self_test> self_tests();

}  // namespace cli
