#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/driver.hpp"
#include "runtime/kernel_cache.hpp"

// What it takes to compile a CUDA kernel. None of it needs a GPU or its driver.
namespace fusile::cuda {

/// The kernel dialect as CUDA C++.
std::string prelude();

/// What every CUDA device has. An open one knows its size and its cache too.
const gpu::device_traits& traits();

/// Compiles CUDA C++ to a cubin.
class nvrtc_compiler final : public runtime::compiler {
 public:
  /// Compiles for `sm_<architecture>` with the newest NVRTC whose major version is at most
  /// `newest_major`, since a driver cannot load the code of a later major version than its own.
  /// Throws `error` if there is none, or if it does not know the architecture.
  explicit nvrtc_compiler(int architecture, int newest_major = 13);
  ~nvrtc_compiler() override;

  std::string identity() const override;
  std::vector<std::byte> compile(const std::string& source) override;
  bool outlives_statics() const override;

  /// Throws `error`: only an open device can load a cubin.
  std::unique_ptr<runtime::kernel> load(std::span<const std::byte> binary) override;

 private:
  struct library;

  std::unique_ptr<const library> nvrtc_;
  std::vector<std::string> options_;
};

}  // namespace fusile::cuda
