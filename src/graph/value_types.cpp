#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <span>

#include "base/fail.hpp"

namespace fusile::core {

static_assert(std::ranges::all_of(detail::dtype_table,
                                  [](const auto& row) {
                                    return &detail::traits_of_dtype(row.type) == &row;
                                  }),
              "the table's rows follow the enumerators");

dtype result_type(dtype a, dtype b) {
  if (a == boolean) return b;
  if (b == boolean) return a;
  if (is_complex(a) || is_complex(b)) {
    return result_type(component_type(a), component_type(b)) == f64 ? c128 : c64;
  }
  if (a != b && is_float(a) && is_float(b) && size_of(a) == size_of(b)) return f32;
  if (has_kind(a, detail::traits_of_dtype(b).kind)) return size_of(a) >= size_of(b) ? a : b;

  if (is_float(a) || (is_unsigned_integer(a) && is_signed_integer(b))) std::swap(a, b);
  // Now `a` is an integer, and `b` a float or, beside a signed `a`, unsigned.
  if (is_float(b)) return size_of(a) == 1 ? b : result_type(b, size_of(a) == 2 ? f32 : f64);
  if (b == u64) fail("no type holds both {} and u64; convert one with astype", a);
  return integer_type(std::max(size_of(a), 2 * size_of(b)), true);
}

std::string to_string(dtype type) { return detail::traits_of_dtype(type).name; }

std::ostream& operator<<(std::ostream& out, dtype type) { return out << to_string(type); }

void shape::push_back(std::int64_t length) & {
  if (size() == max_rank) {
    fail("shape: {} cannot take another axis: the most is {}", *this, max_rank);
  }
  lengths_.push_back(length);
}

std::string to_string(const shape& lengths) {
  return fmt::format("({})", fmt::join(lengths.begin(), lengths.end(), ", "));
}

std::ostream& operator<<(std::ostream& out, const shape& lengths) {
  return out << to_string(lengths);
}

}  // namespace fusile::core
