#pragma once

#include <utility>

#include <fusile_thrust/algorithms.hpp>
#include <fusile_thrust/shuffle.hpp>

// Calls without `thrust::`. Tuples, functors and host iterators are the standard library's, so
// argument-dependent lookup brings in `std::transform` and the like, which are more specialised
// than the variadic `thrust::transform` and would walk a device vector on the host. So each has a
// twin here, with the very same parameters and a constraint, which makes it the better match. The
// twins are found through `using namespace thrust`, and through any device iterator.
namespace fusile::unqualified {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
// clang-format off
#define FUSILE_TWIN(name, parameters, ...) \
  requires true auto name parameters { return thrust::name(__VA_ARGS__); }

// A range, and then parameters of these types.
#define FUSILE_RANGE_0(name) \
  template <class It> FUSILE_TWIN(name, (It first, It last), first, last)
#define FUSILE_RANGE_1(name, A) \
  template <class It> FUSILE_TWIN(name, (It first, It last, A a), first, last, std::move(a))
#define FUSILE_RANGE_2(name, A, B) \
  template <class It> FUSILE_TWIN(name, (It first, It last, A a, B b), \
                                  first, last, std::move(a), std::move(b))
#define FUSILE_RANGE_3(name, A, B, C) \
  template <class It> FUSILE_TWIN(name, (It first, It last, A a, B b, C c), \
                                  first, last, std::move(a), std::move(b), std::move(c))
#define FUSILE_RANGE_4(name, A, B, C, D) \
  template <class It> FUSILE_TWIN(name, (It first, It last, A a, B b, C c, D d), \
                                  first, last, a, std::move(b), std::move(c), std::move(d))

#define FUSILE_COUNTED(name, A) \
  template <class It> FUSILE_TWIN(name, (It first, auto count, A a), first, count, std::move(a))

#define FUSILE_TWO_RANGES(name) \
  template <class A, class B> \
  FUSILE_TWIN(name, (A first, A last, B other, B end, auto out), first, last, other, end, out) \
  template <class A, class B> \
  FUSILE_TWIN(name, (A first, A last, B other, B end, auto out, auto less), \
              first, last, other, end, out, std::move(less))
// NOLINTEND(bugprone-macro-parentheses)

template <class It, class T>
FUSILE_TWIN(replace, (It first, It last, const T& old, const T& value), first, last, old, value)

template <class It, class Out, class T>
FUSILE_TWIN(replace_copy, (It first, It last, Out out, const T& old, const T& value),
            first, last, out, old, value)

FUSILE_RANGE_1(for_each, auto)
FUSILE_RANGE_2(transform, auto, auto)
FUSILE_RANGE_3(transform, auto, auto, auto)
FUSILE_RANGE_1(adjacent_difference, auto)
FUSILE_RANGE_2(adjacent_difference, auto, auto)
FUSILE_RANGE_1(fill, const auto&)
FUSILE_RANGE_1(uninitialized_fill, const auto&)
FUSILE_RANGE_1(generate, auto)
FUSILE_RANGE_2(replace_if, auto, const auto&)
FUSILE_RANGE_3(replace_copy_if, auto, auto, const auto&)
FUSILE_RANGE_1(copy, auto)
FUSILE_RANGE_1(uninitialized_copy, auto)
FUSILE_RANGE_1(swap_ranges, auto)
FUSILE_RANGE_0(reverse)
FUSILE_RANGE_1(reverse_copy, auto)
FUSILE_RANGE_0(reduce)
FUSILE_RANGE_1(reduce, auto)
FUSILE_RANGE_2(reduce, auto, auto)
FUSILE_RANGE_3(transform_reduce, auto, auto, auto)
FUSILE_RANGE_2(inner_product, auto, auto)
FUSILE_RANGE_4(inner_product, auto, auto, auto, auto)
FUSILE_RANGE_1(count, const auto&)
FUSILE_RANGE_1(count_if, auto)
FUSILE_RANGE_0(min_element)
FUSILE_RANGE_1(min_element, auto)
FUSILE_RANGE_0(max_element)
FUSILE_RANGE_1(max_element, auto)
FUSILE_RANGE_0(minmax_element)
FUSILE_RANGE_1(minmax_element, auto)
FUSILE_RANGE_1(all_of, auto)
FUSILE_RANGE_1(any_of, auto)
FUSILE_RANGE_1(none_of, auto)
FUSILE_RANGE_1(equal, auto)
FUSILE_RANGE_2(equal, auto, auto)
FUSILE_RANGE_1(inclusive_scan, auto)
FUSILE_RANGE_2(inclusive_scan, auto, auto)
FUSILE_RANGE_3(inclusive_scan, auto, auto, auto)
FUSILE_RANGE_2(exclusive_scan, auto, auto)
FUSILE_RANGE_3(exclusive_scan, auto, auto, auto)
FUSILE_RANGE_3(transform_inclusive_scan, auto, auto, auto)
FUSILE_RANGE_4(transform_inclusive_scan, auto, auto, auto, auto)
FUSILE_RANGE_4(transform_exclusive_scan, auto, auto, auto, auto)
FUSILE_RANGE_2(copy_if, auto, auto)
FUSILE_RANGE_1(remove, const auto&)
FUSILE_RANGE_1(remove_if, auto)
FUSILE_RANGE_2(remove_copy, auto, const auto&)
FUSILE_RANGE_2(remove_copy_if, auto, auto)
FUSILE_RANGE_0(unique)
FUSILE_RANGE_1(unique, auto)
FUSILE_RANGE_1(unique_copy, auto)
FUSILE_RANGE_2(unique_copy, auto, auto)
FUSILE_RANGE_1(partition, auto)
FUSILE_RANGE_1(stable_partition, auto)
FUSILE_RANGE_3(partition_copy, auto, auto, auto)
FUSILE_RANGE_1(partition_point, auto)
FUSILE_RANGE_1(is_partitioned, auto)
FUSILE_RANGE_1(find, const auto&)
FUSILE_RANGE_1(find_if, auto)
FUSILE_RANGE_1(find_if_not, auto)
FUSILE_RANGE_1(mismatch, auto)
FUSILE_RANGE_2(mismatch, auto, auto)
FUSILE_RANGE_1(lower_bound, const auto&)
FUSILE_RANGE_2(lower_bound, const auto&, auto)
FUSILE_RANGE_1(upper_bound, const auto&)
FUSILE_RANGE_2(upper_bound, const auto&, auto)
FUSILE_RANGE_1(equal_range, const auto&)
FUSILE_RANGE_2(equal_range, const auto&, auto)
FUSILE_RANGE_1(binary_search, const auto&)
FUSILE_RANGE_2(binary_search, const auto&, auto)
FUSILE_RANGE_0(sort)
FUSILE_RANGE_1(sort, auto)
FUSILE_RANGE_0(stable_sort)
FUSILE_RANGE_1(stable_sort, auto)
FUSILE_RANGE_0(is_sorted)
FUSILE_RANGE_1(is_sorted, auto)
FUSILE_RANGE_0(is_sorted_until)
FUSILE_RANGE_1(is_sorted_until, auto)

FUSILE_COUNTED(for_each_n, auto)
FUSILE_COUNTED(fill_n, const auto&)
FUSILE_COUNTED(uninitialized_fill_n, const auto&)
FUSILE_COUNTED(generate_n, auto)
FUSILE_COUNTED(copy_n, auto)
FUSILE_COUNTED(uninitialized_copy_n, auto)

FUSILE_TWO_RANGES(merge)
FUSILE_TWO_RANGES(set_union)
FUSILE_TWO_RANGES(set_intersection)
FUSILE_TWO_RANGES(set_difference)
FUSILE_TWO_RANGES(set_symmetric_difference)

#undef FUSILE_TWIN
#undef FUSILE_RANGE_0
#undef FUSILE_RANGE_1
#undef FUSILE_RANGE_2
#undef FUSILE_RANGE_3
#undef FUSILE_RANGE_4
#undef FUSILE_COUNTED
#undef FUSILE_TWO_RANGES

// As in Thrust, a device iterator also finds the forms that the standard library lacks.
#define FUSILE_FIND(name, host_form) using thrust::name;
FUSILE_ALGORITHMS_WITH_FUNCTIONS(FUSILE_FIND)
#undef FUSILE_FIND

using thrust::gather, thrust::scatter, thrust::sequence, thrust::shuffle, thrust::shuffle_copy;

}  // namespace fusile::unqualified

namespace thrust {
using namespace fusile::unqualified;
}
// clang-format on
