#include <fusile/type_limits.hpp>

#include <cmath>

#include "base/fail.hpp"
#include "math/float_format.hpp"
#include "ops/reducers.hpp"

namespace fusile::core {

float_limits finfo(dtype type) {
  const dtype part = component_type(type);
  if (!is_float(part)) fail("finfo: {} is not a float or complex type", type);
  const math::float_format format = math::format_of(part);
  const auto largest = scalar(part, format.infinity_bits() - 1).as<double>();
  return {8 * static_cast<int>(size_of(part)),
          std::ldexp(1, -format.fraction_bits),
          largest,
          -largest,
          std::ldexp(1, 1 - format.bias()),
          part};
}

integer_limits iinfo(dtype type) {
  if (!is_integer(type)) fail("iinfo: {} is not an integer type", type);
  return {8 * static_cast<int>(size_of(type)), ops::highest(type).bits(),
          ops::lowest(type).as<std::int64_t>(), type};
}

bool can_cast(dtype from, dtype to) {
  const bool clash =
      (from == u64 && is_signed_integer(to)) || (to == u64 && is_signed_integer(from));
  return !clash && result_type(from, to) == to;
}

bool isdtype(dtype type, std::string_view kind) {
  if (kind == "bool") return type == boolean;
  if (kind == "signed integer") return is_signed_integer(type);
  if (kind == "unsigned integer") return is_unsigned_integer(type);
  if (kind == "integral") return is_integer(type);
  if (kind == "real floating") return is_float(type);
  if (kind == "complex floating") return is_complex(type);
  if (kind == "numeric") return type != boolean;
  fail(R"(isdtype: "{}" is no kind of dtype, such as "integral" or "real floating")", kind);
}

}  // namespace fusile::core
