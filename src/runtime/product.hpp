#pragma once

#include <cstdint>
#include <optional>

#include "runtime/backend.hpp"

// A `graph::routine::matrix_product` in the terms that matrix libraries and kernels share. Strides
// count elements.
namespace fusile::runtime {

/// No product step has a longer inner axis, as `matmul` splits one that is. A float total of this
/// many terms keeps most of its digits, and a kernel's loop stays within old lavapipe's budget.
inline constexpr std::int64_t max_inner_length = 1 << 16;

/// One side of a batch of products. Its outer axis is m on the left, and n on the right.
struct factor {
  std::uint64_t address = 0;
  std::int64_t outer_length = 0;
  std::int64_t outer_stride = 0;
  std::int64_t inner_stride = 0;
  std::int64_t batch_stride = 0;
};

/// Evenly spaced products, each with a row-major result.
struct product_batch {
  dtype type = f32;

  /// `type`, or f32 for f16 and bf16.
  dtype result_type = f32;
  std::int64_t count = 1;
  std::int64_t inner_length = 0;
  factor left;
  factor right;
  std::uint64_t result = 0;
  std::int64_t result_stride = 0;
};

/// The batches of a step, which differ only in their addresses. Those count from the start of each
/// source's access, and of the target.
std::vector<product_batch> batches_of(const plan::step& planned);

/// One of those batches with the addresses of a launch.
product_batch located(product_batch batch, const plan::step& planned,
                      const launch_arguments& arguments);

/// A factor as BLAS takes it.
struct blas_factor {
  bool runs_along_inner = false;
  int leading_stride = 0;
};

struct blas_factors {
  blas_factor left;
  blas_factor right;
};

/// Nothing unless the type is a float, the sizes fit in 32 bits, no stride is negative, and each
/// factor is made of gapless lines that do not overlap.
std::optional<blas_factors> as_blas(const product_batch& batch);

}  // namespace fusile::runtime
