#include <memory>
#include <tuple>

#include <fusile/algorithms.hpp>

#include "algorithm_checks.hpp"
#include "algorithm_inputs.hpp"
#include "workload.hpp"

namespace bench {
namespace {

using word = std::uint32_t;

fu::array words(const device_inputs& in) {
  return ((in.x * word_scale).astype(fu::u32) << 8) ^ (in.y * word_scale).astype(fu::u32);
}

fu::array positions(const device_inputs& in) {
  return fu::arange(in.host.size, fu::u32, in.x.device());
}

/// A job that calls `work` on vectors of these types. Before each run, each is given memory of its
/// own and the values of one of `starts`.
template <class... Ts, class Work, class... Arrays>
job on_vectors(Work work, const Arrays&... starts) {
  const auto vectors = std::make_shared<std::tuple<fu::device_vector<Ts>...>>();
  const auto reset = [=] {
    *vectors = {};
    *vectors = {fu::device_vector<Ts>(starts * 1)...};
    std::apply([](const auto&... all) { fu::eval(all...); }, *vectors);
  };
  return {[=] { return std::apply(work, *vectors); }, reset};
}

/// Leaves an output as long as it was, evaluates all of it, and gives the part that was written.
struct keeping_the_rest {
  template <class T>
  static fu::array up_to(const typename fu::device_vector<T>::iterator& end,
                         fu::device_vector<T>& out) {
    fu::eval(out);
    return out.array().slice({fu::range(0, end - out.begin())});
  }
};

/// Cuts an output to the part that was written.
struct erasing_the_rest {
  template <class T>
  static fu::array up_to(const typename fu::device_vector<T>::iterator& end,
                         fu::device_vector<T>& out) {
    out.erase(end, out.end());
    return out.array();
  }
};

constexpr auto is_low = [](auto x) { return x < middle; };

constexpr auto scan = [](auto& in, auto& out) {
  fu::inclusive_scan(in.begin(), in.end(), out.begin());
  return arrays{out.array()};
};

constexpr auto scan_product = [](auto& x, auto& y, auto& out) {
  fu::transform(x.begin(), x.end(), y.begin(), out.begin(), std::multiplies<>());
  return scan(out, out);
};

template <class Ending>
job copy_if(const device_inputs& in) {
  const auto work = [](auto& x, auto& out) {
    return arrays{Ending::up_to(fu::copy_if(x.begin(), x.end(), out.begin(), is_low), out)};
  };
  return on_vectors<float, float>(work, in.x, in.y);
}

template <class Ending>
job reduce_by_key(const device_inputs& in) {
  const auto work = [](auto& keys, auto& x, auto& distinct, auto& sums) {
    const auto [last_key, last_sum] =
        fu::reduce_by_key(keys.begin(), keys.end(), x.begin(), distinct.begin(), sums.begin());
    return arrays{Ending::up_to(last_key, distinct), Ending::up_to(last_sum, sums)};
  };
  return on_vectors<word, float, word, float>(work, positions(in) / run_length, in.x, words(in),
                                              in.y);
}

job minmax_element(const device_inputs& in) {
  return giving_numbers([x = fu::device_vector<float>(in.x)] {
    const auto [least, greatest] = fu::minmax_element(x.begin(), x.end());
    return std::vector<double>{static_cast<double>(least - x.begin()),
                               static_cast<double>(greatest - x.begin())};
  });
}

constexpr auto stable_partition = [](auto& x) {
  fu::stable_partition(x.begin(), x.end(), is_low);
  return arrays{x.array()};
};

constexpr auto sort_keys = [](auto& keys) {
  fu::sort(keys.begin(), keys.end());
  return arrays{keys.array()};
};

constexpr auto sort_pairs = [](auto& keys, auto& values) {
  fu::sort_by_key(keys.begin(), keys.end(), values.begin());
  return arrays{keys.array(), values.array()};
};

constexpr auto sort_comparator = [](auto& x) {
  fu::stable_sort(x.begin(), x.end(),
                  [](auto a, auto b) { return fu::fabs(a - middle) < fu::fabs(b - middle); });
  return arrays{x.array()};
};

}  // namespace

std::vector<workload> algorithm_workloads() {
  using inputs = const device_inputs&;
  const workload low_values{"copy-if", 6, copy_if<keeping_the_rest>, expect_low_values};
  const workload run_sums{"reduce-by-key", 8 + 8.0 / run_length, reduce_by_key<keeping_the_rest>,
                          expect_run_sums};
  return {
      {"scan-u32", 8, [](inputs in) { return on_vectors<word, word>(scan, words(in), ~words(in)); },
       expect_word_scan},
      {"scan-f32", 8, [](inputs in) { return on_vectors<float, float>(scan, in.x, in.y); },
       expect_float_scan},
      {"scan-product", 12,
       [](inputs in) { return on_vectors<float, float, float>(scan_product, in.x, in.y, -in.y); },
       expect_product_scan},
      low_values,
      variant_of(low_values, "copy-if-erase", copy_if<erasing_the_rest>),
      run_sums,
      variant_of(run_sums, "reduce-by-key-erase", reduce_by_key<erasing_the_rest>),
      {"minmax-element", 4, minmax_element, expect_extreme_positions},
      {"stable-partition", 8, [](inputs in) { return on_vectors<float>(stable_partition, in.x); },
       expect_partition},
      {"sort-u32", 8, [](inputs in) { return on_vectors<word>(sort_keys, words(in)); },
       expect_sorted_words},
      {"sort-f32", 8, [](inputs in) { return on_vectors<float>(sort_keys, in.x); },
       expect_sorted_floats},
      {"sort-pairs", 16,
       [](inputs in) { return on_vectors<word, word>(sort_pairs, words(in), positions(in)); },
       expect_sorted_pairs},
      {"sort-comparator", 8, [](inputs in) { return on_vectors<float>(sort_comparator, in.x); },
       expect_sorted_from_middle},
  };
}

}  // namespace bench
