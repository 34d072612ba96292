#pragma once

#include <fusile/array.hpp>

// The transforms along one axis, of which all the others are made.
namespace fusile::signals {

enum class direction : bool { forward, inverse };

/// `scale` times the transform of the complex `z`, whose `axis` is not empty.
array transformed(const char* call, const array& z, std::size_t axis, direction way, double scale);

/// The first half of the frequencies of the f32 or f64 `x`, and one more.
array from_real(const char* call, const array& x, std::size_t axis, direction way, double scale);

/// The `n` real numbers that the complex `z` is that half of the frequencies of.
array to_real(const char* call, const array& z, std::size_t axis, std::int64_t n, direction way,
              double scale);

/// `x`, cut or padded with zeros at the end of an axis.
array resized(const array& x, std::size_t axis, std::int64_t length);

/// The least length from `wanted` on that has no factors but 2, 3 and 5.
std::int64_t fast_length(std::int64_t wanted);

}  // namespace fusile::signals
