#include <fusile/elementwise.hpp>
#include <fusile/expr.hpp>

#include "base/fail.hpp"
#include "graph/arithmetic.hpp"
#include "ops/composer.hpp"
#include "ops/exact.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

// Shifts, rotations, counts of bits, and bit casts.
namespace fusile {
namespace {

using graph::op;
using graph::value;

void check_integer(const char* call, dtype type) {
  if (!is_integer(type))
    fail("{}: not defined for {}; convert with astype or bit_cast first", call, type);
}

array shifted(const char* call, op code, const operand& x, const operand& count) {
  const array* counts = count.if_array();
  const bool lacks_type = counts != nullptr && x.if_array() != nullptr && is_integer(x.dtype()) &&
                          is_integer(count.dtype()) &&
                          ops::lack_common_type(x.dtype(), count.dtype());
  const dtype type = lacks_type ? x.dtype() : ops::common_type(call, x, count);
  // Narrowing alone could bring a huge count back within the width.
  const operand places = lacks_type ? minimum(counts->astype(u64), 64) : count;
  return ops::apply(call, code, {{x, type}, {places, type}});
}

array rotated(const char* call, const array& x, const operand& count, bool is_left) {
  for (const dtype type : {x.dtype(), count.dtype()}) check_integer(call, type);
  // Every width divides 256, so the count may wrap.
  if (const array* counts = count.if_array()) {
    return ops::apply(call, op::rotate_left,
                      {{x, x.dtype()}, {is_left ? *counts : -*counts, x.dtype()}});
  }
  const std::uint64_t places = count.if_scalar()->bits();
  return ops::apply(call, op::rotate_left,
                    {{x, x.dtype()}, {scalar(x.dtype(), is_left ? places : -places), x.dtype()}});
}

value reinterpreted(value x, dtype type) {
  const dtype from = x.type();
  if (size_of(from) != size_of(type) || from == boolean || type == boolean || is_complex(type)) {
    fail("bit_cast: {} and {} are not real numbers of one size", from, type);
  }
  const auto as = [](dtype wanted, value of) {
    return emit_as(wanted, is_float(wanted) || is_float(of.type()) ? op::bit_cast : op::cast, of);
  };
  return as(type, as(integer_type(size_of(type), /*is_signed=*/false), x));
}

}  // namespace

array core::bitwise_left_shift(const operand& x, const operand& count) {
  return shifted("bitwise_left_shift", op::shift_left, x, count);
}

array core::bitwise_right_shift(const operand& x, const operand& count) {
  return shifted("bitwise_right_shift", op::shift_right, x, count);
}

array core::rotate_left(const array& x, const operand& count) {
  return rotated("rotate_left", x, count, true);
}
array core::rotate_right(const array& x, const operand& count) {
  return rotated("rotate_right", x, count, false);
}

array core::bitwise_count(const array& x) {
  if (x.dtype() == boolean) return x.astype(u8);
  check_integer("bitwise_count", x.dtype());
  return ops::apply("bitwise_count", op::count_bits, {{abs(x), x.dtype()}}).astype(u8);
}

array core::count_leading_zeros(const array& x) {
  check_integer("count_leading_zeros", x.dtype());
  return ops::apply("count_leading_zeros", op::count_leading_zeros, {{x, x.dtype()}}).astype(u8);
}

array array::bit_cast(core::dtype type) const {
  if (is_complex(dtype()))
    fail("bit_cast: {} and {} are not real numbers of one size", dtype(), type);
  ops::composer f;
  return ops::map("bit_cast", f.finish({reinterpreted(f.code().argument(dtype()), type)}), {*this})
      .front();
}

array core::bit_cast(const array& x, dtype type) { return x.bit_cast(type); }

detail::symbol detail::trace_bit_cast(symbol given, dtype asked, dtype held) {
  if (asked != held) {
    fail(
        "bit_cast: as a member of this traced value it gives {}, not {}; write "
        "fusile::bit_cast<T>(x)",
        held, asked);
  }
  ops::tracer& trace = ops::tracer::current();
  return trace.symbol_for(reinterpreted(trace.value_of(given), asked));
}

}  // namespace fusile
