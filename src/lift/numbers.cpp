#include "lift/numbers.hpp"

#include <bit>
#include <cmath>

namespace fusile::lift {
namespace {

std::uint64_t mask_of(value_type type) { return UINT64_MAX >> (64 - type.bits); }

bool is_odd(value_type type) { return type.bits != 8 * size_of(type.container()); }

dtype signed_type(value_type type) { return integer_type(size_of(type.container()), true); }

/// Clears the bits above an odd width.
value fitted(value x, value_type type) {
  if (type.bits == 1) return resized(x, boolean);
  return is_odd(type) ? x & mask_of(type) : x;
}

/// The low bits of the predicate ask for equal, greater, less and unordered.
value compare_floats(std::int64_t predicate, value a, value b) {
  constexpr std::int64_t all = 15;
  if (predicate > all / 2)
    return predicate == all - 1 ? a != b : !compare_floats(all - predicate, a, b);
  switch (predicate) {
    case 1: return a == b;
    case 2: return a > b;
    case 3: return a >= b;
    case 4: return a < b;
    case 5: return a <= b;
    case 6: return (a < b) | (b < a);
    case 7: return !(emit(op::isnan, a) | emit(op::isnan, b));
    default: return a.owner->literal(false);
  }
}

/// What the host needs to know to follow captured numbers into its own memory.
std::optional<std::uint64_t> fold(const instruction& line, value_type from,
                                  std::span<const datum> operands) {
  if (!operands.front().bits || !operands.back().bits) return {};
  const std::uint64_t a = *operands.front().bits & mask_of(from);
  const std::uint64_t b = *operands.back().bits;
  const std::uint64_t sign = std::uint64_t{1} << (from.bits - 1);
  switch (line.code) {
    case opcode::add: return a + b;
    case opcode::subtract: return a - b;
    case opcode::multiply: return a * b;
    case opcode::truncate:
    case opcode::zero_extend: return a;
    case opcode::sign_extend: return (a ^ sign) - sign;
    default: return {};
  }
}

class calculator {
 public:
  calculator(emitter& out, value_type from, std::span<const datum> operands)
      : out_(out), from_(from), operands_(operands) {}

  value run(const instruction& line) {
    const dtype to = line.type.container();
    switch (line.code) {
      case opcode::add:
      case opcode::float_add: return binary(op::add, either_sign());
      case opcode::subtract:
      case opcode::float_subtract: return binary(op::subtract, either_sign());
      case opcode::multiply:
      case opcode::float_multiply: return binary(op::multiply, either_sign());
      case opcode::float_divide: return float_quotient();
      case opcode::unsigned_divide: return binary(op::divide, plain());
      case opcode::float_remainder:
      case opcode::unsigned_remainder: return binary(op::fmod, plain());
      case opcode::signed_divide: return emit(op::divide, as_signed(0), as_signed(1));
      case opcode::signed_remainder: return emit(op::fmod, as_signed(0), as_signed(1));
      case opcode::shift_left: return shift(op::raw_shift_left, as(0, plain()));
      case opcode::logical_shift_right: return shift(op::raw_shift_right, as(0, plain()));
      case opcode::arithmetic_shift_right: return shift(op::raw_shift_right, as_signed(0));
      case opcode::bit_and: return binary(op::bit_and, to == boolean ? to : either_sign());
      case opcode::bit_or: return binary(op::bit_or, to == boolean ? to : either_sign());
      case opcode::bit_xor: return binary(op::bit_xor, to == boolean ? to : either_sign());
      case opcode::float_negate: return -as(0, to);
      case opcode::truncate: return resized(as(0, either_sign()), to);
      case opcode::zero_extend: return cast(to, as(0, from_.container()));
      case opcode::sign_extend: return cast(signed_type(line.type), as_signed(0));
      case opcode::signed_to_float: return cast(to, as_signed(0));
      case opcode::float_to_signed: return cast(signed_type(line.type), as(0, plain()));
      case opcode::float_to_unsigned:
      case opcode::unsigned_to_float:
      case opcode::float_truncate:
      case opcode::float_extend: return cast(to, as(0, from_.container()));
      case opcode::float_compare:
        return compare_floats(line.immediate, as(0, plain()), as(1, plain()));
      case opcode::compare: {
        if (line.immediate >= first_signed)
          return compare(line.immediate, as_signed(0), as_signed(1));
        const dtype type = line.immediate < first_unsigned ? either_sign() : plain();
        return compare(line.immediate, as(0, type), as(1, type));
      }
      default: refuse("has LLVM's instruction number {}", static_cast<int>(line.code));
    }
  }

 private:
  dtype plain() const { return from_.bits == 1 ? u8 : from_.container(); }

  /// Where the sign does not matter, one that needs no conversion.
  dtype either_sign() const {
    const datum& known = operands_.front().computed ? operands_.front() : operands_.back();
    return known.type == signed_type(from_) && from_.is == value_type::kind::integer
               ? signed_type(from_)
               : plain();
  }

  value as(std::size_t number, dtype type) { return out_.number(operands_[number], type); }
  value as_signed(std::size_t number) {
    const value x = as(number, signed_type(from_));
    const std::size_t spare = 8 * size_of(x.type()) - from_.bits;
    return spare == 0 ? x : (x << spare) >> spare;
  }
  value binary(op code, dtype type) { return emit(code, as(0, type), as(1, type)); }

  /// To divide by a power of two is to multiply by its reciprocal. A device's compiler cannot see
  /// that through the routine that divides on Vulkan.
  value float_quotient() {
    if (operands_[1].is_literal()) {
      const auto divisor = scalar(plain(), operands_[1].bits.value_or(0)).as<double>();
      int exponent = 0;
      if (std::abs(std::frexp(divisor, &exponent)) == 0.5 && std::abs(exponent) < 126)
        return as(0, plain()) * (1 / divisor);
    }
    return binary(op::divide, plain());
  }

  /// A count past the width gives poison, which is never used.
  value shift(op code, value x) {
    const value count = as(1, x.type());
    const std::size_t width = 8 * size_of(x.type());
    const bool fits = operands_[1].is_literal() && operands_[1].bits < width;
    return emit(code, x, fits ? count : count & (width - 1));
  }

  emitter& out_;
  value_type from_;
  std::span<const datum> operands_;
};

}  // namespace

datum compute(emitter& out, const instruction& line, value_type from,
              std::span<const datum> operands) {
  std::optional<std::uint64_t> bits = fold(line, from, operands);
  if (bits) *bits &= mask_of(line.type);
  if (bits && operands.front().is_literal() && operands.back().is_literal()) {
    return literal({line.type.container(), *bits});
  }
  if (line.code == opcode::bit_xor && line.type.bits == 1 && operands[1].is(true))
    return out.negation(operands[0]);
  datum result = computed(fitted(calculator(out, from, operands).run(line), line.type));
  result.bits = bits;
  return result;
}

datum part_of(emitter& out, const datum& whole, std::size_t first, std::size_t bytes) {
  if (whole.is_undefined() || bytes == (whole.type ? size_of(*whole.type) : 8)) return whole;
  const dtype type = unsigned_type(std::bit_ceil(bytes));
  const std::uint64_t mask = UINT64_MAX >> (64 - 8 * bytes);
  if (whole.is_literal()) return literal({type, whole.bits.value_or(0) >> (8 * first) & mask});
  const value wide = out.number(whole, unsigned_type(size_of(whole.type.value_or(u64))));
  const value part = resized(first == 0 ? wide : wide >> (8 * first), type);
  return computed(std::has_single_bit(bytes) ? part : part & mask);
}

datum with_part(emitter& out, const datum& whole, std::size_t bytes, std::size_t first,
                const datum& part) {
  if (part.is_undefined()) return whole;
  const dtype type = unsigned_type(std::bit_ceil(bytes));
  const std::size_t own_bytes = size_of(part.type.value_or(u64));
  if (own_bytes == size_of(type) && first == 0 && whole.is_undefined()) return part;
  const value moved = cast(type, out.number(part, unsigned_type(own_bytes))) << (8 * first);
  return computed(whole.is_undefined() ? moved : out.number(whole, type) | moved);
}

}  // namespace fusile::lift
