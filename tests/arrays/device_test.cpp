#include "checks.hpp"

namespace fusile_test {
namespace {

TEST(Devices, EachIsFoundByItsIdAndDescribesItself) {
  const std::vector<fu::device> devices = fu::devices();
  EXPECT_THAT(devices, testing::Contains(fu::device("cpu")));
  EXPECT_THAT(devices, testing::Contains(fu::default_device()));
  for (const fu::device& device : devices) {
    EXPECT_EQ(fu::device(device.id()), device);
    EXPECT_NE(device.name(), "");
    EXPECT_NE(device.api(), "");
    EXPECT_GT(device.memory(), 0);
  }
  for (const auto& [name, reason] : fu::unavailable_backends()) EXPECT_NE(reason, "") << name;
}

TEST(Devices, TheDefaultCanBeSet) {
  const fu::device before = fu::default_device();
  const fu::array earlier = fu::ones({1});
  fu::set_default_device(fu::device("cpu"));
  EXPECT_EQ(fu::ones({1}).device().id(), "cpu");
  EXPECT_EQ((earlier + 1).device(), before);
  fu::set_default_device(before);
}

TEST(Devices, AnUnknownIdListsThosePresent) {
  for (const char* id : {"cuda97", "d97", "abacus", ""}) EXPECT_ERROR(fu::device(id), id, "cpu");
}

TEST(Devices, DoNotMixInOneOperation) {
  const fu::array here = fu::asarray({1, 2});
  const std::string& id = here.device().id();
  if (id == "cpu") GTEST_SKIP() << "needs a default device other than cpu";
  const fu::array there = here.to(fu::device("cpu"));
  EXPECT_ERROR(here + there, "add", id, "cpu");
  fu::array written = here;
  EXPECT_ERROR(written.set({}, there), "set", id, "cpu");
  expect_all(
      {{"here", here + 1, listed(fu::i32, {2, 3})}, {"there", there + 2, listed(fu::i32, {3, 4})}});
}

class Memory : public testing::Test {
 protected:
  static constexpr int mebibyte = 1 << 20;

  static std::uint64_t in_use() { return fu::counters().bytes_in_use; }
  void allow(std::uint64_t more_bytes) const { device.set_memory_limit(in_use() + more_bytes); }
  void TearDown() override { device.set_memory_limit(device.memory()); }

  const fu::device device = fu::default_device();
};

TEST_F(Memory, CountersFollowLiveArrays) {
  const std::uint64_t before = in_use();
  fu::array x = stored(fu::ones({mebibyte}, fu::u8));
  EXPECT_EQ(in_use() - before, mebibyte);
  x = {};
  EXPECT_EQ(in_use(), before);
  EXPECT_GE(fu::counters().peak_bytes, before + mebibyte);

  fu::reset_counters();
  EXPECT_EQ(fu::counters().peak_bytes, before);
  EXPECT_EQ(fu::counters().kernels_launched, 0);
  EXPECT_EQ(fu::counters().host_fallbacks, 0);
}

TEST_F(Memory, AResultLetsGoOfItsInputs) {
  const std::uint64_t before = in_use();
  const fu::array total = stored(sum(stored(fu::ones({mebibyte}))));
  EXPECT_LT(in_use() - before, 1024);
}

TEST_F(Memory, TrimKeepsLiveArrays) {
  const fu::array kept = fu::asarray({1, 2, 3}) + stored(fu::ones({3}, fu::i32));
  stored(fu::ones({mebibyte}));
  device.trim();
  EXPECT_TRUE(holds(kept, {2, 3, 4}));
}

TEST_F(Memory, FarTooMuchIsRefusedWithItsSize) {
  const fu::array huge = fu::zeros({1LL << 46}, fu::u8);
  EXPECT_ERROR(fu::eval(huge), "70368744177664", device.id());
  EXPECT_THROW(huge.to_vector<std::uint8_t>(), fu::out_of_memory);
  EXPECT_TRUE(holds(huge.slice({fu::range(0, 2)}) + 1, {1, 1}));
}

TEST_F(Memory, WorkRefusedByTheLimitRunsOnceItIsRaised) {
  const fu::array x = stored(fu::ones({mebibyte}));
  const fu::array pending = x + 1;
  allow(mebibyte);
  EXPECT_THROW(fu::eval(pending), fu::out_of_memory);
  EXPECT_THROW(fu::asarray(std::vector<float>(mebibyte)), fu::out_of_memory);
  EXPECT_EQ(sum(x).item<int>(), mebibyte);
  allow(5 * mebibyte);
  EXPECT_EQ(sum(stored(pending)).item<int>(), 2 * mebibyte);
}

TEST_F(Memory, ARefusedEvalDoesNotSpoilAnInputItWouldHaveReused) {
  fu::array x = stored(fu::ones({mebibyte}));
  const fu::array doubled = x * 2;
  const fu::array tripled = x * 3;
  x = {};
  allow(0);
  EXPECT_THROW(fu::eval(doubled, tripled), fu::out_of_memory);
  allow(16 * mebibyte);
  EXPECT_EQ(sum(doubled).item<int>(), 2 * mebibyte);
  EXPECT_EQ(sum(tripled).item<int>(), 3 * mebibyte);
}

}  // namespace
}  // namespace fusile_test
