#pragma once

#include <fusile/array.hpp>

namespace fusile::algorithms {

/// The edges of bins of one width from `low` to `high`, in a type that parts elements of the type
/// `element` as those bins do. A range of one number is widened around it.
array even_edges(dtype element, std::int64_t bins, scalar low, scalar high, const device& where);

}  // namespace fusile::algorithms
