#pragma once

#include "ops/tracing.hpp"

// A draw past the end of a reservation would repeat one that its generator gives to someone else.
namespace fusile::ops {

/// Checks `fresh`, a new node that nothing else holds yet, for such draws by `f` for `inputs`.
void check_draws(const char* call, const array& fresh, const traced_function& f,
                 const columns& inputs);

/// Throws if `f` draws, for a caller that cannot know which operands it will meet.
void refuse_draws(const traced_function& f);

}  // namespace fusile::ops
