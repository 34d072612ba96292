#include <gmock/gmock.h>

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include <fusile/fusile.hpp>

#include "dry_device.hpp"

// Preparing steps: compiles beside other work, and choices that follow the device's traits.
namespace fusile_test {
namespace {

namespace fu = fusile;

/// Only a test that is about to fail waits this long.
constexpr std::chrono::seconds patience{60};

/// Holds each compile until it is told to go on.
class gated_driver final : public dry_driver {
 public:
  std::vector<std::byte> compile(const std::string& /*source*/) override {
    std::unique_lock lock(mutex_);
    ++compiles_;
    changed_.notify_all();
    changed_.wait_for(lock, patience, [&] { return is_open_; });
    return {};
  }

  void set_open(bool is_open) {
    const std::scoped_lock lock(mutex_);
    is_open_ = is_open;
    if (!is_open) compiles_ = 0;
    changed_.notify_all();
  }

  /// Gives how many have started since the gate closed.
  int wait_for_compiles(int count) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience / 2, [&] { return compiles_ >= count; });
    return compiles_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_open_ = true;
  int compiles_ = 0;
};

class Compiling : public testing::Test {
 protected:
  static std::future<void> eval_on_a_thread(std::vector<fu::array> results) {
    return std::async(std::launch::async, [results = std::move(results)] { fu::eval(results); });
  }

  gated_driver& driver = *new gated_driver;
  const fu::device where = dry_device(std::unique_ptr<dry_driver>(&driver));
  const fu::array x = fu::asarray(std::vector<float>(100), where);
};

TEST_F(Compiling, OtherThreadsCallsGoOnMeanwhile) {
  fu::eval(x + 1);
  driver.set_open(false);
  const std::future<void> cold = eval_on_a_thread({sin(x)});
  ASSERT_EQ(driver.wait_for_compiles(1), 1);

  EXPECT_EQ(eval_on_a_thread({x + 2}).wait_for(patience / 2), std::future_status::ready);
  EXPECT_EQ(cold.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  driver.set_open(true);
}

TEST_F(Compiling, TheKernelsOfOnePlanCompileSideBySide) {
  if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "there is only one core";
  driver.set_open(false);
  const std::future<void> both = eval_on_a_thread({cumulative_sum(x) * max(x)});
  EXPECT_GE(driver.wait_for_compiles(2), 2);
  driver.set_open(true);
  both.wait();
}

TEST_F(Compiling, ThreadsThatWantOneResultCompileAndComputeItOnce) {
  const fu::array shared = cos(x);
  fu::reset_counters();
  driver.set_open(false);
  std::future<void> first = eval_on_a_thread({shared});
  ASSERT_EQ(driver.wait_for_compiles(1), 1);
  std::future<void> second = eval_on_a_thread({shared});
  driver.set_open(true);
  first.get();
  second.get();
  EXPECT_EQ(fu::counters().kernels_compiled, 1U);
  EXPECT_EQ(fu::counters().kernels_launched, 1U);
}

/// Counts the kernels that are loaded, and notes the largest launch.
class sized_driver final : public dry_driver {
 public:
  explicit sized_driver(int multiprocessors) : multiprocessors_(multiprocessors) {}

  fu::gpu::device_traits traits() const override { return {.multiprocessors = multiprocessors_}; }

  std::unique_ptr<fu::runtime::kernel> load(std::span<const std::byte> /*binary*/) override {
    auto made = std::make_unique<counted_kernel>();
    made->share = count_;
    return made;
  }

  void launch(const fu::runtime::kernel& /*code*/, std::uint64_t groups,
              std::span<const std::uint64_t> /*parameters*/) override {
    most_groups = std::max(most_groups, groups);
  }

  long loaded() const { return count_.use_count() - 1; }

  std::uint64_t most_groups = 0;

 private:
  struct counted_kernel : fu::runtime::kernel {
    std::shared_ptr<int> share;
  };

  int multiprocessors_;
  std::shared_ptr<int> count_ = std::make_shared<int>();
};

TEST(Traits, GridsGrowWithTheDevice) {
  const auto groups_with = [](int multiprocessors, int elements, const auto& work) {
    auto* const driver = new sized_driver(multiprocessors);
    const fu::device where = dry_device(std::unique_ptr<dry_driver>(driver));
    fu::eval(work(fu::arange(elements, fu::u32, where)));
    return driver->most_groups;
  };
  const auto total = [](const fu::array& x) { return sum(x.astype(fu::f32)); };
  const auto counts = [](const fu::array& x) {
    return scatter_reduce(fu::zeros({8}, fu::u32, x.device()), x % 8, x, fu::reduction::sum);
  };
  EXPECT_EQ(groups_with(40, 1 << 28, total), 4 * groups_with(10, 1 << 28, total));
  // A group of a scatter takes a limited number of elements.
  EXPECT_EQ(groups_with(40, 10 << 20, counts), 4 * groups_with(10, 10 << 20, counts));
}

TEST(KernelCache, StaysBounded) {
  auto* const driver = new sized_driver(1);
  const fu::array x = fu::asarray({1, 2}, dry_device(std::unique_ptr<dry_driver>(driver)));
  for (unsigned pipeline = 0; pipeline < 1024; ++pipeline) {
    const auto chain = [&](auto y) {
      auto total = y;
      for (unsigned bit = 1; bit < 1024; bit *= 2) {
        total = (pipeline & bit) != 0 ? total + y : total * y;
      }
      return total;
    };
    fu::eval(fu::map<int>(chain, x));
    ASSERT_LE(driver->loaded(), 400);
  }
  EXPECT_GT(driver->loaded(), 100);
}

}  // namespace
}  // namespace fusile_test
