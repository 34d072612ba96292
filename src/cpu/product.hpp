#pragma once

#include "runtime/product.hpp"

namespace fusile::cpu {

/// Runs a `plan::product`.
void run_product(const plan::step& planned, const runtime::bindings& buffers);

}  // namespace fusile::cpu
