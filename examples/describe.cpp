// Prints the count, mean, standard deviation, minimum and maximum of each column of a .npy file.
// The five reductions are evaluated together, so they share one pass over the data.

#include <cmath>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <fusile/fusile.hpp>

namespace {

namespace fu = fusile;

constexpr const char* usage = R"(Usage: fusile-describe FILE.npy

Prints the count, mean, population standard deviation, minimum and maximum of each column.
Columns run along the last axis; a 1-d array is one column. NaN counts as missing.
)";

template <class T>
std::vector<std::string> format_each(const fu::array& values,
                                     fmt::format_string<const T&> pattern) {
  std::vector<std::string> texts;
  for (const T& value : values.to_vector<T>()) {
    texts.push_back(std::isnan(value) ? "nan" : fmt::format(pattern, value));
  }
  return texts;
}

/// Integers in full, and floats to a readable number of digits.
std::vector<std::string> to_texts(const fu::array& values) {
  if (values.dtype() == fu::f64) return format_each<double>(values, "{:.10g}");
  if (fu::is_float(values.dtype())) return format_each<float>(values, "{:.7g}");
  if (values.dtype() == fu::u64) return format_each<std::uint64_t>(values, "{}");
  return format_each<std::int64_t>(values, "{}");
}

void print_row(const auto& column, const auto& count, const auto&... statistics) {
  fmt::print("{:>6} {:>11}", column, count);
  (fmt::print(" {:>16}", statistics), ...);
  fmt::print("\n");
}

void describe(const fu::array& table) {
  const fu::array x = table.astype(fu::f64);
  const fu::array present = !isnan(x);
  const fu::array count = count_nonzero(present, {0});
  const fu::array total = sum(where(present, x, 0), {0});
  const fu::array least = nanmin(table, {0});
  const fu::array greatest = nanmax(table, {0});
  fu::array deviation = stddev(x, {0});
  fu::eval(count, total, deviation, least, greatest);

  const fu::array n = count.astype(x.dtype());
  const fu::array average = total / n;
  const std::vector<std::int64_t> counts = count.to_vector<std::int64_t>();
  const std::int64_t missing = table.size() - std::reduce(counts.begin(), counts.end());
  if (missing > 0) {
    // `stddev` propagates NaN, so leaving values out takes a second pass.
    deviation = sqrt(sum(where(present, square(x - average), 0), {0}) / n);
    fmt::print("NaN values left out: {}\n", missing);
  }

  const auto means = to_texts(average), deviations = to_texts(deviation);
  const auto minima = to_texts(least), maxima = to_texts(greatest);
  print_row("column", "count", "mean", "deviation", "minimum", "maximum");
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) {
      print_row(i, 0, "-", "-", "-", "-");
    } else {
      print_row(i, counts[i], means[i], deviations[i], minima[i], maxima[i]);
    }
  }
}

void describe_file(const std::string& path) {
  const fu::array values = fu::load(path);
  fmt::print("{}: {} of shape {}, on {}\n", path, to_string(values.dtype()),
             to_string(values.shape()), values.device().name());
  if (is_complex(values.dtype())) throw fu::error("complex numbers have no minimum or maximum");
  if (values.size() == 0) {
    fmt::print("The count is 0: the array has no elements.\n");
    return;
  }
  const std::int64_t columns = values.ndim() < 2 ? 1 : values.shape()[values.ndim() - 1];
  if (values.ndim() > 2) fmt::print("Taken as {} rows of {}\n", values.size() / columns, columns);
  describe(values.reshape({-1, columns}));
}

}  // namespace

int main(int argc, char** argv) {
  const std::string argument = argc == 2 ? argv[1] : "";
  if (argc != 2 || argument == "--help" || argument == "-h") {
    std::fputs(usage, argc == 2 ? stdout : stderr);
    return argc == 2 ? 0 : 2;
  }
  try {
    describe_file(argument);
  } catch (const fu::error& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
  }
}
