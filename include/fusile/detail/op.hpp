#pragma once

#include <cstdint>

namespace fusile::detail {

/// An operation on single elements.
enum class op : std::uint8_t {
#define FUSILE_OPERATION(name, ...) name,
#include <fusile/detail/operations.inc>
};

}  // namespace fusile::detail
