#pragma once

#include <functional>

#include "runtime/product.hpp"
#include "runtime/shared_library.hpp"

namespace fusile::cpu {

/// Runs the batch on OpenBLAS, if that is installed and takes it. The results are cut into tiles,
/// and our threads each call it for one tile at a time. Its own threads are never used: how they
/// share a product changes the bits, and OpenMP's hang in the child of a fork.
bool multiply_with_openblas(const runtime::product_batch& batch);

/// Null if it is not installed.
const runtime::shared_library* openblas_file();

/// Calls `run` for each number below `count`, in ascending order of starting, on our threads. It
/// may call OpenBLAS, which must be installed and then uses no more threads.
void for_each_with_openblas(std::int64_t count, const std::function<void(std::int64_t)>& run);

}  // namespace fusile::cpu
