#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <fusile/algorithms.hpp>
#include <fusile/random.hpp>
#include <fusile_thrust/dispatch.hpp>

// Thrust's shuffle, which gives one order for one engine wherever it runs: Mitchell, Stokes, Frank
// and Holmes, "Bandwidth-optimal random shuffling for GPUs". A keyed cipher permutes the numbers
// below a power of two, and those that are too large to be positions are left out.
namespace fusile::compat {

using cipher_keys = std::array<std::uint32_t, 24>;

template <>
inline constexpr unsigned traits_of<cipher_keys> = 0;

/// A Feistel network with Philox's round, on the fewest bits that number `count` elements.
class position_cipher {
 public:
  position_cipher(const cipher_keys& keys, std::uint64_t count)
      : keys_(keys), bits_(std::bit_width(std::max<std::uint64_t>(count, 16) - 1)) {}

  std::int64_t domain() const { return std::int64_t{1} << bits_; }

  /// Takes a `std::uint64_t`, traced or not.
  template <class Word>
  Word operator()(const Word& number) const {
    const auto low_bits = [](unsigned count) { return (std::uint64_t{1} << count) - 1; };
    const unsigned left_bits = bits_ / 2;
    const unsigned right_bits = bits_ - left_bits;
    // Traced, each of these is one parameter for all rounds.
    const Word multiplier = 0xD2B74407B1CE6E93;
    const Word left_mask = low_bits(left_bits);
    const Word right_mask = low_bits(right_bits);
    const Word left_width = left_bits;
    const Word excess = right_bits - left_bits;
    const Word half = 32;

    Word left = number >> right_bits;
    Word right = number & right_mask;
    for (const std::uint32_t key : keys_) {
      const Word product = multiplier * left;
      left = (product >> half ^ key ^ right) & left_mask;
      right = (product << excess | right >> left_width) & right_mask;
    }
    return left << right_bits | right;
  }

 private:
  cipher_keys keys_;
  unsigned bits_;
};

template <detail::device_iterator In, detail::device_iterator Out>
void shuffle_on_device(const char* call, const In& first, const In& last, const Out& out,
                       const cipher_keys& keys) {
  const detail::call_site at(call, first, out);
  const detail::columns values = at.read(first, last);
  const auto count = static_cast<std::uint64_t>(last - first);
  const position_cipher cipher(keys, count);
  const auto images = fusile::make_transform_iterator(counting_iterator<std::uint64_t>(0), cipher);
  device_vector<std::int64_t> order(count, at.where);
  fusile::copy_if(images, images + cipher.domain(), order.begin(), placeholders::_1 < count);
  detail::columns shuffled;
  for (const array& leaf : values) shuffled.push_back(take(leaf, order.array()));
  at.write<detail::value_t<In>>(out, shuffled);
}

template <class In, class Out>
void shuffle_on_host(In first, In last, Out out, const cipher_keys& keys) {
  auto values = detail::host::values_in(first, last);
  const position_cipher cipher(keys, values.size());
  for (std::uint64_t number = 0; std::cmp_less(number, cipher.domain()); ++number) {
    const std::uint64_t position = cipher(number);
    if (position < values.size()) detail::host::emit(out, std::move(values[position]));
  }
}

template <side Side, class In, class Out, class Engine>
void run_shuffle(const char* call, policy<Side> where, In first, In last, Out out, Engine& engine) {
  if constexpr (random::generator<Engine>) {
    fusile::shuffle_copy(first, last, out, engine);
  } else {
    cipher_keys keys;
    for (std::uint32_t& key : keys) key = static_cast<std::uint32_t>(engine());
    const forms algorithm{call,
                          [call](auto... all) -> decltype(compat::shuffle_on_device(call, all...)) {
                            compat::shuffle_on_device(call, all...);
                          },
                          [](auto... all) { compat::shuffle_on_host(all...); }};
    compat::run(algorithm, where, first, last, out, keys);
  }
}

}  // namespace fusile::compat

namespace thrust {

template <fusile::compat::side Side, class In, class Out, class Engine>
void shuffle_copy(fusile::compat::policy<Side> where, In first, In last, Out out, Engine&& engine) {
  fusile::compat::run_shuffle("shuffle_copy", where, first, last, out, engine);
}

template <class In, class Out, class Engine>
void shuffle_copy(In first, In last, Out out, Engine&& engine) {
  thrust::shuffle_copy(fusile::compat::policy<fusile::compat::side::unstated>(), first, last, out,
                       engine);
}

template <fusile::compat::side Side, class It, class Engine>
void shuffle(fusile::compat::policy<Side> where, It first, It last, Engine&& engine) {
  fusile::compat::run_shuffle("shuffle", where, first, last, first, engine);
}

/// Its constraint lets it win over `std::shuffle`; see unqualified.hpp.
template <class It, class Engine>
  requires true
void shuffle(It first, It last, Engine&& engine) {
  thrust::shuffle(fusile::compat::policy<fusile::compat::side::unstated>(), first, last, engine);
}

}  // namespace thrust
