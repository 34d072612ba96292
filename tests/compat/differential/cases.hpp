#pragma once

// Calls with mixed types, written once for three implementations of Thrust's interface. The file
// that includes this one has declared a namespace `thrust`.

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "outcomes.hpp"

namespace differential {
// Each implementation instantiates these templates with the same arguments.
namespace {  // NOLINT(google-build-namespaces, cert-dcl59-cpp)

template <class T>
std::string type_name() {
  const char* kind = std::is_floating_point_v<T> ? "f" : std::is_signed_v<T> ? "i" : "u";
  return kind + std::to_string(8 * sizeof(T));
}

/// Calls whose input is of type `In`, whose initial value, sought value or second input is an
/// `Other`, whose operator is typed with `Operand`, and whose output is of type `Out`.
template <template <class...> class Vector, class In, class Other, class Operand, class Out>
class calls {
 public:
  explicit calls(outcomes& log) : log_(log) {}

  void folds() {
    note("reduce", thrust::reduce(a_.begin(), a_.end(), start_));
    note("reduce, typed sum", thrust::reduce(a_.begin(), a_.end(), start_, add_));
    note("reduce, sum", thrust::reduce(a_.begin(), a_.end(), start_, thrust::plus<>()));
    note("reduce, typed minimum", thrust::reduce(a_.begin(), a_.end(), Other(99), smaller_));
    note("reduce, maximum", thrust::reduce(a_.begin(), a_.end(), start_, thrust::maximum<>()));
    note("transform_reduce",
         thrust::transform_reduce(a_.begin(), a_.end(), keep_, Other(99), smaller_));
    note("inner_product", thrust::inner_product(a_.begin(), a_.begin() + 2, b_.begin(), start_));
    note("inner_product, own operators", thrust::inner_product(a_.begin(), a_.end(), b_.begin(),
                                                               start_, add_, thrust::maximum<>()));
    note("reduce_by_key", thrust::reduce_by_key(runs_.begin(), runs_.end(), a_.begin(),
                                                keys_out_.begin(), out_.begin()));
    note("reduce_by_key, typed minimum",
         thrust::reduce_by_key(runs_.begin(), runs_.end(), a_.begin(), keys_out_.begin(),
                               out_.begin(), same_, smaller_));
  }

  void scans() {
    const auto first = a_.begin();
    const auto last = a_.end();
    const auto out = out_.begin();
    note("inclusive_scan", thrust::inclusive_scan(first, last, out, add_));
    note("inclusive_scan from a value, typed",
         thrust::inclusive_scan(first, last, out, start_, add_));
    note("inclusive_scan from a value",
         thrust::inclusive_scan(first, last, out, start_, thrust::plus<>()));
    note("exclusive_scan", thrust::exclusive_scan(first, last, out, start_));
    note("exclusive_scan, typed minimum",
         thrust::exclusive_scan(first, last, out, Other(99), smaller_));
    note("transform_inclusive_scan",
         thrust::transform_inclusive_scan(first, last, out, keep_, start_, thrust::maximum<>()));
    note("transform_exclusive_scan",
         thrust::transform_exclusive_scan(first, last, out, keep_, start_, add_));
    note("inclusive_scan_by_key",
         thrust::inclusive_scan_by_key(runs_.begin(), runs_.end(), first, out));
    note("exclusive_scan_by_key", thrust::exclusive_scan_by_key(runs_.begin(), runs_.end(), first,
                                                                out, Other(99), same_, smaller_));
  }

  void maps() {
    const auto first = a_.begin();
    const auto last = a_.end();
    const auto out = out_.begin();
    note("copy", thrust::copy(first, last, out));
    note("transform, typed", thrust::transform(first, last, b_.begin(), out, add_));
    note("transform", thrust::transform(first, last, b_.begin(), out, thrust::minimum<>()));
    // A float that is negative has no value as an unsigned integer.
    const auto neighbours = has_floats ? sorted_a_.begin() : first;
    note("adjacent_difference", thrust::adjacent_difference(neighbours, neighbours + 9, out));
    note("fill_n", thrust::fill_n(out, 3, value_));
    thrust::sequence(out, out + 9, value_, start_);
    note("sequence", out);
    note("replace_copy", thrust::replace_copy(first, last, out, Other(3), value_));
    note("remove_copy", thrust::remove_copy(first, last, out, value_));
    thrust::copy(first, last, out);
    thrust::replace(out, out + 9, value_, Other(3));
    note("replace", out);
    note("count", thrust::count(first, last, value_));
    note("find", thrust::find(first, last, value_) - first);
    note("mismatch", thrust::mismatch(first, last, b_.begin()).first - first);
  }

  void sorted_ranges() {
    const auto first = sorted_a_.begin();
    const auto last = sorted_a_.end();
    const auto other = sorted_b_.begin();
    const auto end = sorted_b_.end();
    const auto out = out_.begin();
    note("lower_bound", thrust::lower_bound(first, last, start_) - first);
    note("upper_bound of many", thrust::upper_bound(first, last, other, end, out));
    note("binary_search of many", thrust::binary_search(first, last, other, end, out, less_));
    note("merge", thrust::merge(first, last, other, end, out));
    note("set_union", thrust::set_union(first, last, other, end, out, thrust::less<>()));
    note("set_intersection", thrust::set_intersection(first, last, other, end, out));
    note("set_symmetric_difference",
         thrust::set_symmetric_difference(first, last, other, end, out, less_));
    note("merge_by_key", thrust::merge_by_key(first, last, other, end, a_.begin(), b_.begin(),
                                              keys_out_.begin(), out));
    note("set_union_by_key", thrust::set_union_by_key(first, last, other, end, a_.begin(),
                                                      b_.begin(), keys_out_.begin(), out, less_));
  }

 private:
  template <template <class> class Trait>
  static constexpr bool any =
      std::disjunction_v<Trait<In>, Trait<Other>, Trait<Operand>, Trait<Out>>;
  static constexpr bool has_floats = any<std::is_floating_point>;
  static constexpr bool has_unsigned = any<std::is_unsigned>;

  /// A `T` near `x`, for which every conversion among the four types is defined. Floats are
  /// quarters, so that their sums are exact. Without floats, the odd ones of 64 bits fit no
  /// narrower type.
  template <class T>
  static T number(double x) {
    if (has_floats) return static_cast<T>(has_unsigned && x < 0 ? -x : x);
    const auto whole = static_cast<std::int64_t>(x);
    return static_cast<T>(whole % 2 == 0 ? whole : whole + (std::int64_t{1} << 32));
  }

  template <class T>
  static Vector<T> numbers(const std::vector<double>& near) {
    std::vector<T> values(near.size());
    std::transform(near.begin(), near.end(), values.begin(), number<T>);
    return Vector<T>(values.begin(), values.end());
  }

  /// They ascend in each of the four types.
  template <class T>
  static Vector<T> ascending(std::vector<double> values) {
    for (double& x : values) x += has_unsigned ? 2 : 0;
    return Vector<T>(values.begin(), values.end());
  }

  void note(const char* call, const typename Vector<Out>::iterator& end) {
    note(call, end - out_.begin());
  }

  template <class Ends>
    requires requires(Ends ends) { ends.second; }
  void note(const char* call, const Ends& ends) {
    note(call, ends.second);
  }

  /// Logs a result and both outputs, and clears those.
  template <class T>
    requires std::is_arithmetic_v<T>
  void note(const char* call, T result) {
    outcome& entry = log_.emplace_back();
    entry.call = std::string(call) + " of " + type_name<In>() + " with " + type_name<Other>() +
                 ", in " + type_name<Operand>() + ", to " + type_name<Out>();
    entry.numbers = {sizeof(T), static_cast<long double>(result)};
    for (const Vector<Out>* written : {&out_, &keys_out_}) {
      for (const Out x : *written) entry.numbers.push_back(x);
    }
    out_ = keys_out_ = Vector<Out>(18);
  }

  outcomes& log_;
  const Vector<In> a_ = numbers<In>({1.5, 3, -2.75, 7, -1.5, 2.25, 12.5, -1, 4});
  const Vector<Other> b_ = numbers<Other>({1.5, 3, -2, 5.5, 9, -3.25, 2, 0.75, 6});
  const Vector<In> runs_ = ascending<In>({0, 0, 0, 1, 3, 3, 4, 4, 4});
  const Vector<In> sorted_a_ = ascending<In>({-2, -1.5, -1, 0.5, 1, 1.25, 1.5, 2.5, 7});
  const Vector<Other> sorted_b_ = ascending<Other>({-1.75, -1, 0, 1, 1.5, 1.5, 2.75, 4, 8});
  const Other start_ = static_cast<Other>(2.5);
  const Other value_ = number<Other>(-1.5);
  const thrust::plus<Operand> add_{};
  const thrust::minimum<Operand> smaller_{};
  const thrust::less<Operand> less_{};
  const thrust::equal_to<In> same_{};
  const decltype(+thrust::placeholders::_1) keep_ = +thrust::placeholders::_1;
  Vector<Out> out_ = Vector<Out>(18);
  Vector<Out> keys_out_ = Vector<Out>(18);
};

template <template <class...> class Vector, class In, class Other, class Operand, class Out>
void run(outcomes& log) {
  calls<Vector, In, Other, Operand, Out> cases(log);
  cases.folds();
  cases.scans();
  cases.maps();
  cases.sorted_ranges();
}

/// Between them, the rows take the input from an integer to a float and back, from wide to narrow
/// and back, and across signs, towards each other role. The full product is too slow to compile.
template <template <class...> class Vector>
outcomes run_all() {
  outcomes log;
  run<Vector, float, std::int32_t, float, double>(log);
  run<Vector, std::int64_t, std::int32_t, std::int64_t, std::uint32_t>(log);
  run<Vector, std::int32_t, std::uint32_t, std::int16_t, std::int64_t>(log);
  run<Vector, std::uint8_t, std::int64_t, std::int32_t, std::int16_t>(log);
  run<Vector, std::int16_t, double, std::uint32_t, float>(log);
  run<Vector, double, float, std::int64_t, std::int32_t>(log);
  return log;
}

}  // namespace
}  // namespace differential
