#pragma once

#include <fusile/array.hpp>

namespace fusile::algorithms {

/// How often each number below `length` occurs among the i64 `positions`, as u32 that may wrap.
array tally(const char* call, const array& positions, std::int64_t length);

/// The same as i64, for any number of 1-d positions.
array count_positions(const char* call, const array& positions, std::int64_t length);

}  // namespace fusile::algorithms
