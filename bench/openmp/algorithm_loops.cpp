#include <array>

#include "../algorithm_inputs.hpp"
#include "loops.hpp"

namespace bench::loops {
namespace {

/// The running totals of `term(i)`.
template <class T, class Total, class Term>
contender scanning(index size, Term term) {
  return array_contender<T>(size, [=](T* out) {
    const auto fold = [&](index begin, index end) { return sum_of<T>(begin, end, term); };
    scan_chunks<Total>(size, fold, [=](index begin, index end, Total total) {
      const auto before = static_cast<T>(total);
      T sum = 0;
#pragma omp simd reduction(inscan, + : sum)
      for (index i = begin; i < end; ++i) {
        sum += term(i);
#pragma omp scan inclusive(sum)
        out[i] = before + sum;
      }
    });
  });
}

contender scan_words(const host_inputs& in) {
  const auto words = std::make_shared<std::vector<word>>(random_words(in));
  contender side = scanning<word, word>(in.size, [at = words->data()](index i) { return at[i]; });
  side.reset = [words] {};  // Keeps them alive.
  return side;
}

contender scan_floats(const host_inputs& in) {
  return scanning<float, double>(in.size, [x = in.x.data()](index i) { return x[i]; });
}

contender scan_product(const host_inputs& in) {
  return scanning<float, double>(
      in.size, [x = in.x.data(), y = in.y.data()](index i) { return x[i] * y[i]; });
}

constexpr auto is_low = [](float x) { return x < middle; };

auto counting_low(const float* x) {
  return [x](index begin, index end) {
    return sum_of<int>(begin, end, [x](index i) { return is_low(x[i]); });
  };
}

/// `std::copy_if` without a branch. It stops at the last element that passes, so that it writes
/// nothing past its own output.
template <class Test>
void compact(const float* first, const float* last, float* out, Test passes) {
  while (last != first && !passes(last[-1])) --last;
  for (; first != last; ++first) {
    const float value = *first;
    *out = value;
    out += passes(value);
  }
}

contender copy_if(const host_inputs& in) {
  const auto out = make_buffer<float>(in.size);
  const auto count = std::make_shared<index>();
  const auto run = [=, size = in.size, x = in.x.data()] {
    *count = scan_chunks<index>(size, counting_low(x), [&](index begin, index end, index low) {
      compact(x + begin, x + end, out->data() + low, is_low);
    });
  };
  return {run, [=] { return list(std::vector(out->begin(), out->begin() + *count)); }};
}

// Into a second buffer, which a program would swap with the first.
contender stable_partition(const host_inputs& in) {
  return array_contender(in.size, [size = in.size, x = in.x.data()](float* out) {
    const auto counts = fold_chunks(size, counting_low(x));
    std::vector<index> low(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), low.begin(), index{0});
    float* high = out + low.back() + counts.back();
#pragma omp parallel for
    for (index begin = 0; begin < size; begin += chunk) {
      const float* last = x + std::min(begin + chunk, size);
      compact(x + begin, last, out + low[begin / chunk], is_low);
      compact(x + begin, last, high + begin - low[begin / chunk], std::not_fn(is_low));
    }
  });
}

// Each chunk sums the runs that start in it.
contender reduce_by_key(const host_inputs& in) {
  const auto all_keys = make_buffer<word>(in.size);
  for (index i = 0; i < in.size; ++i) (*all_keys)[i] = i / run_length;
  const auto distinct = make_buffer<word>(in.size);
  const auto sums = make_buffer<float>(in.size);
  const auto count = std::make_shared<index>();
  const auto run = [=, size = in.size, x = in.x.data()] {
    const word* keys = all_keys->data();
    const auto count_runs = [keys](index begin, index end) {
      const auto starts_run = [keys](index i) { return keys[i] != keys[i - 1]; };
      return (begin == 0) + sum_of<int>(std::max<index>(begin, 1), end, starts_run);
    };
    *count = scan_chunks<index>(size, count_runs, [&](index i, index end, index runs) {
      while (i > 0 && i < end && keys[i] == keys[i - 1]) ++i;
      for (; i < end; ++runs) {
        const word key = keys[i];
        float sum = 0;
        for (; i < size && keys[i] == key; ++i) sum += x[i];
        (*distinct)[runs] = key;
        (*sums)[runs] = sum;
      }
    });
  };
  const auto written = [=](const auto& out) {
    return std::vector(out->begin(), out->begin() + *count);
  };
  return {run, [=] { return list(written(distinct), written(sums)); }};
}

// Finds the chunks that hold the extremes, then searches those two.
contender minmax_element(const host_inputs& in) {
  using extremes = std::pair<float, float>;
  return numbers_contender([size = in.size, x = in.x.data()] {
    const auto parts = fold_chunks(size, [x](index begin, index end) {
      float least = x[begin];
      float greatest = x[begin];
#pragma omp simd reduction(min : least) reduction(max : greatest)
      for (index i = begin; i < end; ++i) {
        least = x[i] < least ? x[i] : least;
        greatest = x[i] > greatest ? x[i] : greatest;
      }
      return extremes{least, greatest};
    });
    const auto low = std::ranges::min_element(parts, {}, &extremes::first);
    const auto high = std::ranges::max_element(parts, {}, &extremes::second);
    return std::array{std::find(x + (low - parts.begin()) * chunk, x + size, low->first) - x,
                      std::find(x + (high - parts.begin()) * chunk, x + size, high->second) - x};
  });
}

}  // namespace

std::vector<entry> algorithm_loops() {
  return {
      {"scan-u32", scan_words},
      {"scan-f32", scan_floats},
      {"scan-product", scan_product},
      {"copy-if", copy_if},
      {"reduce-by-key", reduce_by_key},
      {"minmax-element", minmax_element},
      {"stable-partition", stable_partition},
  };
}

}  // namespace bench::loops
