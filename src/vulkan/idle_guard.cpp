#include "vulkan/idle_guard.hpp"

#include <chrono>
#include <future>
#include <thread>

namespace fusile::vulkan {
namespace {

/// A kernel that comes from a cache is loaded sooner than this, and then nothing is submitted.
constexpr std::chrono::milliseconds delay{15};

/// These take about a millisecond, which is the longest that the end of a compile must wait.
constexpr int commands_per_submission = 256;

bool is_done(const std::future<void>& done, std::chrono::milliseconds patience = {}) {
  return done.wait_for(patience) == std::future_status::ready;
}

void fill_until(const std::future<void>& done, const shared_device& device) {
  const vk::raii::Device& handle = device->handle;
  const std::uint32_t family = device->physical.queue_family;
  const buffer word(device, buffer_role::array, sizeof(std::uint32_t));
  const vk::raii::CommandPool pool = handle.createCommandPool({.queueFamilyIndex = family});
  const vk::raii::CommandBuffers recorded(handle, {.commandPool = *pool, .commandBufferCount = 1});
  const vk::raii::CommandBuffer& commands = recorded.front();

  constexpr auto stage = vk::PipelineStageFlagBits::eTransfer;
  const vk::MemoryBarrier in_turn{.srcAccessMask = vk::AccessFlagBits::eTransferWrite,
                                  .dstAccessMask = vk::AccessFlagBits::eTransferWrite};
  commands.begin({});
  for (int i = 0; i < commands_per_submission; ++i) {
    commands.fillBuffer(word.handle(), 0, VK_WHOLE_SIZE, 0);
    commands.pipelineBarrier(stage, stage, {}, in_turn, {}, {});
  }
  commands.end();

  const vk::raii::Queue queue = handle.getQueue(family, 1);
  while (!is_done(done)) {
    queue.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands});
    queue.waitIdle();
  }
}

class busy_thread {
 public:
  busy_thread(const shared_device& device, std::mutex& queue_mutex)
      : thread_([&device, &queue_mutex, done = done_.get_future()] {
          if (is_done(done, delay)) return;
          const std::scoped_lock lock(queue_mutex);
          try {
            fill_until(done, device);
          } catch (const vk::SystemError&) {
            // Only speed depends on this, and a lost device shows on its other queue too.
            return;
          }
        }) {}
  busy_thread(const busy_thread&) = delete;
  busy_thread& operator=(const busy_thread&) = delete;
  ~busy_thread() {
    done_.set_value();
    thread_.join();
  }

 private:
  std::promise<void> done_;
  std::thread thread_;
};

}  // namespace

std::shared_ptr<void> idle_guard::hold() {
  if (!device_->physical.needs_spare_queue) return nullptr;
  const std::scoped_lock lock(token_mutex_);
  std::shared_ptr<void> token = token_.lock();
  if (!token) token_ = token = std::make_shared<busy_thread>(device_, queue_mutex_);
  return token;
}

}  // namespace fusile::vulkan
