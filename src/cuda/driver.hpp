#pragma once

#include <memory>

#include "cuda/api.hpp"
#include "cuda/compiler.hpp"
#include "cuda/context.hpp"
#include "gpu/driver.hpp"

namespace fusile::cuda {

/// Opens `device`, with one stream of its own. `compiler` must target its architecture.
std::unique_ptr<gpu::driver> make_driver(CUdevice device, std::unique_ptr<nvrtc_compiler> compiler);

struct work_stream {
  std::shared_ptr<const context> owner;
  CUstream handle;
};

/// The stream of a driver that `make_driver` made.
work_stream stream_of(runtime::queue& driver);

}  // namespace fusile::cuda
