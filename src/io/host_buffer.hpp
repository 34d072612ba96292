#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <fusile/device.hpp>

namespace fusile::io {

/// Host memory that is not cleared first, since all of it is about to be written.
class host_buffer {
 public:
  /// If there is no room, trims the pools of `user` and `cpu` and tries again. Throws
  /// `out_of_memory`.
  host_buffer(std::size_t size, const device& user);

  std::span<std::byte> bytes() const { return {data_.get(), size_}; }

 private:
  std::unique_ptr<std::byte, void (*)(void*)> data_;
  std::size_t size_;
};

}  // namespace fusile::io
