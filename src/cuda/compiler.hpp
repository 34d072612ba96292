#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cuda/toolkit.hpp"
#include "gpu/driver.hpp"
#include "runtime/kernel_cache.hpp"

// What it takes to compile a CUDA kernel. None of it needs a GPU or its driver.
namespace fusile::cuda {

/// The kernel dialect as CUDA C++.
std::string prelude();

/// What every CUDA device has. An open one knows its size and its cache too.
const gpu::device_traits& traits();

/// Compiles CUDA C++ to a cubin, or to PTX for a GPU that is newer than NVRTC.
class nvrtc_compiler final : public runtime::compiler {
 public:
  /// Takes the first installed NVRTC that knows `sm_<architecture>`, or else the first whose PTX
  /// `driver` can finish for it. Throws `error` if there is neither.
  explicit nvrtc_compiler(int architecture, version driver = {13, 99});
  ~nvrtc_compiler() override;

  version release() const;
  int architecture() const { return architecture_; }

  /// Whether NVRTC knows the architecture. Otherwise it writes PTX for an older one.
  bool writes_cubins() const { return writes_cubins_; }

  /// What the assembler says of a kernel's registers and spills. Empty for PTX.
  std::string resource_report(const std::string& source) const;

  std::string identity() const override;
  std::vector<std::byte> compile(const std::string& source) override;
  bool outlives_statics() const override;

  /// Throws `error`: only an open device can load a kernel.
  std::unique_ptr<runtime::kernel> load(std::span<const std::byte> binary) override;

 private:
  struct library;

  std::unique_ptr<const library> nvrtc_;
  int architecture_;
  bool writes_cubins_;
  std::vector<std::string> options_;
};

}  // namespace fusile::cuda
