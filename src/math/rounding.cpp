#include <cmath>

#include "math/routines.hpp"

// Rounding to whole numbers by addition, for devices whose own instructions cannot be trusted.
// Without AVX-512, lavapipe rounds f64 through integers, and gets ties and signs of zero wrong.
namespace fusile::math {
namespace {

/// The whole number nearest to `size`, which is not negative. Ties go to the even one.
value nearest_whole(value size) {
  // From here up, floats are whole and at least one apart.
  const double all_whole = std::ldexp(1, format_of(size.type()).fraction_bits);
  return select(size < all_whole, (size + all_whole) - all_whole, size);
}

value whole_below(value size) {
  const value nearest = nearest_whole(size);
  return select(nearest > size, nearest - 1, nearest);
}

/// This compares the bits, since a device may take a subnormal `size` as zero.
value whole_above(value size) {
  const value nearest = nearest_whole(size);
  return select(bits_of(nearest) < bits_of(size), nearest + 1, nearest);
}

value round_to_side(value x, value grows) {
  const value size = exact_magnitude(x);
  return times_sign_of(select(grows, whole_above(size), whole_below(size)), x);
}

}  // namespace

value floor(value x) { return round_to_side(x, has_sign_bit(x)); }
value ceil(value x) { return round_to_side(x, !has_sign_bit(x)); }
value trunc(value x) { return times_sign_of(whole_below(magnitude(x)), x); }
value round_even(value x) { return times_sign_of(nearest_whole(magnitude(x)), x); }

}  // namespace fusile::math
