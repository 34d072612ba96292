#pragma once

#include "runtime/product.hpp"

namespace fusile::cpu {

/// Runs the batch on OpenBLAS, if that is installed and takes it. The results are cut into tiles,
/// and our threads each call it for one tile at a time. Its own threads are never used: how they
/// share a product changes the bits, and OpenMP's hang in the child of a fork.
bool multiply_with_openblas(const runtime::product_batch& batch);

}  // namespace fusile::cpu
