#pragma once

#include <functional>
#include <memory>
#include <type_traits>

#include <fusile/detail/lifting.hpp>
#include <fusile/functional.hpp>

// Tracing or lifting the functions that users give to algorithms.
namespace fusile::detail {

/// Whether `F` came from `on_host`, which has overloads of its own.
template <class F>
inline constexpr bool is_on_host = false;

template <class F>
concept device_function = !is_on_host<F>;

template <class F, template <class> class... Templates>
concept untyped_one_of = (std::same_as<F, Templates<void>> || ...);

// These take types, since nvcc 13.0 crashes on a concept of a template.
template <class Untyped>
concept standard_arithmetic =
    untyped_one_of<Untyped, std::plus, std::minus, std::multiplies, std::divides, std::modulus,
                   std::negate, std::bit_and, std::bit_or, std::bit_xor, std::bit_not>;

template <class Untyped>
concept standard_test = untyped_one_of<Untyped, std::equal_to, std::not_equal_to, std::less,
                                       std::less_equal, std::greater, std::greater_equal,
                                       std::logical_and, std::logical_or, std::logical_not>;

/// What a standard functor typed with `T` does, in a form that takes traced values.
template <class Untyped, class T, class Result>
struct typed_functor {
  template <class... Arguments>
  auto operator()(const Arguments&... arguments) const
      -> decltype(detail::convert<Result>(Untyped{}(detail::convert<T>(arguments)...))) {
    return detail::convert<Result>(Untyped{}(detail::convert<T>(arguments)...));
  }
};

template <class F>
struct functor_traits {
  static const F& traceable(const F& f) { return f; }
};

template <template <class> class Functor, element T>
  requires(std::is_empty_v<Functor<T>> &&
           (standard_arithmetic<Functor<void>> || standard_test<Functor<void>>))
struct functor_traits<Functor<T>> {
  static auto traceable(const Functor<T>& /*f*/) {
    return typed_functor<Functor<void>, T,
                         std::conditional_t<standard_test<Functor<void>>, bool, T>>{};
  }
};

/// `f`, or for a functor such as `std::plus<float>` one that does the same to traced values.
template <class F>
decltype(auto) traceable(const F& f) {
  return functor_traits<F>::traceable(f);
}

template <class F>
using traceable_t = std::remove_cvref_t<decltype(detail::traceable(std::declval<const F&>()))>;

/// Whether a call of `F` on these host types is lifted. Whatever can be traced is, unless it is
/// marked.
template <class F, class... Elements>
concept lifted_on = lifts && (is_marked_lifted<F> || any_record<Elements...> ||
                              !callable_on<const traceable_t<F>, traced_t<Elements>...>);

template <class F, class... Elements>
auto result_of_call() {
  if constexpr (lifted_on<F, Elements...>) {
    return std::type_identity<decltype(detail::value_in(
        detail::call_natively(std::declval<functor_t<F>&>(), std::declval<Elements&>()...)))>();
  } else {
    return std::type_identity<typename decltype(trace<Elements...>(
        "", std::declval<const traceable_t<F>&>()))::result>();
  }
}

/// The host type of what `f` gives for these host types.
template <class F, class... Elements>
using traced_result_t = typename decltype(result_of_call<F, Elements...>())::type;

/// Traces or lifts `f` on one element of each of these host types or `argument_t`s, and converts
/// what it gives to `Result`.
template <element Result, element... Elements, class F>
function_ptr trace_as(const char* call, const device& where, const F& f) {
  if constexpr (lifted_on<F, host_t<Elements>...> || any_record<Result>) {
    return lift_as<Result, Elements...>(call, where, f).function;
  } else if constexpr (check_function<traceable_t<F>, traced_t<host_t<Elements>>...>()) {
    const auto converting = [&](const traced_t<host_t<Elements>>&... elements) {
      return detail::convert<Result>(detail::traceable(f)(elements...));
    };
    return trace<host_t<Elements>...>(call, converting).function;
  } else {
    return nullptr;
  }
}

}  // namespace fusile::detail
