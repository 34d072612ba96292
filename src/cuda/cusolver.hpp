#pragma once

#include "cuda/cublas.hpp"

namespace fusile::cuda {

/// Whether cuSOLVER loads, in a release that serves the device of this compiler.
bool has_cusolver(const nvrtc_compiler& compiler);

/// The routines from `graph::routine::cholesky` on, on a stream and for one matrix at a time.
class cusolver {
 public:
  cusolver(std::shared_ptr<const context> owner, CUstream stream, const nvrtc_compiler& compiler,
           cublas& blas)
      : owner_(std::move(owner)), stream_(stream), compiler_(compiler), blas_(blas) {}

  /// See `gpu::driver::prepare_vendor_call`. Only if `has_cusolver`.
  gpu::vendor_launch prepare(const plan::step& planned);

 private:
  std::shared_ptr<const context> owner_;
  CUstream stream_;
  const nvrtc_compiler& compiler_;
  cublas& blas_;
  library_handle handle_;
};

}  // namespace fusile::cuda
