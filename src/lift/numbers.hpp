#pragma once

#include "lift/data.hpp"

namespace fusile::lift {

/// The result of an instruction on numbers. `from` is the type of its first operand.
datum compute(emitter& out, const instruction& line, value_type from,
              std::span<const datum> operands);

/// LLVM's numbers for comparisons of integers. Each of the last two starts a run of four.
enum integer_predicate : std::uint8_t {
  is_equal = 32,
  is_not_equal = 33,
  first_unsigned = 34,
  first_signed = 38
};

template <class T>
auto compare(std::int64_t predicate, T a, T b) {
  if (predicate < first_unsigned) return predicate == is_equal ? a == b : a != b;
  switch ((predicate - first_unsigned) % 4) {
    case 0: return a > b;
    case 1: return a >= b;
    case 2: return a < b;
    default: return a <= b;
  }
}

/// The number of `bytes` that starts `first` bytes into a wider one.
datum part_of(emitter& out, const datum& whole, std::size_t first, std::size_t bytes);

/// Adds `part` at byte `first` to a number of `bytes`, which is undefined or has zeros there.
datum with_part(emitter& out, const datum& whole, std::size_t bytes, std::size_t first,
                const datum& part);

}  // namespace fusile::lift
