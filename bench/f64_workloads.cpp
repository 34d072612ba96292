#include <algorithm>
#include <bit>
#include <cmath>

#include "workload.hpp"

// Beside a run with FUSILE_F64=emulated, these rows and product-f64 show what software f64 costs.
namespace bench {
namespace {

// Two inputs with both signs and full significands, so that sums cancel, carry and round.
double x_at(const host_inputs& in, std::int64_t i) { return in.x[i] * 0.7 - in.y[i] * 0.6; }
double y_at(const host_inputs& in, std::int64_t i) { return in.y[i] * 1.1 - in.x[i] * 0.9; }

auto on_doubles(fu::array (*compute)(const fu::array& x, const fu::array& y)) {
  return [compute](const device_inputs& in) {
    const fu::array x = in.x.astype(fu::f64) * 0.7 - in.y.astype(fu::f64) * 0.6;
    const fu::array y = in.y.astype(fu::f64) * 1.1 - in.x.astype(fu::f64) * 0.9;
    fu::eval(x, y);
    return job{[=] { return arrays{compute(x, y)}; }};
  };
}

auto each_element(double (*f)(double x, double y)) {
  return [f](const host_inputs& in) {
    const auto element = [f, &in](std::int64_t i) { return f(x_at(in, i), y_at(in, i)); };
    return expectations{{in.size, element, 1e-14}};
  };
}

constexpr double sum_tolerance = 1e-12;

expectations expect_sum(const host_inputs& in) {
  long double total = 0;
  for (std::int64_t i = 0; i < in.size; ++i) total += x_at(in, i);
  return {number(static_cast<double>(total), sum_tolerance)};
}

expectations expect_scan(const host_inputs& in) {
  const auto holds = [&in](const host_values& output) {
    long double total = 0;
    for (std::int64_t i = 0; const double got : std::get<std::vector<double>>(output)) {
      total += x_at(in, i++);
      if (!(std::abs(got - total) <= sum_tolerance * (1 + std::abs(total)))) return false;
    }
    return true;
  };
  return {{.size = in.size, .holds = holds}};
}

/// The wrapping sum of the elements' bits stands in for their being the same ones.
expectations expect_sorted(const host_inputs& in) {
  const auto holds = [&in](const host_values& output) {
    const auto& sorted = std::get<std::vector<double>>(output);
    std::uint64_t balance = 0;
    for (std::int64_t i = 0; i < in.size; ++i) {
      balance +=
          std::bit_cast<std::uint64_t>(sorted[i]) - std::bit_cast<std::uint64_t>(x_at(in, i));
    }
    return balance == 0 && std::ranges::is_sorted(sorted);
  };
  return {{.size = in.size, .holds = holds}};
}

}  // namespace

std::vector<workload> f64_workloads() {
  return {
      {"sum-f64", 8, on_doubles([](const auto& x, const auto&) { return sum(x); }), expect_sum},
      {"saxpy-f64", 24, on_doubles([](const auto& x, const auto& y) { return 2.3 * x + y; }),
       each_element([](double x, double y) { return 2.3 * x + y; })},
      {"chain-f64", 24, on_doubles([](const auto& x, const auto& y) { return exp(x) * sin(y); }),
       each_element([](double x, double y) { return std::exp(x) * std::sin(y); })},
      {"scan-f64", 16, on_doubles([](const auto& x, const auto&) { return cumulative_sum(x); }),
       expect_scan},
      {"sort-f64", 16, on_doubles([](const auto& x, const auto&) { return fu::sort(x); }),
       expect_sorted},
  };
}

}  // namespace bench
