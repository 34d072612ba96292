#pragma once

#include <functional>
#include <utility>

#include <fusile/detail/host/adapter.hpp>
#include <fusile/detail/host/algorithms.hpp>

// Saying where a function runs.
namespace fusile::detail {

template <class F>
struct host_function {
  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) const {
    return std::invoke(f, std::forward<Arguments>(arguments)...);
  }

  mutable F f;
};

template <class F>
inline constexpr bool is_on_host<host_function<F>> = true;

template <class F>
struct traced_wrapper : F {};

}  // namespace fusile::detail

namespace fusile {

/// Marks any callable to run on the CPU. An algorithm that is given one waits, copies its elements
/// to the host, runs there on one thread, copies back what changed, and counts in `host_fallbacks`.
/// If the callable throws, a vector changes only if another thread's call or a raw pointer has it
/// too.
template <class F>
detail::host_function<F> on_host(F f) {
  return {std::move(f)};
}

/// Marks a function with `auto` parameters as fit for the device. Fusile's algorithms assume that
/// of every function; those in namespace `thrust` must be told.
template <class F>
detail::traced_wrapper<F> traced(F f) {
  static_assert(std::is_class_v<F>, "traced takes a lambda or a functor with `auto` parameters");
  return {std::move(f)};
}

#define FUSILE_ON_HOST(name, host_form)                                                            \
  template <class... Arguments>                                                                    \
    requires(detail::is_on_host<Arguments> || ...)                                                 \
  auto name(Arguments... arguments) {                                                              \
    detail::count_host_fallback();                                                                 \
    const auto algorithm = [](auto... all) { return detail::host::host_form(std::move(all)...); }; \
    detail::host::mirror_set copies{#name};                                                        \
    return detail::host::run(copies, algorithm, std::move(arguments)...);                          \
  }

FUSILE_ALGORITHMS_WITH_FUNCTIONS(FUSILE_ON_HOST)
FUSILE_ON_HOST(tabulate_n, tabulate_n)
#undef FUSILE_ON_HOST

}  // namespace fusile

// In these iterators only the function runs on the host, each time a range is read or written.
namespace fusile::core {

template <detail::device_iterator It, class F>
auto make_transform_iterator(It base, detail::host_function<F> marked) {
  return detail::host::transform_iterator<F, It>(std::move(base), std::move(marked.f));
}

template <detail::device_iterator Out, class F>
auto make_transform_output_iterator(Out base, detail::host_function<F> marked) {
  return detail::host::transform_output_iterator<F, Out>(std::move(base), std::move(marked.f));
}

}  // namespace fusile::core
