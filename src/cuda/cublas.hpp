#pragma once

#include <mutex>

#include "cuda/compiler.hpp"
#include "cuda/vendor_library.hpp"
#include "gpu/driver.hpp"
#include "runtime/product.hpp"

namespace fusile::cuda {

/// Matrix products and triangular solves on a stream, through cuBLAS, which is loaded for the first
/// that it can take.
class cublas {
 public:
  /// cuBLAS drops and gains architectures when NVRTC does, so `compiler` tells which ones serve.
  cublas(std::shared_ptr<const context> owner, CUstream stream, const nvrtc_compiler& compiler);
  ~cublas();

  /// See `gpu::driver::prepare_vendor_call`.
  gpu::vendor_launch prepare_product(const plan::step& planned);

  /// Overwrites the column-major `sides` with the X for which TX = B. The context must be current.
  void solve_triangular(dtype type, bool is_upper, bool has_unit_diagonal, int order, int columns,
                        CUdeviceptr triangle, CUdeviceptr sides);

 private:
  struct library;

  /// Null if cuBLAS cannot be loaded.
  const library* loaded();
  void* handle();

  std::shared_ptr<const context> owner_;
  CUstream stream_;
  const nvrtc_compiler& compiler_;
  std::once_flag loading_;
  std::unique_ptr<const library> functions_;
  library_handle handle_;
};

}  // namespace fusile::cuda
