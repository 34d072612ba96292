#pragma once

#include <memory>
#include <span>
#include <vector>

namespace fusile::lift {

/// The modules of bitcode that clang has embedded in one executable or shared library. The loader
/// leaves them out, so they are read from its file.
struct embedded_bitcode {
  using module = std::span<const std::byte>;

  /// `unit` is the address that one translation unit's note gives. Refuses if its bitcode is gone.
  explicit embedded_bitcode(const void* unit);

  module own;
  std::vector<module> others;

 private:
  std::shared_ptr<void> mapping_;
};

}  // namespace fusile::lift
