#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct functor_run {
  /// Runs the program once, and waits.
  std::function<void()> run;
  /// A number that depends on all its results.
  std::function<double()> checksum;
};

struct functor_program {
  std::string name;
  /// Makes its inputs, of about this many numbers, on the default device.
  functor_run (*prepare)(int size);
};

// The programs of programs.cu, as fusile-c++ builds them, and as nvcc does against real Thrust.
std::vector<functor_program> lifted_programs();
std::vector<functor_program> nvcc_programs();

}  // namespace bench
