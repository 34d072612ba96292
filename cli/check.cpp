#include <sys/utsname.h>

#include <chrono>
#include <cstdio>
#include <exception>

#include <fmt/core.h>

#include <fusile/device.hpp>

#include "commands.hpp"
#include "self_tests.hpp"

namespace cli {
namespace {

void describe_system() {
  fmt::print("fusile {}, built with {}\n", FUSILE_VERSION, FUSILE_COMPILER);
  if (utsname system{}; uname(&system) == 0) {
    fmt::print("{} {} on {}\n", system.sysname, system.release, system.machine);
  }
  fmt::print("\n");
}

bool passes(const self_test& test) {
  const auto start = std::chrono::steady_clock::now();
  try {
    test.run();
  } catch (const std::exception& failure) {
    fmt::print("FAILED: {}\n", failure.what());
    return false;
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fmt::print("ok {:6.2f} s\n", taken.count());
  return true;
}

}  // namespace

bool check(const std::string& device_id) {
  // Unbuffered, so that the report shows how far a driver got before it crashed or hung.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  if (!device_id.empty()) fusile::set_default_device(fusile::device(device_id));
  describe_system();
  list_devices();

  const fusile::device where = fusile::default_device();
  fmt::print("Checking {}: {}\n", where.id(), where.name());
  const std::vector<self_test> tests = self_tests();
  int failures = 0;
  for (const self_test& test : tests) {
    fmt::print("  {:18}", test.name);
    if (!passes(test)) ++failures;
  }

  if (failures == 0) {
    fmt::print("\nAll {} checks passed.\n", tests.size());
  } else {
    fmt::print("\n{} of {} checks failed. Please paste all of this into a bug report.\n", failures,
               tests.size());
  }
  return failures == 0;
}

}  // namespace cli
