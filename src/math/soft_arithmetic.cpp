#include <cmath>

#include "math/soft_fields.hpp"
#include "math/soft_float.hpp"

// Drivers inline every call, so these are short as well as quick: each has one path for all finite
// numbers, and branches only to mend what few operands need.
namespace fusile::math::soft {
namespace {

/// `usual`, or where `is_rare` the values that `write_rare` gives, which are computed only there.
template <class Writer>
graph::values unless(value is_rare, const graph::values& usual, Writer write_rare) {
  graph::builder& code = *is_rare.owner;
  code.begin_if(is_rare);
  const graph::values rare = write_rare();
  code.begin_else();
  return code.end_if(rare, usual);
}

value infinity_or_nan(value sign, value is_invalid) {
  return as_high_word(select(is_invalid, nan_bits >> 32, sign | infinity_bits >> 32));
}

struct u128 {
  value high;
  value low;
};

u128 select(value condition, const u128& if_true, const u128& if_false) {
  return {select(condition, if_true.high, if_false.high),
          select(condition, if_true.low, if_false.low)};
}

/// Both factors are below 2^63, so the middle terms add up without a carry.
u128 full_product(value a, value b) {
  const auto high_half = [](value x) { return convert(u64, high_word(x)); };
  const value lowest = low_half(a) * low_half(b);
  const value middle =
      high_half(a) * low_half(b) + (low_half(a) * high_half(b) + high_half(lowest));
  return {high_half(a) * high_half(b) + high_half(middle), middle << 32 | low_half(lowest)};
}

u128 negated_if(value condition, const u128& x) {
  return select(condition, {~x.high + one_if(x.low == 0, x.low), -x.low}, x);
}

u128 sum_of(const u128& a, const u128& b) {
  const value low = a.low + b.low;
  return {a.high + b.high + one_if(low < a.low, low), low};
}

u128 shifted_right_sticky(const u128& x, value count) {
  const value is_far = count > 63;
  const u128 near = select(is_far, {as_type_of(x.high, 0), x.high}, x);
  const value places = convert(u64, minimum(count, as_type_of(count, 127)) & 63);
  const auto spilled = [&](value word) { return (word << 1) << (places ^ 63); };
  const value lost = spilled(near.low) | select(is_far, x.low, 0);
  return {near.high >> places, spilled(near.high) | near.low >> places | one_if(lost != 0, lost)};
}

/// The upper half of `x << count`, with a sticky bit for the lower.
value top_after_shift(const u128& x, value count) {
  const u128 near = select(count > 63, {x.low, as_type_of(x.low, 0)}, x);
  const value places = convert(u64, count & 63);
  return near.high << places | (near.low >> 1) >> (places ^ 63) |
         one_if((near.low << places) != 0, near.low);
}

// The exponents that `normalized` gives to zeros and infinities. A product or quotient of either
// with a finite number then underflows or overflows, and needs no case of its own.
constexpr int zero_exponent = -4096;
constexpr int infinite_exponent = 6144;
constexpr int nan_exponent = 1 << 16;

/// The significand of `x`, with its leading bit at 62 even if it is subnormal.
decomposed normalized(value x) {
  const value field = exponent_field(x);
  const value fraction = (x << 10) & ((1ULL << 62) - 1);
  const value is_unusual = as_unsigned(field - 1) >= top_field - 1;
  const graph::values parts = unless(is_unusual, {fraction, field}, [&] {
    const value shift = leading_zeros(fraction) - 1;
    const value if_low = select(fraction == 0, zero_exponent, 1 - shift);
    const value if_high = select(fraction == 0, infinite_exponent, as_type_of(field, nan_exponent));
    return graph::values{shifted_left(fraction, shift), select(field == 0, if_low, if_high)};
  });
  return {parts[0] | 1ULL << 62, parts[1]};
}

/// As `packed`, for a significand with its leading bit at 62 and any exponent. `write_is_invalid`
/// says whether the result is NaN, and is asked only if the exponent is extreme or `is_suspect`.
template <class Writer>
value rounded(value sign, const decomposed& size, value is_suspect, Writer write_is_invalid) {
  const value is_extreme = (as_unsigned(size.exponent - 1) >= top_field - 1) | is_suspect;
  const graph::values parts = unless(is_extreme, {size.significand, size.exponent}, [&] {
    const value is_invalid = write_is_invalid();
    const value is_beyond = (size.exponent >= top_field) | is_invalid;
    const value exponent = maximum(size.exponent, as_type_of(size.exponent, 1));
    const value finite = soft::shifted_right_sticky(size.significand, exponent - size.exponent);
    const value beyond = select(is_invalid, 3ULL << 61, as_type_of(finite, 1ULL << 62));
    return graph::values{select(is_beyond, beyond, finite), select(is_beyond, top_field, exponent)};
  });
  return packed(sign, {parts[0], parts[1]});
}

/// A signed remainder as an f32, without its last `dropped` bits. The rest must fit an i32.
value estimate_of(value remainder, int dropped) {
  return convert(f32, convert(i32, as_signed(remainder) >> dropped));
}

/// The integer nearest to an f32 below 2^22, in two's complement.
value nearest_digit(value estimate) {
  return as_unsigned(convert(i64, round_product(estimate, 1).integer));
}

/// A quotient or root of 55 bits that is off by less than one, as a significand for `packed`.
value corrected(value approximation, value remainder) {
  return (approximation - (remainder >> 63)) << 8 | one_if(remainder != 0, remainder);
}

}  // namespace

value add(value a, value b) {
  const value swaps = without_sign(a) < without_sign(b);
  const value larger = select(swaps, without_sign(b), without_sign(a));
  const value sign = sign_of(select(swaps, b, a));
  const decomposed large = fields_of(larger, 61);
  const decomposed small = fields_of(select(swaps, without_sign(a), without_sign(b)), 61);
  const value aligned =
      soft::shifted_right_sticky(small.significand, large.exponent - small.exponent);
  const value flip = as_unsigned(as_signed(a ^ b) >> 63);
  const value sum = large.significand + (aligned ^ flip) - flip;

  // Unless most bits have cancelled, the first of them is among these 24, which an f32 holds. A
  // subnormal result is shifted only as far as the least exponent allows.
  const value head = high_word(sum) >> 7;
  const value shift = minimum(23 - highest_bit(head), large.exponent);
  const value exponent = large.exponent + 1 - shift;
  const value result = packed(sign, {shifted_left(sum, shift & 31), exponent});
  return unless((head == 0) | (large.exponent >= top_field - 1), {result}, [&] {
    const value long_shift = minimum(leading_zeros(sum) - 1, large.exponent);
    const value exact = (shifted_left(sum, long_shift) >> 10) +
                        as_high_word(sign | as_unsigned(large.exponent - long_shift) << 20);
    const value finite = select(sum == 0, a & b & sign_bit, select(head == 0, exact, result));
    const value is_beyond = (large.exponent == top_field) | (exponent == top_field);
    const value is_invalid = (larger > infinity_bits) | (sum == 0);
    return graph::values{select(is_beyond, infinity_or_nan(sign, is_invalid), finite)};
  })[0];
}

value multiply(value a, value b) {
  const decomposed left = normalized(a);
  const decomposed right = normalized(b);
  const u128 product = full_product(left.significand, right.significand);
  const value carry = as_signed(high_word(product.high) >> 29);
  const value significand =
      shifted_left(product.high, 2 - carry) | one_if(product.low != 0, product.low);
  const value least = minimum(left.exponent, right.exponent);
  const value greatest = maximum(left.exponent, right.exponent);
  return rounded(sign_of(a ^ b),
                 {significand, left.exponent + right.exponent + carry - binary64.bias()},
                 greatest >= infinite_exponent, [&] {
                   return (greatest == nan_exponent) |
                          ((greatest == infinite_exponent) & (least == zero_exponent));
                 });
}

// Subnormal operands stay as they are: the 128 bits have room for their leading zeros.
value fused_multiply_add(value a, value b, value c) {
  const decomposed left = fields_of(without_sign(a), 62);
  const decomposed right = fields_of(without_sign(b), 62);
  const decomposed addend = fields_of(without_sign(c), 60);
  const u128 product = full_product(left.significand, right.significand);
  const value vanishes = (product.high | product.low) == 0;
  const value product_exponent =
      select(vanishes, 0, left.exponent + right.exponent - binary64.bias());

  const value gap = product_exponent - addend.exponent;
  const value product_leads = gap > 0;
  const u128 wide_addend{addend.significand, as_type_of(c, 0)};
  const u128 aligned =
      shifted_right_sticky(select(product_leads, wide_addend, product), integer_abs(gap));
  const value subtracts = sign_of(a ^ b ^ c) != 0;
  const u128 sum =
      sum_of(select(product_leads, product, wide_addend), negated_if(subtracts, aligned));
  const u128 size = negated_if(sign_of(sum.high) != 0, sum);
  const value sign = sign_of(select(product_leads, a ^ b, c) ^ sum.high);

  const value is_short = size.high == 0;
  const value first_word = select(is_short, size.low, size.high);
  const value room = maximum(product_exponent, addend.exponent) + 1;
  const value shift =
      minimum(leading_zeros(first_word) + select(is_short, 63, as_type_of(gap, -1)), room);
  const value exponent = room + 1 - shift;
  const value result = packed(sign, {top_after_shift(size, shift), exponent});

  const value factor_exponent = maximum(left.exponent, right.exponent);
  const value is_beyond = maximum(factor_exponent, addend.exponent) == top_field;
  const value cancels = first_word == 0;
  return unless(is_beyond | cancels | (exponent >= top_field), {result}, [&] {
    const value factor_is_beyond = factor_exponent == top_field;
    const value addend_is_beyond = addend.exponent == top_field;
    const value is_invalid = is_nan_bits(a) | is_nan_bits(b) | is_nan_bits(c) |
                             (factor_is_beyond & (vanishes | (addend_is_beyond & subtracts)));
    const value sign_beyond =
        select(addend_is_beyond, sign_of(c), select(factor_is_beyond, sign_of(a ^ b), sign));
    return graph::values{select(cancels & !is_beyond, (a ^ b) & c & sign_bit,
                                infinity_or_nan(sign_beyond, is_invalid))};
  })[0];
}

// Long division in three digits of 18 bits. An f32 estimates each to within one, so the remainder
// is small, and wrapping integers give it exactly.
value divide(value a, value b) {
  const decomposed dividend = normalized(a);
  const decomposed divisor = normalized(b);
  const value whole_divisor = divisor.significand >> 10;
  const value is_less = dividend.significand < divisor.significand;
  const value reciprocal = 0x1p18 / estimate_of(whole_divisor, 24);

  value remainder = select(is_less, dividend.significand >> 9, dividend.significand >> 10);
  value quotient = as_type_of(a, 0);
  for (int step = 0; step < 3; ++step) {
    const value digit = nearest_digit(estimate_of(remainder, 24) * reciprocal);
    remainder = (remainder << 18) - digit * whole_divisor;
    quotient = (quotient << 18) + digit;
  }
  const value gap = dividend.exponent - divisor.exponent;
  const value is_indeterminate =
      (gap == 0) & ((divisor.exponent == zero_exponent) | (divisor.exponent >= infinite_exponent));
  return rounded(sign_of(a ^ b),
                 {corrected(quotient, remainder), gap + binary64.bias() - one_if(is_less, gap)},
                 is_indeterminate, [&] {
                   return is_indeterminate |
                          (maximum(dividend.exponent, divisor.exponent) == nan_exponent);
                 });
}

// An f32 gives 20 bits after the point, and each of Newton's steps 17 more, to within one.
value square_root(value x) {
  const auto [significand, exponent] = normalized(x);
  const value square = select((exponent & 1) == 0, significand >> 9, significand >> 10);
  const value estimate = emit(op::raw_sqrt, estimate_of(square, 24) * 0x1p-28);
  const value slope = 0.5 / estimate;
  const auto remainder_of = [&](value root, int point) {
    return (square << (2 * point - binary64.fraction_bits)) - root * root;
  };

  value root = nearest_digit(estimate * 0x1p20) << 6;
  for (const auto& [point, next_point] : {std::pair(26, 37), std::pair(37, 54)}) {
    const value scaled_slope = slope * std::ldexp(1, 10 + next_point - 2 * point);
    const value digit = nearest_digit(estimate_of(remainder_of(root, point), 10) * scaled_slope);
    root = (root << (next_point - point)) + digit;
  }
  const value result = packed(
      sign_of(x), {corrected(root, remainder_of(root, 54)), (exponent + binary64.bias()) >> 1});
  const value is_own_root = (without_sign(x) == 0) | (x == infinity_bits);
  return select(is_own_root, x, select(x > infinity_bits, nan_bits, result));
}

}  // namespace fusile::math::soft
