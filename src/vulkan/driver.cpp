#include "vulkan/driver.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/fail.hpp"
#include "runtime/device_lost.hpp"
#include "runtime/registry.hpp"
#include "vulkan/command_ring.hpp"
#include "vulkan/compiler.hpp"
#include "vulkan/copy_ring.hpp"
#include "vulkan/idle_guard.hpp"
#include "vulkan/traits.hpp"
#include "vulkan/trial.hpp"

namespace fusile::vulkan {
namespace {

/// Runs `work`, unless this is a forked child, and turns Vulkan-Hpp's exceptions into ours.
/// `action` completes "Vulkan cannot ...".
template <class Work>
auto attempt(const gpu::fork_guard& process, std::string_view action, const Work& work) {
  process.check();
  try {
    return work();
  } catch (const vk::SystemError& problem) {
    const std::string message = fmt::format("Vulkan cannot {}: {}", action, problem.what());
    if (problem.code() == vk::Result::eErrorDeviceLost) throw runtime::device_lost(message);
    if (problem.code() == vk::Result::eErrorOutOfDeviceMemory ||
        problem.code() == vk::Result::eErrorOutOfHostMemory) {
      throw out_of_memory(message);
    }
    throw error(message);
  }
}

/// Likewise, for work on the queue. Any failure that Vulkan-Hpp throws there may have dropped a
/// batch of commands.
template <class Work>
void attempt_queued(const gpu::fork_guard& process, std::string_view action, const Work& work) {
  process.check();
  try {
    work();
  } catch (const vk::SystemError& problem) {
    fail<runtime::device_lost>("Vulkan cannot {}: {}", action, problem.what());
  }
}

class pipeline final : public runtime::kernel {
 public:
  pipeline(shared_device device, vk::PipelineLayout layout, std::span<const std::byte> spirv)
      : device_(std::move(device)) {
    // A copy, as the bytes need not be aligned.
    std::vector<std::uint32_t> words(spirv.size() / sizeof(std::uint32_t));
    const std::size_t bytes = std::span(words).size_bytes();
    std::memcpy(words.data(), spirv.data(), bytes);
    const vk::raii::ShaderModule module =
        device_->handle.createShaderModule({.codeSize = bytes, .pCode = words.data()});
    vk::ComputePipelineCreateInfo request{
        .stage = {.stage = vk::ShaderStageFlagBits::eCompute, .module = *module, .pName = "main"},
        .layout = layout};
    // For other kernels, the driver is left to choose the width that suits their registers.
    needs_trial = uses_subgroups(words);
    const subgroup_choice& subgroups = device_->physical.subgroups;
    const vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo width{.requiredSubgroupSize =
                                                                          subgroups.size};
    if (needs_trial) {
      request.stage.flags = vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups;
      if (subgroups.is_required) request.stage.pNext = &width;
    }
    handle_ = device_->handle.createComputePipeline(nullptr, request);
  }

  vk::Pipeline handle() const { return *handle_; }

  /// Whether it uses warps, and has not passed its trial yet.
  bool needs_trial = false;

 private:
  shared_device device_;
  vk::raii::Pipeline handle_ = nullptr;
};

class batch_fence final : public gpu::fence {
 public:
  batch_fence(const gpu::fork_guard& process, timeline& batches, std::uint64_t number)
      : process_(process), batches_(batches), number_(number) {}

  bool is_passed() override {
    return attempt(process_, "ask about the device's work",
                   [&] { return batches_.has_finished(number_); });
  }
  void wait() override {
    attempt_queued(process_, "finish the device's work", [&] { batches_.wait_for(number_); });
  }

 private:
  const gpu::fork_guard& process_;
  timeline& batches_;
  std::uint64_t number_;
};

class timestamp_clock final : public runtime::device_clock {
 public:
  timestamp_clock(const gpu::fork_guard& process, shared_device device, command_ring& commands)
      : process_(process),
        device_(std::move(device)),
        commands_(commands),
        valid_bits_(
            device_->physical.handle.getQueueFamilyProperties()[device_->physical.queue_family]
                .timestampValidBits) {
    if (valid_bits_ == 0)
      fail("FUSILE_TRACE: this Vulkan device cannot time its work; leave that unset");
    queries_ = device_->handle.createQueryPool(
        {.queryType = vk::QueryType::eTimestamp, .queryCount = capacity});
  }

  void record() override {
    attempt_queued(process_, "record a time", [&] { commands_.write_timestamp(*queries_, used_); });
    ++used_;
  }

  std::vector<double> take_times() override {
    std::vector<double> times(std::exchange(used_, 0));
    const std::vector<std::uint64_t> ticks = attempt(process_, "time its work", [&] {
      return queries_
          .getResults<std::uint64_t>(0, times.size(), 8 * times.size(), 8,
                                     vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait)
          .second;
    });
    const double tick_seconds = device_->physical.properties.limits.timestampPeriod / 1e9;
    // The counter wraps round after its valid bits.
    for (std::size_t i = 1; i < times.size(); ++i)
      times[i] = times[i - 1] +
                 static_cast<double>((ticks[i] - ticks[i - 1]) & UINT64_MAX >> (64 - valid_bits_)) *
                     tick_seconds;
    return times;
  }

 private:
  const gpu::fork_guard& process_;
  shared_device device_;
  command_ring& commands_;
  std::uint32_t valid_bits_;
  vk::raii::QueryPool queries_ = nullptr;
  std::uint32_t used_ = 0;
};

class queue_driver final : public gpu::driver {
 public:
  queue_driver(const adapter& physical, const gpu::fork_guard& process)
      : physical_(physical), process_(process), traits_(traits_of(physical)) {}

  gpu::device_traits traits() const override {
    const std::scoped_lock lock(traits_mutex_);
    return traits_;
  }

  std::string prelude(const gpu::device_traits& assumed, bool uses_f64) const override {
    return vulkan::prelude(assumed, uses_f64);
  }

  std::string identity() const override { return compiler_identity(physical_.float_modes); }
  bool outlives_statics() const override { return process_.outlives_statics(); }

  gpu::host_mailbox mailbox() const override {
    return {reinterpret_cast<std::uint64_t*>(mailbox_.mapped()), mailbox_.address()};
  }

  std::vector<std::byte> compile(const std::string& source) override {
    process_.check();
    const auto awake = idling_.hold();
    return compile_glsl(source, physical_.float_modes);
  }

  std::unique_ptr<runtime::kernel> load(std::span<const std::byte> binary) override {
    return attempt(process_, "load a kernel", [&] {
      const auto awake = idling_.hold();
      return std::make_unique<pipeline>(device_, commands_.pipeline_layout(), binary);
    });
  }

  bool needs_trial(const runtime::kernel& code) const override {
    return static_cast<const pipeline&>(code).needs_trial;
  }

  void try_out(runtime::kernel& code) override {
    has_new_kernel_ = true;
    auto& tried = static_cast<pipeline&>(code);
    if (!tried.needs_trial) return;
    gpu::device_traits found = traits();
    attempt_queued(process_, "try a kernel",
                   [&] { trials_.check(tried.handle(), commands_, found); });
    const std::scoped_lock lock(traits_mutex_);
    tried.needs_trial = std::exchange(traits_, found) != found;
    if (tried.needs_trial) throw runtime::outdated_preparation();
  }

  std::unique_ptr<runtime::allocation> allocate(std::uint64_t bytes) override {
    return attempt(process_, "allocate memory", [&]() -> std::unique_ptr<buffer> {
      if (bytes > physical_.device_bytes()) return nullptr;
      if (bytes > physical_.max_buffer_bytes) {
        fail<out_of_memory>(
            "out of memory: {} bytes are past the limit of {} bytes for one Vulkan buffer on {}; "
            "use smaller arrays or another device",
            bytes, physical_.max_buffer_bytes, physical_.properties.deviceName.data());
      }
      try {
        return std::make_unique<buffer>(device_, buffer_role::array,
                                        std::max<std::uint64_t>(bytes, 1));
      } catch (const vk::OutOfDeviceMemoryError&) {
        return nullptr;
      } catch (const vk::OutOfHostMemoryError&) {
        return nullptr;
      }
    });
  }

  void upload(runtime::location destination, std::span<const std::byte> bytes) override {
    attempt_queued(process_, "copy to the device", [&] { transfers_.upload(destination, bytes); });
  }

  void download(runtime::location source, std::span<std::byte> bytes) override {
    attempt_queued(process_, "copy from the device", [&] { transfers_.download(source, bytes); });
  }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    if (bytes > physical_.max_allocation_bytes) {
      fail<out_of_memory>(
          "out of memory: {} bytes are past the limit of {} for one piece of pinned memory; use "
          "several",
          bytes, physical_.max_allocation_bytes);
    }
    return attempt(process_, "pin host memory", [&] { return transfers_.allocate_pinned(bytes); });
  }

  void copy(runtime::location destination, runtime::location source, std::uint64_t bytes) override {
    attempt_queued(process_, "copy memory", [&] {
      commands_.copy(buffer_at(source), buffer_at(destination),
                     {source.offset, destination.offset, bytes});
    });
  }

  void clear(runtime::location start, std::uint64_t bytes) override {
    attempt_queued(process_, "clear memory",
                   [&] { commands_.clear(buffer_at(start), start.offset, bytes); });
  }

  void launch(const runtime::kernel& code, std::uint64_t groups,
              std::span<const std::uint64_t> parameters) override {
    attempt_queued(process_, "launch a kernel", [&] {
      commands_.dispatch(static_cast<const pipeline&>(code).handle(),
                         static_cast<std::uint32_t>(groups), parameters);
    });
  }

  void flush() override {
    attempt_queued(process_, "start the device's work", [&] { commands_.submit(); });
    // Lavapipe compiles on a thread of its own at a kernel's first launch, and so registers exit
    // handlers. Unless those are postponed, ours must be newer.
    if (has_new_kernel_.exchange(false) && !outlives_statics()) {
      wait();
      process_.guard_exit();
      runtime::wait_for_devices_at_exit();
    }
  }

  std::shared_ptr<gpu::fence> end_of_work() override {
    flush();
    attempt_queued(process_, "start the device's work", [&] { commands_.start_kept_batch(); });
    return std::make_shared<batch_fence>(process_, commands_.batches(),
                                         commands_.batches().submitted());
  }

  bool allows_background_launches() const override { return outlives_statics(); }

  std::unique_ptr<runtime::device_clock> make_clock() override {
    return attempt(process_, "make a clock",
                   [&] { return std::make_unique<timestamp_clock>(process_, device_, commands_); });
  }
  bool shows_names() const override { return physical_.has_labels && physical_.has_tools; }
  void name_launches(const std::string& name) override {
    if (physical_.has_labels) commands_.set_label(name);
  }

  void wait() override {
    attempt_queued(process_, "finish the device's work",
                   [&] { commands_.wait_for(commands_.submit()); });
  }

 private:
  const adapter& physical_;
  const gpu::fork_guard& process_;
  mutable std::mutex traits_mutex_;
  gpu::device_traits traits_;
  std::atomic<bool> has_new_kernel_ = false;
  shared_device device_ = std::make_shared<logical_device>(physical_);
  idle_guard idling_{device_};

  // Before the ring, which waits for the commands that use them when it is destroyed.
  buffer mailbox_{device_, buffer_role::pinned, 8 * gpu::max_launch_words};
  kernel_trials trials_{device_};
  command_ring commands_{device_};
  gpu::transfers transfers_{std::make_unique<copy_ring>(device_, 0),
                            std::make_unique<copy_ring>(device_, 1), [this](std::size_t bytes) {
                              return std::make_unique<buffer>(device_, buffer_role::staging, bytes);
                            }};
};

}  // namespace

std::unique_ptr<gpu::driver> make_driver(const adapter& physical, const gpu::fork_guard& process) {
  return attempt(process, "open the device",
                 [&] { return std::make_unique<queue_driver>(physical, process); });
}

}  // namespace fusile::vulkan
