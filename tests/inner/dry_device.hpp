#pragma once

#include <memory>

#include <fusile/device.hpp>

#include "gpu/driver.hpp"

namespace fusile_test {

/// A GPU driver that has no memory and runs nothing, for tests of the layers above it.
class dry_driver : public fusile::gpu::driver {
 public:
  /// `room` is how much it lets be allocated at once.
  explicit dry_driver(std::uint64_t room = UINT64_MAX) : room_(room) {}

  std::uint64_t allocated_bytes() const { return allocated_; }

  std::unique_ptr<fusile::runtime::allocation> allocate(std::uint64_t bytes) override;
  void upload(fusile::runtime::location /*to*/, std::span<const std::byte> /*bytes*/) override {}
  void download(fusile::runtime::location /*from*/, std::span<std::byte> /*bytes*/) override {}
  void clear(fusile::runtime::location /*start*/, std::uint64_t /*bytes*/) override {}
  void copy(fusile::runtime::location /*to*/, fusile::runtime::location /*from*/,
            std::uint64_t /*bytes*/) override {}
  void flush() override {}
  void wait() override {}

  std::string identity() const override { return "dry"; }
  std::vector<std::byte> compile(const std::string& /*source*/) override { return {}; }
  std::unique_ptr<fusile::runtime::kernel> load(std::span<const std::byte> binary) override;

  fusile::gpu::device_traits traits() const override { return traits_; }
  fusile::gpu::host_mailbox mailbox() const override { return {mailbox_.data(), 0}; }
  std::string prelude(const fusile::gpu::device_traits& /*assumed*/,
                      bool /*uses_f64*/) const override {
    return "";
  }
  void launch(const fusile::runtime::kernel& code, std::uint64_t groups,
              std::span<const std::uint64_t> parameters) override;

 private:
  fusile::gpu::device_traits traits_;
  mutable std::array<std::uint64_t, fusile::gpu::max_launch_words> mailbox_{};
  std::uint64_t room_;
  std::uint64_t allocated_ = 0;
  std::uint64_t next_address_ = 256;
};

/// A device of 1 TiB over `driver`, which lasts until the process ends.
fusile::device dry_device(std::unique_ptr<dry_driver> driver = std::make_unique<dry_driver>());

}  // namespace fusile_test
