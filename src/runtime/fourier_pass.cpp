#include "runtime/fourier_pass.hpp"

#include <bit>

namespace fusile::runtime {

fourier_pass fourier_pass::of(const plan::step& planned) {
  const shape& lengths = planned.get<plan::library_call>()->source_lengths[real];
  return {planned.sources[real].type, lengths[0], lengths[1], lengths[2], lengths[3]};
}

std::vector<int> fourier_pass::radices() const {
  std::vector<int> found;
  std::int64_t left = length;
  const auto take_all = [&](int radix) {
    for (; left % radix == 0; left /= radix) found.push_back(radix);
  };
  for (const int radix : {8, 4}) take_all(radix);
  for (const int radix : fourier_primes) take_all(radix);
  return found;
}

int fourier_pass::fine_bits() const {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length * rest))) / 2;
}

std::int64_t fourier_pass::root_count() const {
  return length + (twiddles() ? fine_roots() + ((length * rest - 1) >> fine_bits()) + 1 : 0);
}

}  // namespace fusile::runtime
