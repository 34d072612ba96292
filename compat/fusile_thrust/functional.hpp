#pragma once

#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <fusile/detail/totals.hpp>
#include <fusile_thrust/placement.hpp>

namespace fusile::compat {

/// `x` as the `T` that a typed functor takes. What was traced stays traced.
template <class T, class X>
auto as_argument(const X& x) {
  if constexpr (std::is_void_v<T>) {
    return x;
  } else if constexpr (detail::any_traced<X>) {
    return detail::convert<T>(x);
  } else {
    return static_cast<T>(x);
  }
}

/// `Operation` on arguments, and with a result, of type `T`.
template <class T, class Operation>
struct typed {
  template <class... Xs>
  auto operator()(const Xs&... xs) const {
    return compat::as_argument<T>(Operation{}(compat::as_argument<T>(xs)...));
  }
};

struct squaring {
  template <class X>
  auto operator()(const X& x) const {
    return compat::as_argument<detail::host_t<X>>(x * x);
  }
};

/// Of two that are equal or unordered, the larger is the first and the smaller the second.
template <bool Larger>
struct choosing {
  template <class A, class B>
  auto operator()(const A& a, const B& b) const {
    if constexpr (detail::element<A> && detail::element<B> && !detail::any_record<A, B>) {
      return Larger ? fusile::where(a < b, b, a) : fusile::where(a < b, a, b);
    } else {
      return static_cast<bool>(a < b) == Larger ? b : a;
    }
  }
};

/// `f`, in a form that takes traced values if it has one.
template <class F>
decltype(auto) callable(F& f) {
  if constexpr (traceable<F>) {
    return detail::traceable(f);
  } else {
    return f;
  }
}

template <class F>
struct negation {
  auto operator()(auto&&... xs) const { return !compat::callable(f)(xs...); }
  mutable F f;
};

template <class F>
inline constexpr unsigned traits_of<negation<F>> = traits_of<F>;

/// `f`, with its result converted to `T`.
template <class T, class F>
struct converting_result {
  converting_result(F function = {}) : f(std::move(function)) {}
  auto operator()(auto&&... xs) const { return compat::as_argument<T>(compat::callable(f)(xs...)); }
  mutable F f;
};

template <class T, class F>
inline constexpr unsigned traits_of<converting_result<T, F>> = traits_of<F>;

/// `f`, on arguments that were converted to `T`.
template <class T, class F>
struct converting_arguments {
  auto operator()(const auto&... xs) const {
    return compat::callable(f)(compat::as_argument<T>(xs)...);
  }
  mutable F f;
};

template <class T, class F>
inline constexpr unsigned traits_of<converting_arguments<T, F>> = traits_of<F>;

}  // namespace fusile::compat

namespace thrust {

namespace placeholders = fusile::placeholders;

using std::bit_and, std::bit_or, std::bit_xor;
using std::divides, std::minus, std::modulus, std::multiplies, std::negate, std::plus;
using std::equal_to, std::greater, std::greater_equal, std::less, std::less_equal,
    std::not_equal_to;
using std::logical_and, std::logical_not, std::logical_or;

template <class T = void>
struct identity : fusile::compat::typed<T, std::identity> {};

template <class T = void>
struct square : fusile::compat::typed<T, fusile::compat::squaring> {};

template <class T = void>
struct minimum : fusile::compat::typed<T, fusile::compat::choosing<false>> {};

template <class T = void>
struct maximum : fusile::compat::typed<T, fusile::compat::choosing<true>> {};

template <class First = void, class Second = void>
struct project1st {
  auto operator()(const auto& a, const auto& /*b*/) const { return identity<First>()(a); }
};

template <class First = void, class Second = void>
struct project2nd {
  auto operator()(const auto& /*a*/, const auto& b) const { return identity<Second>()(b); }
};

template <class F>
fusile::compat::negation<F> not_fn(F f) {
  return {std::move(f)};
}

auto not1(auto f) { return thrust::not_fn(f); }
auto not2(auto f) { return thrust::not_fn(f); }

template <class F>
class zip_function {
 public:
  zip_function(F f = {}) : f_(std::move(f)) {}

  decltype(auto) operator()(auto&& parts) const {
    return std::apply(fusile::compat::callable(f_), parts);
  }

  F& underlying_function() const { return f_; }

 private:
  mutable F f_;
};

template <class F>
zip_function<F> make_zip_function(F f) {
  return f;
}

template <class Argument, class Result>
struct unary_function {
  using argument_type = Argument;
  using result_type = Result;
};

template <class First, class Second, class Result>
struct binary_function {
  using first_argument_type = First;
  using second_argument_type = Second;
  using result_type = Result;
};

}  // namespace thrust

namespace fusile::compat {

template <class F>
inline constexpr unsigned traits_of<thrust::zip_function<F>> = traits_of<F>;

template <class T>
inline constexpr unsigned traits_of<thrust::identity<T>> = traits_of_typed<T>;

template <class T>
inline constexpr unsigned traits_of<thrust::square<T>> = traits_of_typed<T>;

template <class T>
inline constexpr unsigned traits_of<thrust::minimum<T>> = traits_of_typed<T>;

template <class T>
inline constexpr unsigned traits_of<thrust::maximum<T>> = traits_of_typed<T>;

template <class A, class B>
inline constexpr unsigned traits_of<thrust::project1st<A, B>> = traits_of_typed<A>;

template <class A, class B>
inline constexpr unsigned traits_of<thrust::project2nd<A, B>> = traits_of_typed<B>;

}  // namespace fusile::compat

namespace fusile::detail {

template <class T>
struct operand_of<thrust::minimum<T>> : std::type_identity<T> {};

template <class T>
struct operand_of<thrust::maximum<T>> : std::type_identity<T> {};

template <class T, class F>
struct operand_of<compat::converting_arguments<T, F>> : std::type_identity<T> {};

}  // namespace fusile::detail
