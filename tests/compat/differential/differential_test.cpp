// Mixed types give what Thrust's host back end gives. The standard library stands in for it, and is
// itself held against it wherever its headers are installed.

#include <gmock/gmock.h>

#include <fusile/evaluation.hpp>

#include "outcomes.hpp"

namespace differential {
namespace {

outcomes expected() {
#ifdef FUSILE_HAS_REAL_THRUST
  return from_real_thrust();
#else
  return from_standard_library();
#endif
}

void expect_as_thrust(const outcomes& found) {
  const outcomes right = expected();
  ASSERT_EQ(found.size(), right.size());
  for (std::size_t i = 0; i < right.size(); ++i) {
    EXPECT_EQ(found[i].numbers, right[i].numbers) << right[i].call;
  }
}

TEST(Differential, DeviceForms) {
  fusile::reset_counters();
  expect_as_thrust(from_device_forms());
  EXPECT_EQ(fusile::counters().host_fallbacks, 0U);
}

TEST(Differential, HostForms) { expect_as_thrust(from_host_forms()); }

TEST(Differential, TheStandardLibraryStandsInFaithfully) {
#ifdef FUSILE_HAS_REAL_THRUST
  expect_as_thrust(from_standard_library());
#else
  GTEST_SKIP() << "Thrust's headers are not installed";
#endif
}

}  // namespace
}  // namespace differential
