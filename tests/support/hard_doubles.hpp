#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace fusile_test {

/// Draws the f64 on which arithmetic is likely to round wrongly.
class hard_doubles {
 public:
  /// Near an end of the range of f64, f32 or the integers, or anywhere.
  double any() {
    constexpr std::array fields{0, 0, 511, 874, 897, 1023, 1023, 1060, 1086, 1150, 1535, 2046};
    if (pick(4) == 0) return with_field(pick(2048));
    return with_field(fields.at(pick(fields.size())) + offset(30));
  }

  /// One whose bits overlap those of `x`, or that cancels most or all of them.
  double beside(double x) {
    const auto bits = std::bit_cast<std::uint64_t>(x);
    switch (pick(4)) {
      case 0: return any();
      case 1: return -std::bit_cast<double>(bits + offset(2));
      case 2: return -std::bit_cast<double>(bits ^ (fraction() >> pick(52)));
      default:
        return with_field(static_cast<int>(bits >> 52 & 0x7ff) + offset(pick(2) == 0 ? 3 : 120));
    }
  }

 private:
  int pick(std::uint64_t count) { return static_cast<int>(random_() % count); }
  int offset(int reach) { return pick(2 * reach + 1) - reach; }

  /// Often a few long runs of equal bits, which make ties and long carries.
  std::uint64_t fraction() {
    std::uint64_t bits = pick(3) == 0 ? random_() : 0;
    for (int run = pick(5); run > 0; --run) bits ^= ~0ULL >> pick(64);
    return bits >> 12;
  }

  double with_field(int field) {
    const std::uint64_t head = std::clamp(field, 0, 2047) + 2048 * pick(2);
    return std::bit_cast<double>(head << 52 | fraction());
  }

  std::mt19937_64 random_;
};

/// Operands for `a + b`, `a * b + c` and the like: all triples of special values, and `count` more.
inline std::vector<std::array<double, 3>> hard_operands(int count) {
  using limits = std::numeric_limits<double>;
  std::vector<double> special;
  for (const double size : {0.0, limits::denorm_min(), limits::min(), 0.5, 1.0, 1.5, limits::max(),
                            limits::infinity(), limits::quiet_NaN()}) {
    special.insert(special.end(), {size, -size});
  }
  std::vector<std::array<double, 3>> operands;
  for (const double a : special) {
    for (const double b : special) {
      for (const double c : special) operands.push_back({a, b, c});
    }
  }
  hard_doubles source;
  for (int i = 0; i < count; ++i) {
    const double x = source.any();
    const double b = source.beside(x);
    // Every third first operand has a quotient or a root that is nearly exact.
    const double a = i % 3 != 0 ? x : x * (i % 2 == 0 ? x : b);
    operands.push_back({a, b, source.beside(a * b)});
  }
  return operands;
}

}  // namespace fusile_test
