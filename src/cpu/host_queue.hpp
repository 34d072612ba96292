#pragma once

#include "runtime/backend.hpp"

namespace fusile::cpu {

/// The host's memory. Work is done by the time its call returns, so nothing is ever queued.
class host_queue final : public runtime::queue {
 public:
  std::unique_ptr<runtime::allocation> allocate(std::uint64_t bytes) override;
  void upload(runtime::location destination, std::span<const std::byte> bytes) override;
  void download(runtime::location source, std::span<std::byte> bytes) override;
  void clear(runtime::location start, std::uint64_t bytes) override;
  void copy(runtime::location destination, runtime::location source, std::uint64_t bytes) override;
  void flush() override {}
  void wait() override {}
};

}  // namespace fusile::cpu
