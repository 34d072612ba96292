#pragma once

#include <algorithm>
#include <cmath>
#include <istream>
#include <limits>
#include <numbers>
#include <optional>
#include <ostream>
#include <utility>

#include <fusile_thrust/engines.hpp>

// Thrust's distributions, with the values that they have on its host back end.
namespace fusile::compat {

/// What all three have in common: two parameters, which a call may also bring along.
template <class Derived, class T>
class distribution {
 public:
  using result_type = T;
  using param_type = std::pair<T, T>;

  explicit distribution(const param_type& given) : parameters_(given) {}

  param_type param() const { return parameters_; }
  void param(const param_type& given) { parameters_ = given; }
  void reset() {}

  friend bool operator==(const Derived& a, const Derived& b) { return a.param() == b.param(); }

  friend std::ostream& operator<<(std::ostream& out, const Derived& written) {
    const std::streamsize digits = out.precision(std::numeric_limits<T>::max_digits10);
    out << written.param().first << ' ' << written.param().second;
    out.precision(digits);
    return out;
  }
  friend std::istream& operator>>(std::istream& in, distribution& read) {
    return in >> read.parameters_.first >> read.parameters_.second;
  }

 private:
  param_type parameters_;
};

/// A distribution between two bounds.
template <class Derived, class T>
struct uniform_distribution : distribution<Derived, T> {
  using distribution<Derived, T>::distribution;

  T a() const { return this->param().first; }
  T b() const { return this->param().second; }
  T min() const { return a(); }
  T max() const { return b(); }

  T operator()(auto& engine) const { return Derived::draw(engine, a(), b()); }
  T operator()(auto& engine, const std::pair<T, T>& bounds) const {
    return Derived::draw(engine, bounds.first, bounds.second);
  }
};

}  // namespace fusile::compat

namespace thrust::random {

template <class Real = double>
struct uniform_real_distribution
    : fusile::compat::uniform_distribution<uniform_real_distribution<Real>, Real> {
  using uniform_real_distribution::uniform_distribution::uniform_distribution;

  explicit uniform_real_distribution(Real low = 0, Real high = 1)
      : uniform_real_distribution::uniform_distribution({low, high}) {}

  /// From one word of the engine. Where that rounds to `high`, it gives the number just before.
  template <class Engine>
  static Real draw(Engine& engine, Real low, Real high) {
    constexpr auto least = fusile::compat::engine_bound(Engine::min);
    constexpr auto span = fusile::compat::engine_bound(Engine::max) - least;
    const Real unit = static_cast<Real>(engine() - least) / (static_cast<Real>(span) + 1);
    const Real drawn = unit * (high - low) + low;
    return low < high && drawn >= high ? std::nextafter(high, low) : drawn;
  }
};

template <class Integer = int>
struct uniform_int_distribution
    : fusile::compat::uniform_distribution<uniform_int_distribution<Integer>, Integer> {
  using uniform_int_distribution::uniform_distribution::uniform_distribution;

  explicit uniform_int_distribution(Integer low = 0,
                                    Integer high = std::numeric_limits<Integer>::max())
      : uniform_int_distribution::uniform_distribution({low, high}) {}

  /// Rounds towards zero, as Thrust does, but never past a negative `high`.
  static Integer draw(auto& engine, Integer low, Integer high) {
    const double drawn = uniform_real_distribution<>::draw(engine, static_cast<double>(low),
                                                           static_cast<double>(high) + 1);
    return std::min(static_cast<Integer>(drawn), high);
  }
};

/// Box and Muller's method, which makes two numbers of every two words.
template <class Real = double>
class normal_distribution : public fusile::compat::distribution<normal_distribution<Real>, Real> {
 public:
  using normal_distribution::distribution::distribution;

  explicit normal_distribution(Real mean = 0, Real stddev = 1)
      : normal_distribution::distribution({mean, stddev}) {}

  Real mean() const { return this->param().first; }
  Real stddev() const { return this->param().second; }
  Real min() const { return std::numeric_limits<Real>::lowest(); }
  Real max() const { return std::numeric_limits<Real>::max(); }
  void reset() { spare_.reset(); }

  Real operator()(auto& engine) { return (*this)(engine, this->param()); }
  Real operator()(auto& engine, const std::pair<Real, Real>& given) {
    return given.first + given.second * standard(engine);
  }

 private:
  Real standard(auto& engine) {
    if (const std::optional<Real> kept = std::exchange(spare_, std::nullopt)) return *kept;
    const uniform_real_distribution<Real> unit;
    const Real angle = 2 * std::numbers::pi_v<Real> * unit(engine);
    const Real radius = std::sqrt(-2 * std::log(1 - unit(engine)));
    spare_ = radius * std::sin(angle);
    return radius * std::cos(angle);
  }

  std::optional<Real> spare_;
};

}  // namespace thrust::random

namespace thrust {
using namespace random;
}
