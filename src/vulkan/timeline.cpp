#include "vulkan/timeline.hpp"

#include <chrono>

namespace fusile::vulkan {
namespace {

/// Waking from a blocking wait adds up to 0.12 ms on an H100, which matters little after this long.
constexpr std::chrono::milliseconds polling_time{10};

}  // namespace

timeline::timeline(shared_device device, std::uint32_t family, std::uint32_t queue_number)
    : device_(std::move(device)), queue_(device_->handle.getQueue(family, queue_number)) {
  const vk::SemaphoreTypeCreateInfo kind{.semaphoreType = vk::SemaphoreType::eTimeline};
  semaphore_ = device_->handle.createSemaphore({.pNext = &kind});
}

timeline::~timeline() {
  const std::scoped_lock lock(device_->queue_mutex);
  // The C call, which cannot throw: a lost device has nothing left to wait for.
  queue_.getDispatcher()->vkQueueWaitIdle(*queue_);
}

bool timeline::try_to_submit(const vk::raii::CommandBuffer& commands) {
  const std::uint64_t number = submitted_ + 1;
  const vk::TimelineSemaphoreSubmitInfo value{.signalSemaphoreValueCount = 1,
                                              .pSignalSemaphoreValues = &number};
  try {
    const std::scoped_lock lock(device_->queue_mutex);
    queue_.submit(vk::SubmitInfo{.pNext = &value,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &*commands,
                                 .signalSemaphoreCount = 1,
                                 .pSignalSemaphores = &*semaphore_});
  } catch (const vk::OutOfDeviceMemoryError&) {
    return false;
  } catch (const vk::OutOfHostMemoryError&) {
    return false;
  }
  submitted_ = number;
  return true;
}

bool timeline::has_finished(std::uint64_t number) {
  if (number > finished_) note_finished(semaphore_.getCounterValue());
  return number <= finished_;
}

void timeline::wait_for(std::uint64_t number) {
  if (!device_->physical.quirks.never_poll) {
    const auto deadline = std::chrono::steady_clock::now() + polling_time;
    while (!has_finished(number) && std::chrono::steady_clock::now() < deadline) {
    }
  }
  if (number <= finished_) return;
  const vk::SemaphoreWaitInfo wanted{
      .semaphoreCount = 1, .pSemaphores = &*semaphore_, .pValues = &number};
  while (device_->handle.waitSemaphores(wanted, UINT64_MAX) == vk::Result::eTimeout) {
  }
  note_finished(number);
}

void timeline::note_finished(std::uint64_t number) {
  std::uint64_t known = finished_;
  while (known < number && !finished_.compare_exchange_weak(known, number)) {
  }
}

}  // namespace fusile::vulkan
