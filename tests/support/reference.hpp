#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include <fusile/array.hpp>

namespace fu = fusile;

// Plain host arrays, with run-time dtypes, that results are compared with.
namespace fusile_test {

/// Holds every value of every dtype exactly.
using real = long double;
static_assert(std::numeric_limits<real>::digits >= 64);

inline constexpr real inf = std::numeric_limits<real>::infinity();
inline constexpr real nan = std::numeric_limits<real>::quiet_NaN();

using dtypes = std::vector<fu::dtype>;

dtypes all_types();
dtypes float_types();
dtypes integer_types();

/// The ends of a type's finite range.
real lowest(fu::dtype type);
real highest(fu::dtype type);

/// The spacing of a float type's values around `number`.
real ulp(real number, fu::dtype type);

/// The magnitude below which the default device may treat a `type` as zero; 0 if it never does.
real flushed_below(fu::dtype type);

/// The value of `type` that a float becomes: the nearest float, or a truncated, saturated integer.
real rounded(real number, fu::dtype type);

/// An integer modulo 2^64, and the value of an integer type that has those low bits.
std::uint64_t low_bits(real integer);
real wrapped(std::uint64_t bits, fu::dtype type);

/// Zeros, ones, the ends of the range and other values of `type` that are easy to get wrong.
std::vector<real> special_values(fu::dtype type);

using coordinates = std::vector<std::int64_t>;

struct host_array {
  fu::dtype type;
  fu::shape lengths;
  std::vector<real> values;

  /// The row-major position of an element, under the rules of broadcasting.
  std::int64_t position(const coordinates& where) const;
  real at(const coordinates& where) const { return values[position(where)]; }
};

/// Calls `element` in row-major order.
host_array tabulate(fu::dtype type, const fu::shape& lengths,
                    const std::function<real(const coordinates&)>& element);

host_array listed(fu::dtype type, std::vector<real> values);

/// 0, 1, 2, ..., wrapping in an integer type.
host_array counting(fu::dtype type, const fu::shape& lengths);

/// Whole numbers from `low` to `high`, which depend on the arguments alone.
host_array noise(fu::dtype type, const fu::shape& lengths, int low, int high);

host_array transformed(const host_array& x, fu::dtype type, const std::function<real(real)>& f);

/// `f` of each pair of elements. `a` and `b` have one shape.
host_array combined(const host_array& a, const host_array& b, fu::dtype type,
                    const std::function<real(real, real)>& f);

/// Two 1-d arrays that hold every ordered pair of `values`.
std::pair<host_array, host_array> all_pairs(fu::dtype type, const std::vector<real>& values);

/// These move bytes, and so launch no kernel for a stored, contiguous array.
fu::array upload(const host_array& values);
host_array download(const fu::array& values);

}  // namespace fusile_test
