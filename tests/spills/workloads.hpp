#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fusile_test {

struct workload {
  std::string name;

  /// Evaluates something on the default device, and reads no result.
  std::function<void()> run;
};

/// Everyday calls that between them use every skeleton, at the sizes that get the largest tiles.
std::vector<workload> everyday_workloads();

}  // namespace fusile_test
