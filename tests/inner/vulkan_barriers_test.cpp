#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include <fusile/fusile.hpp>

#include "runtime/device.hpp"
#include "runtime/shared_library.hpp"
#include "vulkan/driver.hpp"

#include "../support/vulkan_wrapper.hpp"

// Kernels reach memory by address, so the validation layer cannot tell which commands depend on
// each other, and lavapipe runs them in order whatever it is told. So these tests stand between
// Fusile and the loader, note its calls, and demand that every command is ordered after all others.
namespace fusile {
namespace {

enum class call : std::uint8_t { command, device_barrier, host_barrier, submit, finish };

struct event {
  call is;
  /// That of the timeline semaphore.
  std::uint64_t value = 0;
};

std::vector<event> events;
std::vector<std::string> debug_labels;

constexpr VkPipelineStageFlags all_stages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags all_writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags all_accesses =
    all_writes | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

/// A barrier that leaves out a stage or an access is no barrier here.
void note_barrier(VkCommandBuffer /*commands*/, VkPipelineStageFlags before,
                  VkPipelineStageFlags after, VkDependencyFlags /*flags*/, std::uint32_t count,
                  const VkMemoryBarrier* barrier, auto... /*buffers_and_images*/) {
  const auto has = [](VkFlags given, VkFlags needed) { return (given & needed) == needed; };
  if (count == 0 || !has(before, all_stages) || !has(barrier->srcAccessMask, all_writes)) return;
  if (has(after, all_stages) && has(barrier->dstAccessMask, all_accesses)) {
    events.push_back({call::device_barrier});
  }
  if (has(after, VK_PIPELINE_STAGE_HOST_BIT) &&
      has(barrier->dstAccessMask, VK_ACCESS_HOST_READ_BIT)) {
    events.push_back({call::host_barrier});
  }
}

PFN_vkVoidFunction spy_on(std::string_view name, PFN_vkVoidFunction found) {
#define SPY_ON(function, ...) \
  if (name == #function)      \
  return fusile_test::wrapped(reinterpret_cast<PFN_##function>(found), __VA_ARGS__)

  const auto command = [](auto real, auto... arguments) {
    events.push_back({call::command});
    real(arguments...);
  };
  SPY_ON(vkCmdDispatch, command);
  SPY_ON(vkCmdCopyBuffer, command);
  SPY_ON(vkCmdFillBuffer, command);
  SPY_ON(vkCmdPipelineBarrier, [](auto real, auto... arguments) {
    note_barrier(arguments...);
    real(arguments...);
  });
  SPY_ON(vkQueueSubmit, [](auto real, auto queue, auto count, auto batches, VkFence fence) {
    const auto* signal = static_cast<const VkTimelineSemaphoreSubmitInfo*>(batches->pNext);
    events.push_back({call::submit, *signal->pSignalSemaphoreValues});
    return real(queue, count, batches, fence);
  });
  SPY_ON(vkWaitSemaphores, [](auto real, auto device, auto wanted, auto timeout) {
    const VkResult result = real(device, wanted, timeout);
    if (result == VK_SUCCESS) events.push_back({call::finish, *wanted->pValues});
    return result;
  });
  SPY_ON(vkGetSemaphoreCounterValue, [](auto real, auto device, auto semaphore, auto value) {
    const VkResult result = real(device, semaphore, value);
    events.push_back({call::finish, *value});
    return result;
  });
  SPY_ON(vkCmdBeginDebugUtilsLabelEXT, [](auto real, auto commands, auto label) {
    debug_labels.emplace_back(label->pLabelName);
    real(commands, label);
  });
  SPY_ON(vkGetDeviceProcAddr, [](auto real, auto device, const char* wanted) {
    return spy_on(wanted, real(device, wanted));
  });
  SPY_ON(vkGetInstanceProcAddr, [](auto real, auto instance, const char* wanted) {
    return spy_on(wanted, real(instance, wanted));
  });
  return found;
#undef SPY_ON
}

/// What is wrong with these calls, or nothing.
std::string first_hazard(const std::vector<event>& calls) {
  // Commands are counted from 1. Those up to `ordered` come before any that follow.
  std::size_t commands = 0;
  std::size_t ordered = 0;
  std::size_t shown_to_host = 0;
  std::map<std::uint64_t, std::size_t> signals{{0, 0}};
  for (const auto& [is, value] : calls) {
    if (is == call::command && ordered < commands++) return "a command may pass the one before it";
    if (is == call::device_barrier) ordered = commands;
    if (is == call::host_barrier) shown_to_host = commands;
    if (is == call::submit && shown_to_host < commands) return "the host may not see a write";
    if (is == call::submit) signals[value] = commands;
    if (is == call::finish) ordered = std::max(ordered, signals.at(value));
  }
  return "";
}

/// The first Vulkan device, under watch, and with the least that a driver may offer: no subgroups,
/// no forward progress, no f64 and 16 KiB of shared memory. No other test runs those kernels.
struct watched_device {
  watched_device() {
    physical.subgroups = {};
    physical.quirks.has_forward_progress = false;
    physical.has_f64 = false;
    physical.has_labels = physical.has_tools = true;
    physical.properties.limits.maxComputeSharedMemorySize = 16384;
  }

  runtime::shared_library file{std::vector<std::string>{"libvulkan.so.1"}};
  vk::raii::Context loader{reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      spy_on("vkGetInstanceProcAddr", file.function<PFN_vkVoidFunction>("vkGetInstanceProcAddr")))};
  vk::ApplicationInfo application{.apiVersion = VK_API_VERSION_1_2};
  const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  vk::raii::Instance instance = loader.createInstance({.pApplicationInfo = &application,
                                                       .enabledExtensionCount = 1,
                                                       .ppEnabledExtensionNames = &extension});
  vulkan::adapter physical = vulkan::examine(instance.enumeratePhysicalDevices().at(0));
  gpu::fork_guard process{"Vulkan"};
  runtime::device state{
      runtime::found_device{.id = "watched", .memory = physical.device_bytes(), .open = [this] {
                              return gpu::make_engine(vulkan::make_driver(physical, process));
                            }}};
};

class VulkanBarriers : public testing::Test {
 protected:
  void SetUp() override {
    for (const auto& [name, reason] : unavailable_backends()) {
      if (name == "Vulkan") GTEST_SKIP() << reason;
    }
  }

  static device watched() {
    static watched_device& only = *new watched_device;
    return device(only.state);
  }

  /// Uploads, launches and downloads, over more batches than the ring holds.
  static void run_long_chain() {
    array total = asarray({0, 1}, watched());
    for (int turn = 1; turn <= 600; ++turn) {
      eval(total = total + (turn % 50 == 0 ? asarray({1, 1}, watched()) : total * 0));
      if (turn % 250 == 0) {
        EXPECT_THAT(total.to_vector<int>(), testing::Contains(turn / 50));
      }
    }
    EXPECT_THAT(total.to_vector<int>(), testing::ElementsAre(12, 13));
  }
};

TEST_F(VulkanBarriers, OrderEveryPassOfTheMostPortableAlgorithms) {
  constexpr int prime = 10007;
  const array keys = (arange(prime, watched()) * 7919 % prime).astype(i32);
  std::vector<int> expected(prime);
  std::iota(expected.begin(), expected.end(), 0);
  const array sorted = core::sort(keys);
  EXPECT_TRUE(sorted.to_vector<int>() == expected);
  EXPECT_THAT(filter(sorted, sorted % 5000 == 1).to_vector<int>(),
              testing::ElementsAre(1, 5001, 10001));
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  EXPECT_TRUE(cumulative_sum(sorted).to_vector<int>() == expected);
  EXPECT_EQ(sum(keys).item<int>(), expected.back());
  EXPECT_THAT(bincount(sorted % 2).to_vector<int>(), testing::ElementsAre(5004, 5003));
  device_vector<int> parted(sorted);
  const auto border = stable_partition(parted.begin(), parted.end(), [](auto x) { return x > 9; });
  EXPECT_EQ(parted.end() - border, 10);
  EXPECT_EQ(parted[0], 10);
  EXPECT_EQ(parted[prime - 1], 9);
  EXPECT_EQ(first_hazard(events), "");
}

TEST_F(VulkanBarriers, OrderCommandsWithinAndAcrossBatches) {
  run_long_chain();
  EXPECT_GT(std::ranges::count(events, call::command, &event::is), 600);
  EXPECT_GT(std::ranges::count(events, call::submit, &event::is), 64);
  EXPECT_EQ(first_hazard(events), "");
}

TEST_F(VulkanBarriers, ComeWithDebugLabelsIfAToolIsAttached) {
  const label scope("physics");
  eval(sqrt(asarray({1.F, 4.F}, watched())) + 1);
  ASSERT_FALSE(debug_labels.empty());
  EXPECT_EQ(debug_labels.back(), "physics: sqrt, add");
}

TEST_F(VulkanBarriers, AreMissedIfAnyOneIsLeftOut) {
  run_long_chain();
  ASSERT_GT(std::ranges::count(events, call::device_barrier, &event::is), 500);
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (events[i].is != call::device_barrier && events[i].is != call::host_barrier) continue;
    std::vector<event> fewer = events;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    ASSERT_NE(first_hazard(fewer), "") << "without call " << i;
  }
}

}  // namespace
}  // namespace fusile
