#pragma once

#include <optional>

#include "cuda/context.hpp"
#include "gpu/driver.hpp"
#include "runtime/product.hpp"

namespace fusile::cuda {

/// Matrix products on a stream, through cuBLAS, which is loaded for the first that it can take.
class cublas {
 public:
  cublas(std::shared_ptr<const context> owner, CUstream stream)
      : owner_(std::move(owner)), stream_(stream) {}

  /// See `gpu::driver::prepare_vendor_call`.
  gpu::vendor_launch prepare_product(const plan::step& planned);

 private:
  void* handle();

  std::shared_ptr<const context> owner_;
  CUstream stream_;
  std::optional<owned<void*>> handle_;
};

}  // namespace fusile::cuda
