#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "checks.hpp"
#include "child_process.hpp"

// Lavapipe behind posing_vulkan.cpp.
namespace fusile_test {
namespace {

using testing::HasSubstr;

using environment = std::map<std::string, std::string>;

/// Runs the test again behind the posing loader, and gives its log.
std::string run_posing(environment pose) {
  const char* path = std::getenv("LD_LIBRARY_PATH");
  pose["LD_LIBRARY_PATH"] = FUSILE_POSING_VULKAN ":" + std::string(path == nullptr ? "" : path);
  return run_child("posing", pose);
}

void expect_algorithms_across_many_groups() {
  constexpr int count = 300'007;
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<int>(i * 7919LL % 2003) - 1000;
  const fu::array x = fu::asarray(values);

  std::vector<int> expected(count);
  std::partial_sum(values.begin(), values.end(), expected.begin());
  EXPECT_TRUE(cumulative_sum(x).to_vector<int>() == expected);
  EXPECT_EQ(sum(x).item<int>(), expected.back());

  expected = values;
  std::erase_if(expected, [](int value) { return value <= 0; });
  EXPECT_TRUE(filter(x, x > 0).to_vector<int>() == expected);

  std::ranges::sort(values);
  EXPECT_TRUE(sort(x).to_vector<int>() == values);
}

struct pose {
  std::string name;
  int driver;
  int vendor;
  int lanes;
  int offers_size_control;

  friend std::ostream& operator<<(std::ostream& out, const pose& self) { return out << self.name; }
};

class PosingDriver : public testing::TestWithParam<pose> {};

// Lavapipe runs 8 lanes. Fusile lets NVIDIA's workgroups wait for each other, which old lavapipe's
// cannot.
INSTANTIATE_TEST_SUITE_P(, PosingDriver,
                         testing::Values(pose{"Intel", 6, 0x8086, 32, 0},
                                         pose{"Nvidia", 4, 0x10de, 32, 1},
                                         pose{"Amd", 3, 0x1002, 64, 1},
                                         pose{"Arm", 9, 0x13b5, 4, 0}),
                         testing::PrintToStringParamName());

TEST_P(PosingDriver, GetsScansSelectionsReductionsAndSortsRight) {
  if (!child_role().empty()) return expect_algorithms_across_many_groups();
  const auto& [name, driver, vendor, lanes, offers_size_control] = GetParam();
  const std::string log = run_posing({{"POSE_DRIVER", std::to_string(driver)},
                                      {"POSE_VENDOR", std::to_string(vendor)},
                                      {"POSE_LANES", std::to_string(lanes)},
                                      {"POSE_SIZE_CONTROL", std::to_string(offers_size_control)},
                                      {"LP_NATIVE_VECTOR_WIDTH", "256"},
                                      {"FUSILE_LOG", "source"}});
  // The first kernel is written for the width that was reported, and the last for one that is
  // there.
  const std::string setting = "#define WARP_SIZE ";
  EXPECT_EQ(std::stoi(log.substr(log.find(setting) + setting.size(), 2)), std::min(lanes, 32));
  EXPECT_EQ(std::stoi(log.substr(log.rfind(setting) + setting.size(), 2)), std::min(lanes, 8));
}

TEST(FullDriver, RefusesWorkUntilThereIsRoomAndLosesNone) {
  if (child_role().empty()) {
    run_posing({});
    return;
  }
  fu::array x = stored(fu::asarray({1, 2, 3}));
  ASSERT_TRUE(holds(x + 1, {2, 3, 4}));
  setenv("POSE_FULL", "1", 1);
  fu::eval(x = x + 1);
  x = x + 1;
  EXPECT_THAT([&] { x.to_vector<int>(); },
              testing::ThrowsMessage<fu::out_of_memory>(HasSubstr("no room to start work")));
  unsetenv("POSE_FULL");
  EXPECT_TRUE(holds(x, {3, 4, 5}));
}

/// Constructed before any driver loads, and so destroyed after their handlers unless those wait.
struct latecomer {
  ~latecomer() {
    if (!values) return;
    try {
      values->to_vector<float>();
    } catch (const fu::error& refusal) {
      std::fputs(refusal.what(), stderr);
    }
  }

  std::optional<fu::array> values;
} reader;

// As when libfusile is loaded by dlopen, or only through another library.
TEST(Exit, IsSafeWhereTheCLibraryComesFirst) {
  if (child_role().empty()) {
    for (const char* device : {"c0", "cpu"}) {
      const environment cold{{"LD_PRELOAD", "libc.so.6"},
                             {"MESA_SHADER_CACHE_DISABLE", "true"},
                             {"FUSILE_DEVICE", device}};
      EXPECT_THAT(run_child("leaver", cold), HasSubstr("before main returns")) << device;
    }
    return;
  }
  const fu::array x = stored(fu::ones({1000}));
  EXPECT_EQ(sum(x).item<float>(), 1000);
  fu::eval(exp(x));
  reader.values = sin(x);
}

}  // namespace
}  // namespace fusile_test
