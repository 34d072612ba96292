#pragma once

#include "ops/primitives.hpp"

namespace fusile::ops {

/// 1-d columns in the order that a stable sort gives to u64 `keys` whose bits are all random.
columns in_order_of_random_keys(const char* call, const array& keys, const columns& items);

}  // namespace fusile::ops
