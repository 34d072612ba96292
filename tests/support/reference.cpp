#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include <fusile/creation.hpp>

namespace fusile_test {
namespace {

struct float_format {
  int digits;
  int max_exponent;
};

float_format format_of(fu::dtype type) {
  if (type == fu::f16) return {11, 15};
  if (type == fu::bf16) return {8, 127};
  return type == fu::f32 ? float_format{24, 127} : float_format{53, 1023};
}

int width(fu::dtype type) { return 8 * static_cast<int>(size_of(type)); }

std::uint64_t encoded(real number, fu::dtype type) {
  if (!is_float(type)) return low_bits(number);
  return fu::scalar(static_cast<double>(number)).astype(type).bits();
}

real decoded(std::uint64_t bits, fu::dtype type) {
  if (type == fu::boolean) return bits;  // a byte other than 0 or 1 must not pass for true
  return is_float(type) ? fu::scalar(type, bits).as<double>() : wrapped(bits, type);
}

}  // namespace

dtypes integer_types() {
  return {fu::i8, fu::i16, fu::i32, fu::i64, fu::u8, fu::u16, fu::u32, fu::u64};
}

dtypes float_types() { return {fu::f16, fu::bf16, fu::f32, fu::f64}; }

dtypes all_types() {
  dtypes types = integer_types();
  types.push_back(fu::boolean);
  for (const fu::dtype type : float_types()) types.push_back(type);
  return types;
}

real highest(fu::dtype type) {
  if (type == fu::boolean) return 1;
  if (is_integer(type)) return std::ldexp(1.L, width(type) - (is_signed_integer(type) ? 1 : 0)) - 1;
  const auto [digits, max_exponent] = format_of(type);
  return std::ldexp(2 - std::ldexp(1.L, 1 - digits), max_exponent);
}

real lowest(fu::dtype type) {
  if (is_float(type)) return -highest(type);
  return is_signed_integer(type) ? -highest(type) - 1 : 0;
}

real ulp(real number, fu::dtype type) {
  const auto [digits, max_exponent] = format_of(type);
  return std::ldexp(1.L,
                    std::clamp(std::ilogb(number), 1 - max_exponent, max_exponent) + 1 - digits);
}

real flushed_below(fu::dtype type) {
  const bool flushes =
      is_float(type) && type != fu::f16 && fu::default_device().flushes_subnormals();
  return flushes ? ulp(0, type) / ulp(1, type) : 0;
}

real rounded(real number, fu::dtype type) {
  if (type == fu::boolean) return number != 0 ? 1 : 0;
  if (type == fu::f32) return static_cast<float>(number);
  if (type == fu::f64) return static_cast<double>(number);
  if (is_float(type)) {
    const real nearest = std::rint(number / ulp(number, type)) * ulp(number, type);
    return std::fabs(nearest) > highest(type) ? std::copysign(inf, number) : nearest;
  }
  const real whole = std::trunc(number) + 0;  // no integer is -0
  return std::isnan(number) ? 0 : std::clamp(whole, lowest(type), highest(type));
}

std::uint64_t low_bits(real integer) {
  return integer < 0 ? -static_cast<std::uint64_t>(-integer) : static_cast<std::uint64_t>(integer);
}

real wrapped(std::uint64_t bits, fu::dtype type) {
  const int unused = 64 - width(type);
  if (is_signed_integer(type)) return static_cast<std::int64_t>(bits << unused) >> unused;
  return bits << unused >> unused;
}

std::vector<real> special_values(fu::dtype type) {
  if (type == fu::boolean) return {0, 1};
  const real top = highest(type);
  std::vector<real> magnitudes{0, 1, 2, 3, 7, 100, top};
  if (is_integer(type)) {
    magnitudes.insert(magnitudes.end(), {width(type) - 1.L, width(type) + 0.L, top - 1, top / 3});
  } else {
    const real smallest_normal = ulp(0, type) / ulp(1, type);
    magnitudes.insert(magnitudes.end(), {0.1L, 0.5L, 1.5L, 2.5L, 0.5L - ulp(0.25L, type),
                                         1 / ulp(1, type) + 1, smallest_normal, inf, nan});
    if (flushed_below(type) == 0) {
      magnitudes.insert(magnitudes.end(), {ulp(0, type), smallest_normal / 3});
    }
  }
  std::vector<real> values;
  for (const real magnitude : magnitudes) {
    values.push_back(rounded(magnitude, type));
    if (!is_unsigned_integer(type)) values.push_back(rounded(-magnitude, type));
  }
  if (is_integer(type)) values.push_back(is_signed_integer(type) ? lowest(type) : (top + 1) / 2);
  return values;
}

std::int64_t host_array::position(const coordinates& where) const {
  const std::int64_t* coordinate = where.data() + (where.size() - lengths.rank());
  std::int64_t total = 0;
  for (const std::int64_t length : lengths) {
    total = total * length + (length == 1 ? 0 : *coordinate);
    ++coordinate;
  }
  return total;
}

host_array tabulate(fu::dtype type, const fu::shape& lengths,
                    const std::function<real(const coordinates&)>& element) {
  host_array made{type, lengths, std::vector<real>(lengths.elements())};
  coordinates where(lengths.rank());
  for (real& value : made.values) {
    value = element(where);
    for (std::size_t axis = where.size(); axis-- > 0;) {
      if (++where[axis] < lengths[axis]) break;
      where[axis] = 0;
    }
  }
  return made;
}

host_array listed(fu::dtype type, std::vector<real> values) {
  const fu::shape lengths{values.size()};
  return {type, lengths, std::move(values)};
}

host_array counting(fu::dtype type, const fu::shape& lengths) {
  std::uint64_t next = 0;
  return tabulate(type, lengths, [&](const coordinates&) {
    const std::uint64_t position = next++;
    if (type == fu::boolean) return position % 3 == 0 ? 1.L : 0.L;
    return is_float(type) ? rounded(position, type) : wrapped(position, type);
  });
}

host_array noise(fu::dtype type, const fu::shape& lengths, int low, int high) {
  std::minstd_rand words(lengths.elements() + high);
  return tabulate(type, lengths, [&](const coordinates&) {
    return rounded(low + static_cast<int>(words() / 7 % (high - low + 1)), type);
  });
}

host_array transformed(const host_array& x, fu::dtype type, const std::function<real(real)>& f) {
  host_array made{type, x.lengths, x.values};
  for (real& value : made.values) value = f(value);
  return made;
}

host_array combined(const host_array& a, const host_array& b, fu::dtype type,
                    const std::function<real(real, real)>& f) {
  auto other = b.values.begin();
  return transformed(a, type, [&](real value) { return f(value, *other++); });
}

std::pair<host_array, host_array> all_pairs(fu::dtype type, const std::vector<real>& values) {
  std::vector<real> left;
  std::vector<real> right;
  for (const real value : values) {
    left.insert(left.end(), values.size(), value);
    right.insert(right.end(), values.begin(), values.end());
  }
  return {listed(type, left), listed(type, right)};
}

static_assert(std::endian::native == std::endian::little);

fu::array upload(const host_array& values) {
  const std::size_t size = size_of(values.type);
  std::vector<std::byte> bytes(values.values.size() * size);
  std::byte* next = bytes.data();
  for (const real value : values.values) {
    const std::uint64_t bits = encoded(value, values.type);
    std::memcpy(next, &bits, size);
    next += size;
  }
  return fu::from_bytes(bytes, values.lengths, values.type);
}

host_array download(const fu::array& values) {
  host_array fetched{values.dtype(), values.shape(), std::vector<real>(values.size())};
  const std::size_t size = size_of(fetched.type);
  std::vector<std::byte> bytes(fetched.values.size() * size);
  values.copy_to(bytes, fetched.type);
  const std::byte* next = bytes.data();
  for (real& value : fetched.values) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, next, size);
    value = decoded(bits, fetched.type);
    next += size;
  }
  return fetched;
}

}  // namespace fusile_test
