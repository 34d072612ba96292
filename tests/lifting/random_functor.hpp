#pragma once

#include <array>

#include "lifting.hpp"

/// What the functors of write_random_functors.cpp capture.
struct random_captures {
  unsigned k = 12345;
  std::array<unsigned, 32> table{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8,
                                 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4};
  const unsigned* first = nullptr;
  const unsigned* second = nullptr;
};

template <class Functor>
void expect_random_as_native() {
  const std::vector<unsigned> words = sample_words(40);
  const thrust::device_vector<unsigned> first(words.begin(), words.begin() + 7);
  const thrust::device_vector<unsigned> second(words.begin() + 20, words.end());
  Functor f;
  f.first = thrust::raw_pointer_cast(first.data());
  f.second = thrust::raw_pointer_cast(second.data());
  expect_as_native(f);
}

#define RANDOM_FUNCTOR(seed, ...)                           \
  struct functor##seed : random_captures {                  \
    unsigned operator()(unsigned a) const {                 \
      unsigned b = a * 7 + 1, c = a >> 3, t[5] = {1, 2, 3}; \
      unsigned* p = &c;                                     \
      const unsigned* q = first;                            \
      __VA_ARGS__                                           \
      return a + 3 * b + 5 * c + t[a % 5] + *q;             \
    }                                                       \
  };                                                        \
  TEST(RandomControlFlow, Seed##seed) { expect_random_as_native<functor##seed>(); }
