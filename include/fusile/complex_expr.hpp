#pragma once

#include <complex>
#include <concepts>
#include <type_traits>

#include <fusile/expr_math.hpp>

// Complex numbers in functions on elements. Each function here also takes a `std::complex`.
namespace fusile::core {

/// Stands for a `std::complex<T>` on the device while a function is traced. Unlike that, it mixes
/// with numbers of any type, and promotes as its parts would.
template <std::floating_point T>
class complex_expr {
 public:
  using value_type = T;

  /// Zero.
  complex_expr() = default;

  template <detail::number Real>
  complex_expr(const Real& real_part) : real_(real_part) {}

  template <detail::number Real, detail::number Imaginary>
  complex_expr(const Real& real_part, const Imaginary& imaginary_part)
      : real_(real_part), imag_(imaginary_part) {}

  template <detail::complex_element From>
  complex_expr(const From& other) : real_(other.real()), imag_(other.imag()) {}

  complex_expr(const complex_expr&) = default;
  complex_expr& operator=(const complex_expr&) & = default;
  ~complex_expr() = default;

  expr<T> real() const { return real_; }
  expr<T> imag() const { return imag_; }

 private:
  expr<T> real_;
  expr<T> imag_;
};

template <detail::number Real, detail::number Imaginary>
auto make_complex(const Real& real_part, const Imaginary& imaginary_part) {
  using part =
      std::conditional_t<std::same_as<detail::common_t<Real, Imaginary>, float>, float, double>;
  using result = std::conditional_t<detail::any_traced<Real, Imaginary>, complex_expr<part>,
                                    std::complex<part>>;
  return result(core::cast<part>(real_part), core::cast<part>(imaginary_part));
}

}  // namespace fusile::core

namespace fusile::detail {

/// Numbers of which at least one is complex, and at least one traced.
template <class... Ts>
concept complex_operands = ((number<Ts> || complex_element<Ts>) && ...) &&
                           (complex_element<Ts> || ...) && any_traced<Ts...>;

/// The type in which the parts of these numbers meet.
template <class... Ts>
using part_t =
    std::conditional_t<((component_type(dtype_of<host_t<Ts>>) == f64) || ...), double, float>;

template <class... Ts>
symbols record_complex(op code, const Ts&... operands) {
  const auto parts_of = [](const auto& operand) {
    return collect_leaves<symbols>(
        [](const auto& part) { return expr<part_t<Ts...>>(part).symbol(); }, operand);
  };
  return trace_complex(code, {parts_of(operands)...});
}

template <class... Ts>
auto operate_on_complex(op code, const Ts&... operands) {
  return unflatten<std::complex<part_t<Ts...>>>(detail::record_complex(code, operands...));
}

}  // namespace fusile::detail

namespace fusile::core {

template <detail::complex_element Z>
auto real(const Z& z) {
  return z.real();
}

template <detail::complex_element Z>
auto imag(const Z& z) {
  return z.imag();
}

template <detail::complex_element Z>
Z conj(const Z& z) {
  return {z.real(), -z.imag()};
}

template <detail::complex_element Z>
auto abs(const Z& z) {
  return core::hypot(z.real(), z.imag());
}

/// The square of `abs`.
template <detail::complex_element Z>
auto norm(const Z& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

template <detail::complex_element Z>
auto arg(const Z& z) {
  return core::atan2(z.imag(), z.real());
}

template <class T>
complex_expr<T> operator+(const complex_expr<T>& z) {
  return z;
}

template <class T>
complex_expr<T> operator-(const complex_expr<T>& z) {
  return {-z.real(), -z.imag()};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and names.
#define FUSILE_COMPLEX_OPERATOR(sign, code)                            \
  template <class A, class B>                                          \
    requires detail::complex_operands<A, B>                            \
  auto operator sign(const A& a, const B& b) {                         \
    return detail::operate_on_complex(detail::op::code, a, b);         \
  }                                                                    \
  template <class T, class B>                                          \
    requires detail::complex_operands<complex_expr<T>, B>              \
  complex_expr<T>& operator sign##=(complex_expr<T>& a, const B & b) { \
    return a = a sign b;                                               \
  }

#define FUSILE_COMPLEX_TEST(sign, code)                                        \
  template <class A, class B>                                                  \
    requires detail::complex_operands<A, B>                                    \
  expr<bool> operator sign(const A & a, const B & b) {                         \
    return expr<bool>(detail::record_complex(detail::op::code, a, b).front()); \
  }

#define FUSILE_COMPLEX_FUNCTION(name, arity)                                 \
  template <class... Ts>                                                     \
    requires(sizeof...(Ts) == (arity) &&                                     \
             ((detail::number<Ts> || detail::complex_element<Ts>) && ...) && \
             detail::any_complex<Ts...>)                                     \
  auto name(const Ts&... operands) {                                         \
    if constexpr (detail::any_traced<Ts...>) {                               \
      return detail::operate_on_complex(detail::op::name, operands...);      \
    } else {                                                                 \
      return std::name(operands...);                                         \
    }                                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_COMPLEX_OPERATOR(+, add)
FUSILE_COMPLEX_OPERATOR(-, subtract)
FUSILE_COMPLEX_OPERATOR(*, multiply)
FUSILE_COMPLEX_OPERATOR(/, divide)
FUSILE_COMPLEX_TEST(==, equal)
FUSILE_COMPLEX_TEST(!=, not_equal)
FUSILE_COMPLEX_FUNCTION(pow, 2)
FUSILE_COMPLEX_FUNCTION(sqrt, 1)
FUSILE_COMPLEX_FUNCTION(exp, 1)
FUSILE_COMPLEX_FUNCTION(log, 1)
FUSILE_COMPLEX_FUNCTION(log10, 1)
FUSILE_COMPLEX_FUNCTION(sin, 1)
FUSILE_COMPLEX_FUNCTION(cos, 1)
FUSILE_COMPLEX_FUNCTION(tan, 1)
FUSILE_COMPLEX_FUNCTION(asin, 1)
FUSILE_COMPLEX_FUNCTION(acos, 1)
FUSILE_COMPLEX_FUNCTION(atan, 1)
FUSILE_COMPLEX_FUNCTION(sinh, 1)
FUSILE_COMPLEX_FUNCTION(cosh, 1)
FUSILE_COMPLEX_FUNCTION(tanh, 1)
FUSILE_COMPLEX_FUNCTION(asinh, 1)
FUSILE_COMPLEX_FUNCTION(acosh, 1)
FUSILE_COMPLEX_FUNCTION(atanh, 1)

#undef FUSILE_COMPLEX_OPERATOR
#undef FUSILE_COMPLEX_TEST
#undef FUSILE_COMPLEX_FUNCTION

}  // namespace fusile::core
