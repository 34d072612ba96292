// A viscous fluid in a periodic square, by a pseudo-spectral method. The state is the spectrum of
// the vorticity. Derivatives are products there, and the nonlinear term is a product on the grid.

#include <cmath>
#include <complex>
#include <numbers>

#include <fmt/core.h>

#include <fusile/fusile.hpp>

namespace {

namespace fu = fusile;
using namespace std::complex_literals;
using fu::fft::irfft2;
using fu::fft::rfft2;

constexpr int n = 128;
constexpr double viscosity = 0.005;
constexpr double time_step = 0.02;
constexpr int steps_per_unit = 50;

class flow {
 public:
  explicit flow(const fu::array& vorticity) : spectrum_(rfft2(vorticity)) {}

  /// Heun's method on the advection, with the viscous decay taken exactly.
  void advance(int steps) {
    const fu::array decay = exp(-viscosity * time_step * k_squared_);
    for (int step = 0; step < steps; ++step) {
      const fu::array first = time_step * advection(spectrum_);
      const fu::array second = time_step * advection(decay * (spectrum_ + first));
      spectrum_ = decay * (spectrum_ + first / 2) + second / 2;
    }
  }

  double energy() const {
    const auto [u, v] = velocity(spectrum_);
    return mean(u * u + v * v).item<double>() / 2;
  }

  double peak_vorticity() const { return max(abs(irfft2(spectrum_))).item<double>(); }

 private:
  std::pair<fu::array, fu::array> velocity(const fu::array& spectrum) const {
    const fu::array stream = spectrum / maximum(k_squared_, 1);
    return {irfft2(1i * ky_ * stream), irfft2(-1i * kx_ * stream)};
  }

  /// Wavenumbers past two thirds of the highest would alias, and are dropped.
  fu::array advection(const fu::array& spectrum) const {
    const auto [u, v] = velocity(spectrum);
    const fu::array change = u * irfft2(1i * kx_ * spectrum) + v * irfft2(1i * ky_ * spectrum);
    return where(maximum(kx_, abs(ky_)) < n / 3, -rfft2(change), 0);
  }

  fu::array kx_ = fu::fft::rfftfreq(n, 1.0 / n, fu::f64);
  fu::array ky_ = expand_dims(fu::fft::fftfreq(n, 1.0 / n, fu::f64), 1);
  fu::array k_squared_ = kx_ * kx_ + ky_ * ky_;
  fu::array spectrum_;
};

}  // namespace

int main() {
  const fu::array x = fu::arange(n, fu::f64) * (2 * std::numbers::pi / n);
  const fu::array y = expand_dims(x, 1);

  flow known(cos(2 * x) * cos(2 * y));
  known.advance(steps_per_unit);
  fmt::print("Taylor-Green vortex: at t = 1 its peak is {:.6f}, and should be {:.6f}\n",
             known.peak_vorticity(), std::exp(-8 * viscosity));

  // Two vortices that turn the same way wind round each other, and merge.
  const auto vortex_at = [&](double centre) {
    return 4 * exp(-(square(x - centre) + square(y - std::numbers::pi)) / 0.3);
  };
  flow merging(vortex_at(2.5) + vortex_at(3.8));
  for (int t = 0; t <= 4; ++t) {
    if (t > 0) merging.advance(steps_per_unit);
    fmt::print("t = {}: energy {:.5f}, peak vorticity {:.4f}\n", t, merging.energy(),
               merging.peak_vorticity());
  }
}
