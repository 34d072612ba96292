#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

struct options {
  /// Ids; none means the default device.
  std::vector<std::string> devices;

  /// Parts of workloads' names; none means all.
  std::vector<std::string> filters;

  std::vector<std::int64_t> sizes{std::int64_t{1} << 28};
  double seconds = 0.2;
  bool tsv = false;
  bool host_costs = false;
  bool list = false;
};

/// Ends the process after `--help` or a usage error.
options parse_options(int argc, char** argv);

}  // namespace bench
