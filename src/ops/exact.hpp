#pragma once

#include <optional>

#include <fusile/scalar.hpp>

#include "base/extended.hpp"
#include "graph/builder.hpp"

// Numbers of two types, compared as the numbers that they are. No type holds both an i64 and a
// float, or an i64 and a u64, so converting them to a common type would change one.
namespace fusile::ops {

/// Holds every value of every dtype, and the sum or product of any two without overflow.
using exact_number = extended::real;

exact_number exact(scalar number);

/// The least value of `type` that is at least `number`, or the greatest that is at most `number`.
/// An integer type may have none, and has none for NaN.
std::optional<scalar> rounded_up(exact_number number, dtype type);
std::optional<scalar> rounded_down(exact_number number, dtype type);

/// The distance between the values of a float type around the finite `number`.
exact_number spacing(exact_number number, dtype type);

/// Whether converting to `result_type(a, b)` could change a number, or would bring in f64.
bool lack_common_type(dtype a, dtype b);

/// `a < b`, `a <= b` and `a == b` for any two types. They use f64 only if an operand is f64.
graph::value is_less(graph::value a, graph::value b);
graph::value is_less_or_equal(graph::value a, graph::value b);
graph::value is_equal(graph::value a, graph::value b);

}  // namespace fusile::ops
