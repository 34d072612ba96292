#pragma once

#include <fusile/array.hpp>

// Sums of f16, bf16 or f32 at many positions, which need no sort to be repeatable. Each term is
// added as an integer, exactly, so their order does not matter, and each sum is rounded once.
namespace fusile::algorithms {

/// The bytes that it takes for each element of the target, if that may get up to `most_terms`.
std::int64_t exact_sum_bytes(std::int64_t most_terms);

/// `target` with `terms` added at the row-major i64 `positions`, which have their shape. No
/// position gets more terms than their first axis is long, which is at most 2^31. One that is past
/// the end is passed over.
array add_exactly(const char* call, const array& target, const array& positions,
                  const array& terms);

}  // namespace fusile::algorithms
