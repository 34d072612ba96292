// Column statistics and a histogram of a .npy table that need not fit any memory. The first pass
// finds the means and the range, and the second the deviations and the counts.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <fmt/ranges.h>

#include <fusile/fusile.hpp>

namespace {

namespace fu = fusile;

constexpr int bins = 8;

void report(const fu::npy_reader& in, std::int64_t piece_bytes) {
  const std::int64_t rows = in.shape()[0];
  const std::int64_t step =
      std::max<std::int64_t>(piece_bytes / 8 / std::max<std::int64_t>(in.read(0, 1).size(), 1), 1);
  fu::array total = fu::zeros({}, fu::f64);
  fu::array low = fu::full({}, HUGE_VAL);
  fu::array high = -low;
  for (std::int64_t first = 0; first < rows; first += step) {
    const fu::array x = in.read(first, step).astype(fu::f64);
    total = total + sum(x, {0});
    low = minimum(low, min(x));
    high = maximum(high, max(x));
  }

  const fu::array means = total / rows;
  fu::array squares = zeros_like(total);
  fu::array counts = fu::zeros(bins, fu::i64);
  for (std::int64_t first = 0; first < rows; first += step) {
    const fu::array x = in.read(first, step);
    squares += sum(square(x - means), {0});
    counts += histogram(x, bins, low.item<double>(), high.item<double>()).counts;
  }
  fmt::print("means {:.5g}\ndeviations {:.5g}\nfrom {:.5g} to {:.5g}: {}\n",
             fmt::join(means.to_vector<double>(), " "),
             fmt::join(sqrt(squares / rows).to_vector<double>(), " "), low.item<double>(),
             high.item<double>(), fmt::join(counts.to_vector<std::int64_t>(), " "));
}

}  // namespace

int main(int argc, char** argv) {
  const std::int64_t mebibytes = argc == 3 ? std::strtoll(argv[2], nullptr, 10) : 256;
  if (argc < 2 || argc > 3 || argv[1][0] == '-' || mebibytes < 1) {
    std::fputs(
        "Usage: fusile-out-of-core FILE.npy [MEBIBYTES]\n\nUses at most so much of the device's "
        "memory, by default 256.\n",
        stderr);
    return 2;
  }
  try {
    fu::default_device().set_memory_limit(mebibytes << 20);
    report(fu::npy_reader(argv[1]), (mebibytes << 20) / 4);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
  }
}
