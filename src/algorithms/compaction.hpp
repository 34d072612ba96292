#pragma once

#include <fusile/detail/vector_storage.hpp>

#include "ops/primitives.hpp"

namespace fusile::algorithms {

/// For each output of a call, the vector that it starts, or null.
using output_vectors = small_vector<detail::vector_storage*, 2>;

/// `ops::compact`, for a call that then writes the results to its outputs. If nothing can make that
/// call fail, and the vectors have their memory to themselves, the results are put there at once.
/// The write then finds them in place.
ops::columns compact_for(const char* call, const ops::scan_inputs& inputs, const array& flags,
                         const output_vectors& outputs, std::int64_t capacity);

}  // namespace fusile::algorithms
