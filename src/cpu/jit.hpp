#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "cpu/llvm_api.hpp"
#include "runtime/kernel_cache.hpp"

namespace fusile::cpu {

template <class Handle>
using llvm_handle = std::unique_ptr<Handle, void (*)(Handle*)>;

/// A function that every module has. Looking it up links the module.
inline constexpr std::string_view anchor_name = "anchor";

/// An object file, linked into this process. Each has a JIT of its own, so names never collide.
class loaded_module final : public runtime::kernel {
 public:
  explicit loaded_module(std::span<const std::byte> object);

  /// Throws `error` if the module lacks the function. It needs the device's lock.
  template <class Pointer>
  Pointer function(std::string_view name) {
    return reinterpret_cast<Pointer>(address_of(name));
  }

 private:
  std::uint64_t address_of(std::string_view name);

  llvm_handle<llvm::jit> jit_;
  std::map<std::string, std::uint64_t, std::less<>> addresses_;
};

/// From LLVM IR as text to an object file for this processor, and from that to a `loaded_module`.
class jit_compiler final : public runtime::compiler {
 public:
  jit_compiler();

  std::string identity() const override { return identity_; }
  std::vector<std::byte> compile(const std::string& source) override;
  std::unique_ptr<runtime::kernel> load(std::span<const std::byte> binary) override;
  bool outlives_statics() const override { return api_.outlives_statics(); }

 private:
  const llvm::api& api_ = llvm::api::get();
  std::string triple_;
  std::string processor_;
  std::string features_;
  llvm::target* target_ = nullptr;
  std::string identity_;
};

}  // namespace fusile::cpu
