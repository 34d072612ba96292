#pragma once

#include <string>
#include <vector>

namespace differential {

/// All that one call gave. A `long double` holds every number of every type exactly.
struct outcome {
  std::string call;
  std::vector<long double> numbers;
};

using outcomes = std::vector<outcome>;

// The outcomes of the calls in cases.hpp.
outcomes from_device_forms();
outcomes from_host_forms();
outcomes from_standard_library();
outcomes from_real_thrust();

}  // namespace differential
