#include <fstream>

#include <nlohmann/json.hpp>

#include "checks.hpp"
#include "child_process.hpp"

namespace fusile_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr int size = 1 << 18;
constexpr const char* awkward_name = "\"quoted\"\n\\\x1b\xff";

void run_labelled_work() {
  const fu::array x = fu::asarray(std::vector<float>(size, 4));
  fu::array roots;
  fu::array total;
  {
    const fu::label outer("physics");
    roots = sqrt(x) * 3;
    const fu::label inner(awkward_name);
    total = sum(exp(x));
  }
  fu::eval(roots);
  EXPECT_GT(total.item<float>(), 0);
  EXPECT_EQ(roots.to_vector<float>().back(), 6);
  fu::array fused = roots + 1;
  const fu::label last("report");
  fu::eval(cumulative_sum(fused));
}

std::vector<json> events_of(const json& trace, const std::string& category) {
  std::vector<json> found;
  for (const json& event : trace.at("traceEvents")) {
    if (event.value("cat", "") == category) found.push_back(event);
  }
  return found;
}

TEST(Trace, NamesEachStepByTheLabelThatItWasRecordedUnder) {
  if (!child_role().empty()) return run_labelled_work();
  const scratch_folder folder;
  const std::filesystem::path path = folder.path() / "trace.json";
  const std::string summary =
      run_child("traced", {{"FUSILE_TRACE", path}, {"FUSILE_CACHE_DIR", folder.path() / "cache"}});
  const json trace = json::parse(std::ifstream(path));

  const std::vector<json> kernels = events_of(trace, "kernel");
  // A scan takes two steps on a GPU whose workgroups may not wait for each other.
  ASSERT_THAT(kernels.size(), testing::AnyOf(3U, 4U));
  EXPECT_EQ(kernels[0]["name"], "physics: sqrt, multiply");
  EXPECT_EQ(kernels[0]["args"]["bytes"], 8 * size);
  EXPECT_EQ(kernels[1]["args"]["label"], "physics/\"quoted\"\n\\\x1b\uFFFD");
  EXPECT_EQ(kernels[1]["args"]["operations"], json({"exp", "sum"}));
  EXPECT_EQ(kernels[1]["args"]["bytes"], 4 * size + 4);
  EXPECT_EQ(kernels.back()["name"], "report: add, cumulative_sum");
  for (std::size_t i = 1; i < kernels.size(); ++i)
    EXPECT_GT(kernels[i]["ts"], kernels[i - 1]["ts"]);
  EXPECT_GT(kernels[0]["dur"], 0);

  const std::vector<json> copies = events_of(trace, "copy");
  EXPECT_EQ(copies.front()["name"], "upload for asarray");
  EXPECT_EQ(copies.back()["args"]["bytes"], 4 * size);
  EXPECT_GE(events_of(trace, "compile").size(), 3U);
  EXPECT_FALSE(events_of(trace, "wait").empty());

  ASSERT_EQ(trace["summary"].size(), 3U);
  EXPECT_GT(trace["summary"][0]["share_of_bandwidth"], 0);
  EXPECT_THAT(summary, testing::ContainsRegex("1 +[0-9.]+ +2.1 +[0-9.]+ +[0-9]+%  physics\n"));
  EXPECT_THAT(summary, HasSubstr(R"(physics/\"quoted\"\n\\\u001b)"));
}

TEST(Trace, HoldsMoreStepsThanTheClockDoes) {
  constexpr int turns = 2500;
  if (!child_role().empty()) {
    fu::array x = stored(fu::asarray({0, 1}));
    for (int turn = 0; turn < turns; ++turn) fu::eval(x = x + 1);
    return;
  }
  const scratch_folder folder;
  run_child("traced", {{"FUSILE_TRACE", folder.path() / "%p.json"}});
  const std::filesystem::path path = *std::filesystem::directory_iterator(folder.path());
  EXPECT_THAT(path.filename().string(), testing::MatchesRegex("[0-9]+\\.json"));
  EXPECT_EQ(events_of(json::parse(std::ifstream(path)), "kernel").size(), turns);
}

TEST(Trace, SaysWhyItCannotBeWritten) {
  if (!child_role().empty()) {
    EXPECT_ERROR(fu::asarray({1}), "FUSILE_TRACE: cannot write", "No such file");
    return;
  }
  const scratch_folder folder;
  run_child("traced", {{"FUSILE_TRACE", folder.path() / "missing" / "trace.json"}});
}

}  // namespace
}  // namespace fusile_test
