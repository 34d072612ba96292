#include "random/normal_offset.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "base/extended.hpp"
#include "math/float_format.hpp"
#include "random/quantiles.hpp"

// In deviations, let the nearer bound lie at a, and let Q(x) be the probability above x. The depth
// of an offset t is -log(Q(a + t) / Q(a)), and a draw's depth follows from its bits. With h the
// depth's slope at t = 0, the offset is close to the t that solves h t + t^2 / 2 = depth. The host
// fits a polynomial to the ratio of the true offset to this guess.
namespace fusile::random {
namespace {

using extended::real;
using graph::op;
using graph::value;

// For intervals this narrow or this far out, in deviations, so many terms reach full precision.
constexpr double narrow_width = 0.25;
constexpr double far_start = 4;
constexpr int f32_terms = 10;
constexpr int f64_terms = 22;

/// Over this many deviations the density is level to any precision, and depths stay normal in f32.
constexpr double level_width = 0x1p-70;

/// The nearest double, and what that leaves.
real pi() { return real(std::numbers::pi) + 0x1.1a62633145c07p-53; }

/// The standard normal distribution above `start`.
class tail {
 public:
  explicit tail(real start)
      : start_(start),
        mass_(above(start)),
        slope_(extended::exp(-start * start / 2) / extended::sqrt(2 * pi()) / mass_) {}

  real slope() const { return slope_; }

  real depth(real offset) const {
    if (offset * (extended::abs(start_) + offset) > 2)
      return -extended::log(above(start_ + offset) / mass_);
    // That ratio would cancel, so integrate the Taylor series of the density.
    real area = 0;
    real earlier = 0;
    real term = offset;
    for (int n = 1; extended::abs(term) + extended::abs(earlier) > offset * 0x1p-70; ++n) {
      area += term / n;
      earlier = std::exchange(term, -offset * (start_ * term + offset * earlier) / n);
    }
    return -extended::log1p(-slope_ * area);
  }

  real guess(real offset) const {
    const real twice = 2 * depth(offset);
    return twice / (extended::sqrt(slope_ * slope_ + twice) + slope_);
  }

 private:
  // NOLINTNEXTLINE(modernize-use-std-numbers): where `real` is a class, <numbers> has no constants.
  static real above(real x) { return extended::erfc(x / extended::sqrt(real(2))) / 2; }

  real start_;
  real mass_;
  real slope_;
};

/// The polynomial through the points, from the constant term up, by divided differences.
std::vector<real> interpolate(const std::vector<real>& x, std::vector<real> y) {
  const std::size_t count = x.size();
  for (std::size_t order = 1; order < count; ++order) {
    for (std::size_t i = count - 1; i >= order; --i)
      y[i] = (y[i] - y[i - 1]) / (x[i] - x[i - order]);
  }
  for (std::size_t point = count - 1; point-- > 0;) {
    for (std::size_t i = point; i + 1 < count; ++i) y[i] -= x[point] * y[i + 1];
  }
  return y;
}

/// With offsets as shares of `reach`, and guesses as shares `s` of its guess, the polynomial in
/// `2 s - 1` that gives the offset over `s`.
std::vector<real> fit_offsets(const tail& beyond, real reach, int terms) {
  const real farthest_guess = beyond.guess(reach);
  std::vector<real> places;
  std::vector<real> ratios;
  for (int i = 0; i < terms; ++i) {
    const real chebyshev_node = (1 + std::cos(std::numbers::pi * (i + 0.5) / terms)) / 2;
    const real share = beyond.guess(chebyshev_node * reach) / farthest_guess;
    places.push_back(2 * share - 1);
    ratios.push_back(chebyshev_node / share);
  }
  return interpolate(places, ratios);
}

/// In deviations, with the nearer bound as the lower.
struct oriented_interval {
  explicit oriented_interval(const normal_interval& given)
      : is_mirrored(given.mean - real{given.low} > given.high - real{given.mean}),
        start((is_mirrored ? given.mean - real{given.high} : given.low - real{given.mean}) /
              given.deviation),
        width((given.high - real{given.low}) / given.deviation) {}

  bool is_mirrored;
  real start;
  real width;
};

}  // namespace

bool normal_interval::hugs_a_bound() const {
  const oriented_interval standard(*this);
  return standard.width <= narrow_width || standard.start >= far_start;
}

value normal_from_bound(ops::composer& f, value bits, const normal_interval& interval) {
  const bool is_f32 = bits.type() == u32;
  const auto parameter = [&](real number) {
    return f.parameter(scalar(static_cast<double>(number)).astype(is_f32 ? f32 : f64));
  };
  const auto [is_mirrored, start, true_width] = oriented_interval(interval);
  const tail beyond(start);
  const real width = std::max<real>(true_width, level_width);
  const real greatest_depth = is_f32 ? 23 : 46;
  const real reach = std::min(width, extended::sqrt(start * start + 2 * greatest_depth) - start);
  const real whole_depth = beyond.depth(std::min(width, 2 * reach));

  const value turned = bits ^ f.parameter(scalar(is_mirrored ? -1 : 0).astype(bits.type()));
  const value inside = parameter(-extended::expm1(-whole_depth));
  const value passed = open_fraction(turned) * inside;
  const value left = open_fraction(~turned) * inside + parameter(extended::exp(-whole_depth));
  const value near_depth = emit(op::log1p, -passed);
  const value twice_depth = select(passed < 0.5, near_depth, emit(op::log, left)) * -2;

  const value slope = parameter(beyond.slope());
  const value root = emit(op::sqrt, slope * slope + twice_depth);
  const value share =
      emit(op::divide, twice_depth, root + slope) * parameter(1 / beyond.guess(reach));
  const std::vector<real> terms = fit_offsets(beyond, reach, is_f32 ? f32_terms : f64_terms);
  value ratio = parameter(terms.back());
  for (std::size_t degree = terms.size() - 1; degree-- > 0;) {
    ratio = math::mul_add(ratio, share * 2 - 1, parameter(terms[degree]));
  }
  const real span = interval.deviation * reach * std::min<real>(true_width / level_width, 1);
  const value offset = share * ratio * parameter(is_mirrored ? -span : span);
  return offset + parameter(is_mirrored ? interval.high : interval.low);
}

}  // namespace fusile::random
