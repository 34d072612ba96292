// The principal components of a table in a .npy file. Power iteration finds the direction in which
// the rows vary most; taking that out of the covariance matrix uncovers the next.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include <fmt/ranges.h>

#include <fusile/fusile.hpp>

namespace {

namespace fu = fusile;

constexpr const char* usage = R"(Usage: fusile-principal-components FILE.npy [COUNT]

Prints the COUNT (default 3) directions in which the rows of a table vary most.
)";

/// A share of the whole variance that f32 cannot tell from none.
constexpr double negligible = 1e-6;
constexpr int max_steps = 10'000;
constexpr int steps_between_checks = 10;

fu::array covariance_of(const fu::array& table) {
  if (table.ndim() != 2 || table.shape()[0] < 2) {
    throw std::runtime_error("the table must have columns and at least two rows, not shape " +
                             to_string(table.shape()));
  }
  const fu::array x = table.astype(fu::f64);
  const fu::array centred = x - mean(x, {0});
  return matmul(transpose(centred), centred) / (x.shape()[0] - 1);
}

fu::array length_of(const fu::array& v) { return sqrt(matmul(v, v)); }

struct component {
  fu::array direction;
  double variance = 0;
  bool has_settled = false;
};

/// Each product stretches `v` most along the direction of the greatest variance.
component largest_component(const fu::array& covariance, fu::array v, double tolerance) {
  component found;
  for (int step = 0; step < max_steps && !found.has_settled; step += steps_between_checks) {
    for (int i = 0; i < steps_between_checks; ++i) {
      v = matmul(covariance, v);
      v = v / length_of(v);
    }
    const fu::array stretched = matmul(covariance, v);
    found.variance = matmul(v, stretched).item<double>();
    found.has_settled = length_of(stretched - found.variance * v).item<double>() <= tolerance;
  }
  // Either sign would do. This one makes the largest weight positive.
  found.direction = v * sign(max(v) + min(v) + negligible);
  return found;
}

void report(const fu::array& table, std::int64_t count) {
  fu::array covariance = covariance_of(table);
  const auto whole = trace(covariance).item<double>();
  if (!std::isfinite(whole)) throw std::runtime_error("the table holds NaN or infinity");
  fmt::print("{} rows of {}, with a variance of {:.5g} in all\n", table.shape()[0],
             table.shape()[1], whole);

  fu::random::philox generator(1);
  for (std::int64_t i = 1; i <= count; ++i) {
    if (trace(covariance).item<double>() <= negligible * whole) {
      fmt::print("No variance is left.\n");
      return;
    }
    const fu::array start = fu::random::normal(generator, {table.shape()[1]});
    const auto [direction, variance, has_settled] =
        largest_component(covariance, start, negligible * whole);
    fmt::print("{}: variance {:.5g} ({:.1f}%) along {:.3f}{}\n", i, variance,
               100 * variance / whole, fmt::join(direction.to_vector<float>(), " "),
               has_settled ? "" : " (unsettled: the next is almost as large)");
    covariance = covariance - variance * outer(direction, direction);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::int64_t count = argc == 3 ? std::strtoll(argv[2], nullptr, 10) : 3;
  if (argc < 2 || argc > 3 || argv[1][0] == '-' || count < 1) {
    std::fputs(usage, stderr);
    return 2;
  }
  try {
    report(fu::load(argv[1]), count);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
  }
}
