#pragma once

#include <utility>

#include <fusile/algorithms.hpp>
#include <fusile_thrust/conventions.hpp>
#include <fusile_thrust/dispatch.hpp>

namespace thrust {

inline constexpr fusile::compat::policy<fusile::compat::side::host> host;
inline constexpr fusile::compat::policy<fusile::compat::side::host> seq;
inline constexpr fusile::compat::policy<fusile::compat::side::device> device;

namespace cpp {
inline constexpr auto par = host;
}

namespace omp {
using cpp::par;
}

namespace tbb {
using cpp::par;
}

namespace cuda {
inline constexpr auto par = device;
inline constexpr auto par_nosync = device;
}  // namespace cuda

namespace system {
namespace cpp = thrust::cpp;
namespace cuda = thrust::cuda;
namespace omp = thrust::omp;
namespace tbb = thrust::tbb;
}  // namespace system

}  // namespace thrust

namespace fusile::compat {

struct no_conventions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define FUSILE_NO_CONVENTION(name, host_form) using name = void;
  FUSILE_ALGORITHMS_WITH_FUNCTIONS(FUSILE_NO_CONVENTION)
#undef FUSILE_NO_CONVENTION
};

/// The convention of each algorithm that takes a function, under its name.
struct conventions : no_conventions {
  using transform_reduce = in_transform_reduce;
  using inner_product = in_inner_product;
  using reduce_by_key = in_reduce_by_key;
  using exclusive_scan = in_exclusive_scan<false>;
  using exclusive_scan_by_key = in_exclusive_scan<true>;
  using transform_exclusive_scan = in_transform_exclusive_scan;
  using replace_copy_if = in_replace_copy;
  using merge = in_merge<5>;
  using set_union = in_merge<5>;
  using set_intersection = in_merge<5>;
  using set_difference = in_merge<5>;
  using set_symmetric_difference = in_merge<5>;
  using merge_by_key = in_merge<8>;
  using set_union_by_key = in_merge<8>;
  using set_intersection_by_key = in_merge<7>;
  using set_difference_by_key = in_merge<8>;
  using set_symmetric_difference_by_key = in_merge<8>;
};

}  // namespace fusile::compat

namespace thrust {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FUSILE_THRUST_THROUGH(runner, name, host_form)                                             \
  template <class... Arguments>                                                                    \
  auto name(Arguments&&... arguments) {                                                            \
    const fusile::compat::forms algorithm{                                                         \
        #name,                                                                                     \
        [](const auto&... all) -> decltype(fusile::name(all...)) { return fusile::name(all...); }, \
        [](auto... all) { return fusile::detail::host::host_form(std::move(all)...); }};           \
    return fusile::compat::runner(algorithm, std::forward<Arguments>(arguments)...);               \
  }
#define FUSILE_THRUST(name) FUSILE_THRUST_THROUGH(run, name, name)
#define FUSILE_THRUST_WITH_FUNCTIONS(name, host_form) \
  FUSILE_THRUST_THROUGH(run<fusile::compat::conventions::name>, name, host_form)
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_ALGORITHMS_WITH_FUNCTIONS(FUSILE_THRUST_WITH_FUNCTIONS)
FUSILE_THRUST(fill)
FUSILE_THRUST(fill_n)
FUSILE_THRUST(uninitialized_fill)
FUSILE_THRUST(uninitialized_fill_n)
FUSILE_THRUST(generate)
FUSILE_THRUST(generate_n)
FUSILE_THRUST(sequence)
FUSILE_THRUST(replace)
FUSILE_THRUST(swap_ranges)
FUSILE_THRUST(gather)
FUSILE_THRUST(scatter)
FUSILE_THRUST(reverse)
FUSILE_THRUST(reverse_copy)
FUSILE_THRUST(count)
FUSILE_THRUST(remove)
FUSILE_THRUST(remove_copy)
FUSILE_THRUST(find)
FUSILE_THRUST(uninitialized_copy)
FUSILE_THRUST(uninitialized_copy_n)
FUSILE_THRUST_THROUGH(run<fusile::compat::in_replace_copy>, replace_copy, replace_copy)
FUSILE_THRUST_THROUGH(run_copy, copy, copy)
FUSILE_THRUST_THROUGH(run_copy, copy_n, copy_n)

#undef FUSILE_THRUST
#undef FUSILE_THRUST_WITH_FUNCTIONS
#undef FUSILE_THRUST_THROUGH

/// Writes what `reduce` gives to `*out`.
template <fusile::compat::side Side, class In, class Out, class... Rest>
void reduce_into(fusile::compat::policy<Side> where, In first, In last, Out out, Rest... rest) {
  thrust::fill_n(where, out, 1, thrust::reduce(where, first, last, std::move(rest)...));
}

template <class In, class Out, class... Rest>
void reduce_into(In first, In last, Out out, Rest... rest) {
  thrust::fill_n(out, 1, thrust::reduce(first, last, std::move(rest)...));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FUSILE_THRUST_COUNTED(name, on_range)                                                      \
  template <fusile::compat::side Side, class In, class... Rest>                                    \
  auto name(fusile::compat::policy<Side> where, In first, std::ptrdiff_t count, Rest... rest) {    \
    return thrust::on_range(where, first, fusile::detail::host::after(first, count),               \
                            std::move(rest)...);                                                   \
  }                                                                                                \
  template <std::input_or_output_iterator In, class... Rest>                                       \
  auto name(In first, std::ptrdiff_t count, Rest... rest) {                                        \
    return thrust::on_range(first, fusile::detail::host::after(first, count), std::move(rest)...); \
  }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_THRUST_COUNTED(transform_n, transform)
FUSILE_THRUST_COUNTED(transform_if_n, transform_if)

#undef FUSILE_THRUST_COUNTED

}  // namespace thrust
