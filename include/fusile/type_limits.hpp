#pragma once

#include <cstdint>
#include <string_view>

#include <fusile/dtype.hpp>

// What the Python array API standard tells of a dtype.
namespace fusile::core {

struct float_limits {
  int bits;
  /// The gap between 1 and the next number.
  double eps;
  double max;
  double min;
  double smallest_normal;
  core::dtype dtype;
};

/// For a complex type, those of its parts. Throws for any other but a float.
float_limits finfo(dtype type);

struct integer_limits {
  int bits;
  std::uint64_t max;
  std::int64_t min;
  core::dtype dtype;
};

/// Throws unless it is an integer type.
integer_limits iinfo(dtype type);

/// Whether `from` promotes to `to`.
bool can_cast(dtype from, dtype to);

/// `kind` is "bool", "signed integer", "unsigned integer", "integral", "real floating",
/// "complex floating" or "numeric".
bool isdtype(dtype type, std::string_view kind);

}  // namespace fusile::core
