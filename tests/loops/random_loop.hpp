#pragma once

#include "loops/programs.hpp"

namespace fusile_test {

using bench::loop_program;
using bench::loop_run;

/// A loop whose body, its branches and its reads follow from the seed.
loop_program random_loop(unsigned seed);

}  // namespace fusile_test
