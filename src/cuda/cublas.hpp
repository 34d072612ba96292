#pragma once

#include <mutex>
#include <optional>

#include "cuda/compiler.hpp"
#include "cuda/context.hpp"
#include "gpu/driver.hpp"
#include "runtime/product.hpp"

namespace fusile::cuda {

/// Matrix products on a stream, through cuBLAS, which is loaded for the first that it can take.
class cublas {
 public:
  /// cuBLAS drops and gains architectures when NVRTC does, so `compiler` tells which ones serve.
  cublas(std::shared_ptr<const context> owner, CUstream stream, const nvrtc_compiler& compiler);
  ~cublas();

  /// See `gpu::driver::prepare_vendor_call`.
  gpu::vendor_launch prepare_product(const plan::step& planned);

 private:
  struct library;
  struct session {
    const library* functions;
    void* handle;
  };

  void* handle();

  std::shared_ptr<const context> owner_;
  CUstream stream_;
  const nvrtc_compiler& compiler_;
  std::once_flag loading_;
  std::unique_ptr<const library> functions_;
  std::optional<owned<session>> session_;
};

}  // namespace fusile::cuda
