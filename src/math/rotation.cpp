#include "math/rotation.hpp"

#include <algorithm>

#include "math/float_format.hpp"

namespace fusile::math {
namespace {

double squared_epsilon(dtype part) { return part == f32 ? 0x1p-46 : 0x1p-104; }

}  // namespace

rotation::rotation(value first_norm, value second_norm, const complex_value& overlap, value noise) {
  const double negligible = squared_epsilon(noise.type());
  const value size = modulus(overlap);
  const value squared_cosine =
      emit(op::divide, size, first_norm) * emit(op::divide, size, second_norm);
  const value turns = (emit(op::minimum, first_norm, second_norm) > negligible / 256) &
                      (squared_cosine > negligible / 4);

  // This is of twice the angle.
  const value cotangent = emit(op::divide, second_norm - first_norm, 2 * size);
  const value tangent =
      emit(op::divide, 1, cotangent + emit(op::copysign, emit(op::hypot, cotangent, 1), cotangent));
  const value cosine = emit(op::divide, 1, emit(op::sqrt, 1 + tangent * tangent));
  const value real_sine = select(turns, tangent * cosine, 0);
  sine = phase(overlap, 0) * complex_value(real_sine);
  versine = select(turns, emit(op::divide, real_sine * real_sine, 1 + cosine), 0);
  matters = turns & (squared_cosine > noise);
}

scalar rotation_noise(dtype part, std::int64_t length) {
  return scalar(squared_epsilon(part) * static_cast<double>(std::max<std::int64_t>(length, 16)))
      .astype(part);
}

complex_value rotated(const complex_value& own, const complex_value& other,
                      const complex_value& sine, const complex_value& versine) {
  return own - plus_product(versine * own, sine, other);
}

}  // namespace fusile::math
