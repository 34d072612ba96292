#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <span>

#include "graph/fail.hpp"

namespace fusile::core {

dtype result_type(dtype a, dtype b) {
  if (a > b) std::swap(a, b);  // boolean < signed < unsigned < float
  if (a == boolean) return b;
  if (is_float(b)) {
    if (is_float(a)) return b;
    return std::max(b, size_of(a) == 1 ? f16 : size_of(a) == 2 ? f32 : f64);
  }
  if (is_signed_integer(a) == is_signed_integer(b)) return b;
  if (b == u64) fail("no type holds both {} and u64; convert one with astype", a);
  return integer_type(std::max(size_of(a), 2 * size_of(b)), true);
}

std::string to_string(dtype type) {
  constexpr std::array names{"boolean", "i8",  "i16", "i32", "i64", "u8",
                             "u16",     "u32", "u64", "f16", "f32", "f64"};
  return names.at(static_cast<std::size_t>(type));
}

std::ostream& operator<<(std::ostream& out, dtype type) { return out << to_string(type); }

void shape::push_back(std::int64_t length) & {
  if (rank_ == max_rank) {
    fail("shape: {} cannot take another axis: the most is {}", *this, max_rank);
  }
  lengths_[rank_++] = length;
}

std::string to_string(const shape& lengths) {
  return fmt::format("({})", fmt::join(lengths.begin(), lengths.end(), ", "));
}

std::ostream& operator<<(std::ostream& out, const shape& lengths) {
  return out << to_string(lengths);
}

}  // namespace fusile::core
