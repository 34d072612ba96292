#pragma once

#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string_view>
#include <vector>

#include "../host_inputs.hpp"
#include "../peers.hpp"

// Peers written by hand as OpenMP loops, since Thrust's OpenMP back end vectorises little and scans
// on one thread. They are compiled with -ffast-math, without which g++ calls the scalar libm.
namespace bench::loops {

using index = std::int64_t;
using word = std::uint32_t;

/// A row of a file's table of peers.
struct entry {
  std::string_view workload;
  contender (*prepare)(const host_inputs&);
  std::string_view name = "OpenMP, by hand";
};

std::vector<entry> array_loops();
std::vector<entry> algorithm_loops();
std::vector<entry> sort_loops();
std::vector<entry> program_loops();

template <class T>
using buffer = std::shared_ptr<std::vector<T>>;

template <class T>
buffer<T> make_buffer(index size) {
  return std::make_shared<std::vector<T>>(size);
}

/// A contender whose `fill(output)` writes `size` floats, or T.
template <class T = float, class Fill>
contender array_contender(index size, Fill fill) {
  const auto output = make_buffer<T>(size);
  return {[=] { fill(output->data()); }, [=] { return list(*output); }};
}

/// Elements that fit a core's cache, and are few enough to be summed in f32 lanes.
inline constexpr index chunk = 1 << 15;

/// The result of `fold(begin, end)` for each chunk of [0, size), from all threads.
template <class Fold>
auto fold_chunks(index size, const Fold& fold) {
  std::vector<decltype(fold(0, 0))> results((size + chunk - 1) / chunk);
#pragma omp parallel for if (size > chunk)
  for (index begin = 0; begin < size; begin += chunk) {
    results[begin / chunk] = fold(begin, std::min(begin + chunk, size));
  }
  return results;
}

/// Calls `place(begin, end, before)` for each chunk, where `before` adds up `fold(begin, end)` of
/// the earlier ones, and returns the total. A chunk is still in the cache when it is placed.
template <class Total, class Fold, class Place>
Total scan_chunks(index size, const Fold& fold, const Place& place) {
  const index count = (size + chunk - 1) / chunk;
  std::vector<Total> totals(count);
#pragma omp parallel
  {
    Total before = 0;
    const Total* added = totals.data();
    for (index first = 0; first < count; first += omp_get_num_threads()) {
      const index own = first + omp_get_thread_num();
      const index end = std::min((own + 1) * chunk, size);
      if (own < count) totals[own] = fold(own * chunk, end);
#pragma omp barrier
      if (own >= count) continue;
      for (; added != &totals[own]; ++added) before += *added;
      place(own * chunk, end, before);
    }
  }
  return std::reduce(totals.begin(), totals.end());
}

/// The sum of `term(i)` over a part of a chunk, in vectors.
template <class T, class Term>
T sum_of(index begin, index end, Term term) {
  T sum = 0;
#pragma omp simd reduction(+ : sum)
  for (index i = begin; i < end; ++i) sum += term(i);
  return sum;
}

}  // namespace bench::loops
