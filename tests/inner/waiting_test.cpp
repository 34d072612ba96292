#include <future>
#include <latch>

#include <gmock/gmock.h>

#include <fusile/fusile.hpp>

#include "dry_device.hpp"

// Which calls wait for a device's work, on a device whose work ends only when a test says so. A
// call that waits where it should not hangs, so nothing here is timed.
namespace fusile_test {
namespace {

namespace fu = fusile;
namespace gpu = fusile::gpu;
namespace runtime = fusile::runtime;

class held_gpu final : public dry_driver {
 public:
  /// The work from now on does not end until `release`.
  void hold() { is_holding_ = true; }
  void release() {
    is_holding_ = false;
    released_.count_down();
  }
  void await_waiter() const { has_waiter_.wait(false); }

  gpu::device_traits traits() const override { return facts; }
  bool allows_background_launches() const override { return true; }

  void launch(const runtime::kernel& /*code*/, std::uint64_t count,
              std::span<const std::uint64_t> /*words*/) override {
    groups += count;
  }
  void upload(runtime::location to, std::span<const std::byte> /*bytes*/) override {
    last_upload = to.address();
  }
  std::shared_ptr<gpu::fence> end_of_work() override {
    return is_holding_ ? std::make_shared<held_fence>(*this) : nullptr;
  }
  void wait() override {
    if (is_holding_) await_release();
  }

  gpu::device_traits facts;
  std::atomic<std::uint64_t> groups = 0;
  std::atomic<std::uint64_t> last_upload = 0;

 private:
  struct held_fence final : gpu::fence {
    explicit held_fence(held_gpu& its_device) : device(its_device) {}
    bool is_passed() override { return !device.is_holding_; }
    void wait() override { device.await_release(); }
    held_gpu& device;
  };

  void await_release() {
    has_waiter_ = true;
    has_waiter_.notify_all();
    released_.wait();
  }

  std::atomic<bool> is_holding_ = false;
  std::atomic<bool> has_waiter_ = false;
  std::latch released_{1};
};

class Waiting : public testing::Test {
 protected:
  fu::array uploaded() const { return fu::asarray(values, where); }

  const std::vector<float> values = std::vector<float>(2 << 20);
  held_gpu& device = *new held_gpu;
  const fu::device where = dry_device(std::unique_ptr<dry_driver>(&device));
};

TEST_F(Waiting, AReadWaitsForItsOwnWorkAlone) {
  const fu::array finished = uploaded() + 1;
  fu::eval(finished);
  device.hold();
  const fu::array unfinished = finished * 2;
  std::future<std::vector<float>> later = unfinished.to_vector_async<float>();
  device.await_waiter();

  EXPECT_EQ(finished.to_vector<float>().size(), values.size());
  EXPECT_EQ(uploaded().to_vector<float>().size(), values.size());
  fu::eval(unfinished - 1);
  EXPECT_EQ(later.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  device.release();
  EXPECT_EQ(later.get().size(), values.size());
}

TEST_F(Waiting, AnUploadTakesNoMemoryThatQueuedWorkStillReads) {
  device.hold();
  fu::eval(sum(uploaded()));
  const std::uint64_t first = device.last_upload;
  fu::eval(sum(uploaded()));
  EXPECT_NE(device.last_upload, first);
  device.release();
  uploaded();
  EXPECT_EQ(device.last_upload, first);
}

TEST_F(Waiting, UploadsThatRunFarAheadAreHeldBack) {
  device.hold();
  std::future<void> feeder = std::async(std::launch::async, [&] {
    for (int batch = 0; batch < 100; ++batch) fu::eval(sum(uploaded()));
  });
  device.await_waiter();
  EXPECT_LE(device.allocated_bytes(), 10 * sizeof(float) * values.size());
  device.release();
  feeder.get();
}

TEST_F(Waiting, ALaunchThatIsCutIntoPiecesGoesOnInTheBackground) {
  device.facts.may_have_watchdog = true;
  const fu::array x = uploaded();
  device.hold();
  const fu::array slow = fu::map<float>(
      [](auto start) {
        return fu::for_loop(0, 1000, start, [](auto /*turn*/, auto y) { return y * y; });
      },
      x);
  fu::eval(slow);
  device.await_waiter();
  const std::uint64_t first_piece = device.groups;
  fu::eval(slow + 1);
  EXPECT_EQ(x.to_vector<float>().size(), values.size());
  EXPECT_EQ(device.groups, first_piece);
  device.release();
  EXPECT_EQ(slow.to_vector<float>().size(), values.size());
  EXPECT_GT(device.groups, 2 * first_piece);
}

}  // namespace
}  // namespace fusile_test
