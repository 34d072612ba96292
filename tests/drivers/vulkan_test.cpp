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

/// Runs the test again under a pose of poses.hpp, and gives its log.
std::string run_posing(const std::string& pose, environment settings = {}) {
  settings["POSE"] = pose;
  settings["VK_DRIVER_FILES"] = settings["VK_ICD_FILENAMES"] = FUSILE_POSES "/" + pose + ".json";
  return run_child("posing", settings);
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

struct expected_subgroups {
  std::string pose;
  /// The width that pipelines ask for, or 1 if they use no subgroups.
  int lanes;

  friend std::ostream& operator<<(std::ostream& out, const expected_subgroups& self) {
    return out << self.pose;
  }
};

class PosingDriver : public testing::TestWithParam<expected_subgroups> {};

// Fusile lets NVIDIA's workgroups wait for each other, as under "sparse". Old lavapipe's cannot.
INSTANTIATE_TEST_SUITE_P(
    , PosingDriver,
    testing::ValuesIn(std::vector<expected_subgroups>{
        {"intel", 16}, {"amd", 32}, {"apple", 32}, {"adreno", 64}, {"sparse", 32}, {"plain", 1}}),
    testing::PrintToStringParamName());

TEST_P(PosingDriver, GetsScansSelectionsReductionsAndSortsRight) {
  if (!child_role().empty()) return expect_algorithms_across_many_groups();
  const auto& [pose, lanes] = GetParam();
  // Old lavapipe's cache would give code that another test compiled for another width.
  const std::string log = run_posing(pose, {{"LP_NATIVE_VECTOR_WIDTH", "256"},
                                            {"MESA_SHADER_CACHE_DISABLE", "true"},
                                            {"FUSILE_LOG", "source"}});
  if (lanes > 1) {
    EXPECT_THAT(log, HasSubstr("posing: full subgroups of " + std::to_string(lanes) + '\n'));
  } else {
    EXPECT_THAT(log, testing::Not(HasSubstr("posing: full subgroups")));
  }
  // The first kernel is written for the width that was promised, and the last for lavapipe's 8.
  const std::string setting = "#define WARP_SIZE ";
  EXPECT_EQ(std::stoi(log.substr(log.find(setting) + setting.size(), 2)), std::min(lanes, 32));
  EXPECT_EQ(std::stoi(log.substr(log.rfind(setting) + setting.size(), 2)), std::min(lanes, 8));
}

/// 72 MiB, where the poses "sparse" and "plain" allocate at most 40.
constexpr int past_one_allocation = 18 << 20;

TEST(LargeBuffer, SpansSeveralAllocations) {
  if (child_role().empty()) {
    if (fu::default_device().api().find("Mesa 22.") != std::string::npos) {
      GTEST_SKIP() << "old lavapipe has no sparse binding";
    }
    run_posing("sparse");
    return;
  }
  constexpr std::int64_t count = past_one_allocation;
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  const fu::array x = fu::asarray(values);
  EXPECT_EQ(sum(x).item<std::int64_t>(), count * (count - 1) / 2);
  std::ranges::reverse(values);
  EXPECT_TRUE(stored(count - 1 - x).to_vector<int>() == values);
  EXPECT_ERROR(stored(fu::zeros({2 * count})), "limit of 134217728 bytes for one Vulkan buffer");
}

TEST(LargeBuffer, IsRefusedWithoutSparseBinding) {
  if (child_role().empty()) {
    run_posing("plain");
    return;
  }
  EXPECT_ERROR(stored(fu::zeros({past_one_allocation})),
               "limit of 41943040 bytes for one Vulkan buffer");
  EXPECT_TRUE(holds(fu::arange(3) + 1, {1, 2, 3}));
}

TEST(FullDriver, RefusesWorkUntilThereIsRoomAndLosesNone) {
  if (child_role().empty()) {
    run_posing("intel");
    return;
  }
  fu::array x = stored(fu::asarray({1, 2, 3}));
  ASSERT_TRUE(holds(x + 1, {2, 3, 4}));
  setenv("POSE_FULL", "1", 1);
  const auto is_refused =
      testing::ThrowsMessage<fu::out_of_memory>(HasSubstr("no room to start work"));
  EXPECT_THAT([&] { fu::eval(x = x + 1); }, is_refused);
  x = x + 1;
  EXPECT_THAT([&] { x.to_vector<int>(); }, is_refused);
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
