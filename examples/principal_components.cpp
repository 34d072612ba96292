// The principal components of a table in a .npy file: the eigenvectors of its covariance matrix.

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

/// A share of the whole variance that rounding may explain.
constexpr double negligible = 1e-12;

fu::array covariance_of(const fu::array& table) {
  if (table.ndim() != 2 || table.shape()[0] < 2) {
    throw std::runtime_error("the table must have columns and at least two rows, not shape " +
                             to_string(table.shape()));
  }
  const fu::array x = table.astype(fu::f64);
  const fu::array centred = x - mean(x, {0});
  return matmul(transpose(centred), centred) / (x.shape()[0] - 1);
}

void report(const fu::array& table, std::int64_t count) {
  const fu::array covariance = covariance_of(table);
  const auto whole = trace(covariance).item<double>();
  if (!std::isfinite(whole)) throw std::runtime_error("the table holds NaN or infinity");
  fmt::print("{} rows of {}, with a variance of {:.5g} in all\n", table.shape()[0],
             table.shape()[1], whole);

  const auto [ascending, directions] = fu::linalg::eigh(covariance);
  const std::vector<double> variances = flip(ascending).to_vector<double>();
  for (std::int64_t i = 0; i < count; ++i) {
    if (i == std::ssize(variances) || variances[i] <= negligible * whole) {
      fmt::print("No variance is left.\n");
      return;
    }
    // Either sign would do. This one makes the largest weight positive.
    const fu::array v = directions.slice({fu::range(), -1 - i});
    const fu::array direction = where(max(v) + min(v) < 0, -v, v);
    fmt::print("{}: variance {:.5g} ({:.1f}%) along {:.3f}\n", i + 1, variances[i],
               100 * variances[i] / whole, fmt::join(direction.to_vector<float>(), " "));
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
