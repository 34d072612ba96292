#include "algorithm_checks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "algorithm_inputs.hpp"
#include "parallel.hpp"

namespace bench {
namespace {

using word = std::uint32_t;
using expectations = std::vector<expectation>;

auto words_of(const host_inputs& in) {
  return [&in](std::int64_t i) { return random_word_at(in, i); };
}

auto floats_of(const host_inputs& in) {
  return [&in](std::int64_t i) { return in.x[i]; };
}

/// The sum of the terms before each block, and last of all of them.
template <class Total>
std::vector<Total> block_totals(std::int64_t size, const auto& term) {
  std::vector<Total> totals((size + block - 1) / block + 1);
  for_each_block(size, [&](std::int64_t begin, std::int64_t end) {
    Total sum = 0;
    for (std::int64_t i = begin; i < end; ++i) sum += term(i);
    totals[begin / block + 1] = sum;
  });
  std::partial_sum(totals.begin(), totals.end(), totals.begin());
  return totals;
}

/// An output of `T` for which `is_right(output, i, total of the terms up to i)` always holds.
template <class T, class Total>
auto with_running_total(std::int64_t size, std::vector<Total> totals, auto term, auto is_right) {
  return [=](const host_values& output) {
    const auto& values = std::get<std::vector<T>>(output);
    return all_blocks(size, [&](std::int64_t begin, std::int64_t end) {
      Total total = totals[begin / block];
      bool right = true;
      for (std::int64_t i = begin; i < end; ++i) right &= is_right(values, i, total += term(i));
      return right;
    });
  };
}

template <class T, class Total>
expectations scanned(std::int64_t size, auto term, double tolerance) {
  const auto is_close = [=](const std::vector<T>& values, std::int64_t i, double total) {
    return std::abs(values[i] - total) <= tolerance * total;
  };
  return {{.size = size,
           .holds = with_running_total<T>(size, block_totals<Total>(size, term), term, is_close)}};
}

/// The low values in order and then, if asked for, the others.
expectations partitioned(const host_inputs& in, bool with_high) {
  const auto is_low = [&in](std::int64_t i) { return in.x[i] < middle; };
  const auto totals = block_totals<std::int64_t>(in.size, is_low);
  const auto is_placed = [=, &in, all_low = totals.back()](const std::vector<float>& values,
                                                           std::int64_t i, std::int64_t low) {
    if (is_low(i)) return values[low - 1] == in.x[i];
    return !with_high || values[all_low + i - low] == in.x[i];
  };
  return {{.size = with_high ? in.size : totals.back(),
           .holds = with_running_total<float>(in.size, totals, is_low, is_placed)}};
}

/// The same for any order of the same values, and almost surely not for other values.
std::uint64_t checksum(std::int64_t size, const auto& element) {
  const auto hash = [&](std::int64_t i) {
    const std::uint64_t spread = std::bit_cast<word>(element(i)) * 0x9e3779b97f4a7c15U;
    return (spread ^ spread >> 32) * spread;
  };
  return block_totals<std::uint64_t>(size, hash).back();
}

/// The values `element(i)`, in ascending order of `key(value)`.
expectation sorted(std::int64_t size, auto element, auto key) {
  const auto holds = [=, wanted = checksum(size, element)](const host_values& output) {
    const auto& values = std::get<std::vector<decltype(element(0))>>(output);
    const auto is_ordered = [&](std::int64_t begin, std::int64_t end) {
      return std::ranges::is_sorted(values.data() + begin, values.data() + std::min(end + 1, size),
                                    {}, key);
    };
    // A key may look the value up, so the values are checked first.
    return checksum(size, [&](std::int64_t i) { return values[i]; }) == wanted &&
           all_blocks(size, is_ordered);
  };
  return {.size = size, .holds = holds};
}

// Rounding adds up over the tens of thousands of tiles whose totals make an element.
constexpr double scan_tolerance = 1e-4;

}  // namespace

expectations expect_word_scan(const host_inputs& in) {
  return scanned<word, word>(in.size, words_of(in), 0);
}

expectations expect_float_scan(const host_inputs& in) {
  return scanned<float, double>(in.size, floats_of(in), scan_tolerance);
}

expectations expect_product_scan(const host_inputs& in) {
  const auto product = [&in](std::int64_t i) { return in.x[i] * in.y[i]; };
  return scanned<float, double>(in.size, product, scan_tolerance);
}

expectations expect_low_values(const host_inputs& in) { return partitioned(in, false); }

expectations expect_partition(const host_inputs& in) { return partitioned(in, true); }

expectations expect_run_sums(const host_inputs& in) {
  const std::int64_t runs = (in.size + run_length - 1) / run_length;
  const auto sum = [&in](std::int64_t run) {
    const std::int64_t begin = run * run_length;
    return std::accumulate(in.x.data() + begin, in.x.data() + std::min(begin + run_length, in.size),
                           0.0);
  };
  return {{runs, [](std::int64_t run) { return run; }, 0}, {runs, sum}};
}

expectations expect_extreme_positions(const host_inputs& in) {
  const auto position_of = [&](auto found) {
    return expectation{1, [at = found - in.x.begin()](std::int64_t) { return at; }, 0};
  };
  return {position_of(std::ranges::min_element(in.x)), position_of(std::ranges::max_element(in.x))};
}

expectations expect_sorted_words(const host_inputs& in) {
  return {sorted(in.size, words_of(in), std::identity())};
}

expectations expect_sorted_floats(const host_inputs& in) {
  return {sorted(in.size, floats_of(in), std::identity())};
}

expectations expect_sorted_pairs(const host_inputs& in) {
  const auto position = [](std::int64_t i) { return static_cast<word>(i); };
  const auto key_then_position = [key = words_of(in)](word i) { return std::pair(key(i), i); };
  return {sorted(in.size, words_of(in), std::identity()),
          sorted(in.size, position, key_then_position)};
}

expectations expect_sorted_from_middle(const host_inputs& in) {
  return {sorted(in.size, floats_of(in), [](float x) { return std::abs(x - middle); })};
}

}  // namespace bench
