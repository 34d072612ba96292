#pragma once

#include "vulkan/backend.hpp"

namespace fusile_test {

namespace gpu = fusile::gpu;
namespace runtime = fusile::runtime;

/// Lavapipe's driver, for a test to change a part of.
class forwarding_driver : public gpu::driver {
 public:
  std::string identity() const override { return real_->identity(); }
  std::vector<std::byte> compile(const std::string& source) override {
    return real_->compile(source);
  }
  gpu::device_traits traits() const override { return real_->traits(); }
  gpu::host_mailbox mailbox() const override { return real_->mailbox(); }
  std::string prelude(const gpu::device_traits& assumed, bool uses_f64) const override {
    return real_->prelude(assumed, uses_f64);
  }
  std::unique_ptr<runtime::kernel> load(std::span<const std::byte> binary) override {
    return real_->load(binary);
  }
  std::unique_ptr<runtime::allocation> allocate(std::uint64_t bytes) override {
    return real_->allocate(bytes);
  }
  void upload(runtime::location to, std::span<const std::byte> bytes) override {
    real_->upload(to, bytes);
  }
  void download(runtime::location from, std::span<std::byte> bytes) override {
    real_->download(from, bytes);
  }
  void clear(runtime::location start, std::uint64_t bytes) override { real_->clear(start, bytes); }
  void launch(const runtime::kernel& code, std::uint64_t groups,
              std::span<const std::uint64_t> parameters) override {
    real_->launch(code, groups, parameters);
  }
  void try_out(runtime::kernel& code) override { real_->try_out(code); }
  void copy(runtime::location to, runtime::location from, std::uint64_t bytes) override {
    real_->copy(to, from, bytes);
  }
  std::shared_ptr<gpu::fence> end_of_work() override { return real_->end_of_work(); }
  void flush() override { real_->flush(); }
  void wait() override { real_->wait(); }

 private:
  std::unique_ptr<gpu::driver> real_ = fusile::vulkan::open_driver("c0");
};

}  // namespace fusile_test
