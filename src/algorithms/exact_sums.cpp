#include "algorithms/exact_sums.hpp"

#include <fusile/creation.hpp>

#include "algorithms/writing.hpp"
#include "math/float_format.hpp"
#include "ops/nodes.hpp"

// A sum is a fixed-point number in i64 limbs, whose units lie `limb_bits` apart from the least
// subnormal up. A term goes whole into the limb of its exponent, which has room for the carries of
// all terms. One more limb counts the infinities of each sign in its two halves, and NaN as both.
// Like limbs of all the sums lie together, since most data reaches only two or three.
namespace fusile::algorithms {
namespace {

constexpr math::float_format format = math::format_of(f32);
constexpr int special_exponent = (1 << format.exponent_bits) - 1;
constexpr int least_unit = 1 - format.bias() - format.fraction_bits;

struct limb_format {
  /// A limb stays below 2^62.
  explicit limb_format(std::int64_t most_terms) : bits(most_terms <= 1 << 27 ? 12 : 8) {}

  int finite_limbs() const { return (special_exponent - 2) / bits + 1; }
  int limbs() const { return finite_limbs() + 1; }

  int bits;
};

/// The u32 limb that a term goes to, and what it adds there.
std::pair<value, value> limb_and_addend(value term, limb_format limbs) {
  const value bits = emit_as(u32, op::bit_cast, cast(f32, term));
  const value exponent = bits >> format.fraction_bits & special_exponent;
  const value fraction = bits & format.fraction_mask();
  const value is_negative = bits >= format.sign_mask();
  const value significand =
      select(exponent == 0, fraction, fraction + (format.fraction_mask() + 1));
  const value unit = emit(op::maximum, exponent, 1) - 1;
  const value limb = unit / limbs.bits;
  const value size = cast(u64, significand) << cast(u64, unit - limb * limbs.bits);

  const value is_nan = fraction != 0;
  const value infinities = cast(u64, is_nan | !is_negative) | cast(u64, is_nan | is_negative) << 32;
  const value is_special = exponent == special_exponent;
  return {select(is_special, limbs.finite_limbs(), limb),
          select(is_special, infinities, select(is_negative, -size, size))};
}

/// The f32 nearest to the finite limbs' sum, but for 2^-50 of it.
value rounded(const values& sums, limb_format limbs) {
  values digits;
  value carry = as_type_of(sums.front(), 0);
  for (int limb = 0; limb < limbs.finite_limbs(); ++limb) {
    carry = carry + sums[limb];
    digits.push_back(carry & ((1 << limbs.bits) - 1));
    carry = carry >> limbs.bits;
  }
  value leading = carry;
  value exponent = leading.owner->literal(least_unit + limbs.finite_limbs() * limbs.bits);
  for (int limb = limbs.finite_limbs(); limb-- > 0;) {
    const value has_room = emit(op::abs, leading) < std::int64_t{1} << 50;
    leading = select(has_room, leading * (1 << limbs.bits) + digits[limb], leading);
    exponent = select(has_room, exponent - limbs.bits, exponent);
  }
  return math::scale(cast(f32, leading), exponent);
}

value plus_sum(value old, const values& sums, limb_format limbs) {
  const value infinities = sums.back();
  const value has_positive = cast(u32, infinities) != 0;
  const value finite = rounded(sums, limbs);
  const value infinite = select(has_positive, as_type_of(finite, math::infinity), -math::infinity);
  const value total =
      select(infinities == 0, finite,
             select(has_positive & (infinities >> 32 != 0), math::not_a_number, infinite));
  return select(total == 0, old, cast(old.type(), cast(f32, old) + total));
}

}  // namespace

std::int64_t exact_sum_bytes(std::int64_t most_terms) {
  return limb_format(most_terms).limbs() * std::int64_t{sizeof(std::int64_t)};
}

array add_exactly(const char* call, const array& target, const array& positions,
                  const array& terms) {
  const limb_format limbs(terms.shape()[0]);
  const columns sent =
      map_columns(call, {positions, terms}, [&](composer& f, const values& given) -> values {
        const value length = f.parameter(target.size());
        const auto [limb, addend] = limb_and_addend(given[1], limbs);
        return {select(given[0] < length, cast(i64, limb) * length + given[0], -1), addend};
      });
  const array sums = ops::scatter(call, zeros({limbs.limbs(), target.size()}, i64, target.device()),
                                  sent[0], sent[1], graph::scatter_mode::add);
  columns inputs{target};
  for (int limb = 0; limb < limbs.limbs(); ++limb) {
    graph::layout own = graph::layout::row_major(target.shape());
    own.offset = limb * target.size();
    inputs.push_back(ops::with_layout(sums, own));
  }
  return map_columns(call, inputs, [&](composer&, const values& given) -> values {
    return {plus_sum(given[0], part_of(given, 1), limbs)};
  })[0];
}

}  // namespace fusile::algorithms
