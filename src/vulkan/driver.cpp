#include "vulkan/driver.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/fail.hpp"
#include "gpu/staging.hpp"
#include "runtime/device_lost.hpp"
#include "runtime/registry.hpp"
#include "vulkan/command_ring.hpp"
#include "vulkan/compiler.hpp"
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

const buffer& buffer_at(runtime::location place) {
  return static_cast<const buffer&>(*place.memory);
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

/// Staging's copies, as commands.
class ring_copies final : public gpu::copy_queue {
 public:
  ring_copies(command_ring& commands, const buffer& pinned)
      : commands_(commands), pinned_(pinned) {}

  std::byte* pinned_memory() override { return pinned_.mapped(); }

  void copy_to_device(std::size_t pinned_offset, runtime::location destination,
                      std::size_t bytes) override {
    commands_.copy(pinned_, buffer_at(destination), {pinned_offset, destination.offset, bytes});
  }

  void copy_from_device(runtime::location source, std::size_t pinned_offset,
                        std::size_t bytes) override {
    commands_.copy(buffer_at(source), pinned_, {source.offset, pinned_offset, bytes});
  }

  void mark(std::size_t slot) override { marks_[slot] = commands_.submit(); }
  void wait_for_mark(std::size_t slot) override { commands_.wait_for(marks_[slot]); }

 private:
  command_ring& commands_;
  const buffer& pinned_;
  std::array<std::uint64_t, gpu::staging_slots> marks_{};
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
    attempt_queued(process_, "copy to the device", [&] { staging_.upload(destination, bytes); });
  }

  void download(runtime::location source, std::span<std::byte> bytes) override {
    attempt_queued(process_, "copy from the device", [&] { staging_.download(source, bytes); });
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
    if (std::exchange(has_new_kernel_, false) && !outlives_statics()) {
      wait();
      process_.guard_exit();
      runtime::wait_for_devices_at_exit();
    }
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
  bool has_new_kernel_ = false;
  shared_device device_ = std::make_shared<logical_device>(physical_);
  idle_guard idling_{device_};

  // Before the ring, which waits for the commands that use them when it is destroyed.
  buffer pinned_{device_, buffer_role::staging, gpu::staging_bytes};
  buffer mailbox_{device_, buffer_role::pinned, 8 * gpu::max_launch_words};
  kernel_trials trials_{device_};
  command_ring commands_{device_};
  ring_copies copies_{commands_, pinned_};
  gpu::staging staging_{copies_};
};

}  // namespace

std::unique_ptr<gpu::driver> make_driver(const adapter& physical, const gpu::fork_guard& process) {
  return attempt(process, "open the device",
                 [&] { return std::make_unique<queue_driver>(physical, process); });
}

}  // namespace fusile::vulkan
