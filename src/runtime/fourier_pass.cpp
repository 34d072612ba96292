#include "runtime/fourier_pass.hpp"

#include <algorithm>
#include <functional>

namespace fusile::runtime {

std::vector<std::int64_t> balanced_factors(std::int64_t n, std::int64_t largest) {
  std::vector<std::int64_t> primes;
  for (const int prime : {13, 11, 7, 5, 3, 2}) {
    for (; n % prime == 0; n /= prime) primes.push_back(prime);
  }
  if (n > 1) return {};
  for (std::size_t count = 1;; ++count) {
    std::vector<std::int64_t> factors(count, 1);
    for (const std::int64_t prime : primes) *std::ranges::min_element(factors) *= prime;
    const auto fits = [&](std::int64_t factor) {
      return factor <= largest || std::ranges::count(primes, factor) > 0;
    };
    if (!std::ranges::all_of(factors, fits)) continue;
    std::ranges::sort(factors, std::greater());
    return factors;
  }
}

fourier_pass fourier_pass::of(const plan::step& planned) {
  const shape& lengths = planned.get<plan::library_call>()->source_lengths.front();
  return {planned.sources.front().type, lengths[0], lengths[1], lengths[2], lengths[3]};
}

}  // namespace fusile::runtime
