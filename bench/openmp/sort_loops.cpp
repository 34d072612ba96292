#include <array>
#include <bit>
#include <cmath>
#include <parallel/algorithm>
#include <utility>

#include "../algorithm_inputs.hpp"
#include "loops.hpp"

namespace bench::loops {
namespace {

constexpr int digit_count = 256;
using digit_counts = std::array<index, digit_count>;

/// Words that order as the keys do.
word ordered_bits(word key) { return key; }
word ordered_bits(float key) {
  const auto bits = std::bit_cast<std::int32_t>(key);
  return bits ^ (bits >> 31 | 1U << 31);
}

/// Collects each digit's elements into whole cache lines before it writes them out.
template <class T>
class scatter_buffer {
 public:
  scatter_buffer(T* out, const digit_counts& starts) : out_(out), next_(starts) {}

  void add(word digit, T element) {
    held_[digit][sizes_[digit]++] = element;
    if (sizes_[digit] == capacity) flush(digit, capacity);
  }

  void finish() {
    for (word digit = 0; digit < digit_count; ++digit) flush(digit, sizes_[digit]);
  }

 private:
  static constexpr int capacity = 64;

  void flush(word digit, int count) {
    std::copy_n(held_[digit].data(), count, out_ + next_[digit]);
    next_[digit] += count;
    sizes_[digit] = 0;
  }

  T* out_;
  digit_counts next_;
  std::array<std::uint16_t, digit_count> sizes_{};
  std::array<std::array<T, capacity>, digit_count> held_;
};

/// A column of a sort, and the spare buffer that every other pass writes.
template <class T>
struct column {
  explicit column(std::vector<T> start) : original(std::move(start)) {}

  std::vector<T> original;
  std::vector<T> front = original;
  std::vector<T> back = original;
};

/// One stable pass of a radix sort, on the byte at `shift`. There may be a column of values.
template <class Key, class... Values>
void radix_pass(int shift, column<Key>& keys, column<Values>&... values) {
  const auto digit_of = [shift](Key key) { return ordered_bits(key) >> shift & 0xff; };
  std::vector<digit_counts> counts(omp_get_max_threads());
#pragma omp parallel
  {
    const index own = omp_get_thread_num();
    const index begin = std::ssize(keys.front) * own / omp_get_num_threads();
    const index end = std::ssize(keys.front) * (own + 1) / omp_get_num_threads();
    const Key* from = keys.front.data();
    for (index i = begin; i < end; ++i) ++counts[own][digit_of(from[i])];
#pragma omp barrier
#pragma omp single
    {
      index start = 0;
      for (int digit = 0; digit < digit_count; ++digit) {
        for (digit_counts& share : counts) start += std::exchange(share[digit], start);
      }
    }
    const auto scatter = [&]<class T>(column<T>& moved) {
      scatter_buffer<T> out(moved.back.data(), counts[own]);
      const T* elements = moved.front.data();
      for (index i = begin; i < end; ++i) out.add(digit_of(from[i]), elements[i]);
      out.finish();
    };
    scatter(keys);
    (scatter(values), ...);
  }
  keys.front.swap(keys.back);
  (values.front.swap(values.back), ...);
}

template <class... Ts>
contender radix_sorting(std::shared_ptr<column<Ts>>... all) {
  const auto run = [=] {
    for (int shift = 0; shift < 32; shift += 8) radix_pass(shift, *all...);
  };
  return {run, [=] { return list(all->front...); }, [=] { ((all->front = all->original), ...); }};
}

template <class T>
auto column_of(std::vector<T> start) {
  return std::make_shared<column<T>>(std::move(start));
}

contender sort_words(const host_inputs& in) { return radix_sorting(column_of(random_words(in))); }

contender sort_floats(const host_inputs& in) { return radix_sorting(column_of(in.x)); }

contender sort_pairs(const host_inputs& in) {
  std::vector<word> positions(in.size);
  std::iota(positions.begin(), positions.end(), 0);
  return radix_sorting(column_of(random_words(in)), column_of(std::move(positions)));
}

contender sort_comparator(const host_inputs& in) {
  const auto x = make_buffer<float>(0);
  const auto run = [x] {
    __gnu_parallel::stable_sort(x->begin(), x->end(), [](float a, float b) {
      return std::abs(a - middle) < std::abs(b - middle);
    });
  };
  return {run, [x] { return list(*x); }, [x, &in] { *x = in.x; }};
}

}  // namespace

std::vector<entry> sort_loops() {
  return {
      {"sort-u32", sort_words},
      {"sort-f32", sort_floats},
      {"sort-pairs", sort_pairs},
      {"sort-comparator", sort_comparator, "GNU parallel mode"},
  };
}

}  // namespace bench::loops
