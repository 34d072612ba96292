#include "math/sort_keys.hpp"

#include "math/float_format.hpp"

namespace fusile::math {
namespace {

std::uint64_t top_bit(dtype type) { return 1ULL << (8 * size_of(type) - 1); }

}  // namespace

value rank_of_bits(value bits, dtype key, bool descending) {
  const std::uint64_t sign = top_bit(key);
  if (!is_float(key)) {
    const value rank = is_signed_integer(key) ? bits ^ sign : bits;
    return descending ? ~rank : rank;
  }
  const value magnitude = bits & (sign - 1);
  const value rank =
      select(descending ? bits >= sign : bits < sign, sign + magnitude, sign - magnitude);
  return select(magnitude > format_of(key).infinity_bits(), sign | (sign - 1), rank);
}

value rank_of(value number, bool descending) {
  const dtype key = number.type();
  const dtype bits = integer_type(size_of(key), /*is_signed=*/false);
  return rank_of_bits(emit_as(bits, is_float(key) ? op::bit_cast : op::cast, number), key,
                      descending);
}

value number_of_rank(value rank, dtype key, bool descending) {
  const std::uint64_t sign = top_bit(key);
  if (!is_float(key)) {
    const value ascending = descending ? ~rank : rank;
    return cast(key, is_signed_integer(key) ? ascending ^ sign : ascending);
  }
  const value magnitude = select(rank < sign, sign - rank, rank - sign);
  const value is_negative = descending ? rank > sign : rank < sign;
  return emit_as(key, op::bit_cast, select(is_negative, magnitude | sign, magnitude));
}

}  // namespace fusile::math
