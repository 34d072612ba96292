#pragma once

#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include <fusile/detail/trace.hpp>

namespace fusile::detail {

/// Stops the build at a write to a traced value that no variable holds, such as a read of a view.
template <class Value>
void refuse_write_to_value() {
  static_assert(never<Value>,
                "this assigns to a value that was read or computed, and would change nothing: a "
                "view is read-only, so return the value from transform or tabulate, assign to "
                "the parameter of for_each, or use scatter");
}

}  // namespace fusile::detail

// The values that a function on elements is called on. Each function here also takes host numbers,
// and gives them the types and results that a device would.
namespace fusile::core {

/// `x` as a `T`, like `static_cast`, but a float saturates an integer type and NaN becomes zero.
template <arithmetic T, detail::number From>
auto cast(const From& x) {
  if constexpr (detail::any_traced<From>) {
    return expr<T>(x);
  } else if constexpr (is_float(dtype_of<From>) && is_integer(dtype_of<T>)) {
    return scalar(x).as<T>();
  } else {
    return static_cast<T>(x);
  }
}

/// Stands for a `T` on the device while a function is traced.
///
/// It converts and promotes as a `T` does, so `x * 0.5` on an `expr<float>` is an `expr<double>`.
/// Integers wrap, a zero divisor gives 0, and a count outside the width shifts every bit out. Both
/// sides of `&&` and `||` are computed. Using one after its function or loop body returns throws.
template <arithmetic T>
class expr {
 public:
  using value_type = T;

  /// Zero.
  expr() : symbol_(detail::trace_literal(T{})) {}

  /// A host number is passed at launch, so another value compiles nothing.
  template <arithmetic From>
  expr(From number) : symbol_(detail::trace_parameter(core::cast<T>(number))) {}

  template <arithmetic From>
  expr(const expr<From>& other) : symbol_(detail::trace_cast(other.symbol(), dtype_of<T>)) {}

  explicit expr(detail::symbol value) : symbol_(value) {}

  expr(const expr&) = default;
  expr& operator=(const expr&) & = default;
  ~expr() = default;

  template <class Value = expr>
  void operator=(const Value& /*value*/) && {  // NOLINT(misc-unconventional-assign-operator)
    detail::refuse_write_to_value<Value>();
  }

  template <arithmetic To>
  explicit operator To() const {
    static_assert(!std::same_as<To, bool>,
                  "a traced value cannot steer `if`, `?:`, `while` or std::max: write "
                  "fusile::where(condition, a, b), fusile::while_loop or fusile::maximum");
    static_assert(std::same_as<To, bool>,
                  "a traced value is not known on the host: write fusile::cast<T>(x)");
    return {};
  }

  /// The bits of a float as the unsigned integer of its size, or those of an integer as the float.
  /// Throws unless that is `type`; `fusile::bit_cast<T>` gives any other.
  auto bit_cast(dtype type) const {
    using bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    using result = std::conditional_t<std::floating_point<T>, bits,
                                      std::conditional_t<sizeof(T) == 8, double, float>>;
    return expr<result>(detail::trace_bit_cast(symbol_, type, dtype_of<result>));
  }

  /// The library's side of the handle.
  detail::symbol symbol() const { return symbol_; }

 private:
  detail::symbol symbol_;
};

}  // namespace fusile::core

namespace fusile::detail {

/// The type in which C++ does arithmetic on these.
template <number... Ts>
using promoted_t = decltype((0 + ... + host_t<Ts>{}));

/// The type of `condition ? a : b`.
template <number A, number B>
using common_t = std::common_type_t<host_t<A>, host_t<B>>;

template <class... Ts>
concept traced_numbers = (number<Ts> && ...) && any_traced<Ts...>;

template <class... Ts>
concept traced_integers = traced_numbers<Ts...> && (std::integral<host_t<Ts>> && ...);

/// Records `code` on the operands, each converted to `Operand`.
template <arithmetic Operand, arithmetic Result = Operand, number... Ts>
expr<Result> operate(op code, const Ts&... operands) {
  return expr<Result>(trace_operation(code, {expr<Operand>(operands).symbol()...}));
}

template <class A, class B>
auto calculate(op code, const A& a, const B& b) {
  return operate<promoted_t<A, B>>(code, a, b);
}

template <class A, class B>
expr<bool> compare(op code, const A& a, const B& b) {
  return operate<promoted_t<A, B>, bool>(code, a, b);
}

template <class A, class B>
expr<bool> connect(op code, const A& a, const B& b) {
  return operate<bool>(code, a, b);
}

template <class A, class B>
auto shift(op code, const A& x, const B& count) {
  if constexpr (sizeof(host_t<B>) > sizeof(promoted_t<A>)) {
    // Narrowing alone could bring a huge count back within the width.
    return operate<promoted_t<A>>(code, x, operate<std::uint64_t>(op::minimum, count, 64));
  } else {
    return operate<promoted_t<A>>(code, x, count);
  }
}

}  // namespace fusile::detail

namespace fusile::core {

template <class T>
auto operator+(const expr<T>& x) {
  return expr<detail::promoted_t<T>>(x);
}

template <class T>
auto operator-(const expr<T>& x) {
  return detail::operate<detail::promoted_t<T>>(detail::op::negate, x);
}

template <std::integral T>
auto operator~(const expr<T>& x) {
  return detail::operate<detail::promoted_t<T>>(detail::op::bit_not, x);
}

template <class T>
expr<bool> operator!(const expr<T>& x) {
  return detail::operate<bool>(detail::op::bit_not, x);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and names.
#define FUSILE_OPERATOR(sign, operands, record, code, ...) \
  template <class A, class B>                              \
    requires detail::operands<A, B>                        \
  auto operator sign(const A& a, const B& b) {             \
    return detail::record(detail::op::code, __VA_ARGS__);  \
  }

#define FUSILE_ASSIGNING_OPERATOR(sign, operands, record, code)                                    \
  FUSILE_OPERATOR(sign, operands, record, code, a, b)                                              \
  template <class A, class B>                                                                      \
    requires detail::operands<A, B>                                                                \
  A& operator sign##=(A & a, const B & b) {                                                        \
    static_assert(detail::any_traced<A>,                                                           \
                  "a host variable cannot hold a traced value: start it, or the loop's state, as " \
                  "decltype(x)(0) or fusile::expr<float>(0)");                                     \
    static_assert(!std::is_const_v<A>,                                                             \
                  "this assigns to a constant, such as an argument of transform: return the "      \
                  "new value, or use for_each, which stores what is assigned to its parameter");   \
    if constexpr (detail::any_traced<A> && !std::is_const_v<A>) a = a sign b;                      \
    return a;                                                                                      \
  }                                                                                                \
  template <class T, class B>                                                                      \
  void operator sign##=(expr<T>&& /*a*/, const B& /*b*/) {                                         \
    detail::refuse_write_to_value<T>();                                                            \
  }

#define FUSILE_STEPPING_OPERATOR(sign, step)                 \
  template <class T>                                         \
  expr<T>& operator sign(expr<T>& x) {                       \
    return x += expr<int>(detail::trace_literal(int{step})); \
  }                                                          \
  template <class T>                                         \
  expr<T> operator sign(expr<T>& x, int) {                   \
    const expr<T> before = x;                                \
    sign x;                                                  \
    return before;                                           \
  }                                                          \
  template <class T>                                         \
  void operator sign(expr<T>&& /*x*/) {                      \
    detail::refuse_write_to_value<T>();                      \
  }                                                          \
  template <class T>                                         \
  void operator sign(expr<T>&& /*x*/, int) {                 \
    detail::refuse_write_to_value<T>();                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_ASSIGNING_OPERATOR(+, traced_numbers, calculate, add)
FUSILE_ASSIGNING_OPERATOR(-, traced_numbers, calculate, subtract)
FUSILE_ASSIGNING_OPERATOR(*, traced_numbers, calculate, multiply)
FUSILE_ASSIGNING_OPERATOR(/, traced_numbers, calculate, divide)
FUSILE_ASSIGNING_OPERATOR(%, traced_integers, calculate, fmod)
FUSILE_ASSIGNING_OPERATOR(&, traced_integers, calculate, bit_and)
FUSILE_ASSIGNING_OPERATOR(|, traced_integers, calculate, bit_or)
FUSILE_ASSIGNING_OPERATOR(^, traced_integers, calculate, bit_xor)
FUSILE_ASSIGNING_OPERATOR(<<, traced_integers, shift, shift_left)
FUSILE_ASSIGNING_OPERATOR(>>, traced_integers, shift, shift_right)
FUSILE_OPERATOR(==, traced_numbers, compare, equal, a, b)
FUSILE_OPERATOR(!=, traced_numbers, compare, not_equal, a, b)
FUSILE_OPERATOR(<, traced_numbers, compare, less, a, b)
FUSILE_OPERATOR(<=, traced_numbers, compare, less_equal, a, b)
FUSILE_OPERATOR(>, traced_numbers, compare, less, b, a)
FUSILE_OPERATOR(>=, traced_numbers, compare, less_equal, b, a)
FUSILE_OPERATOR(&&, traced_numbers, connect, bit_and, a, b)
FUSILE_OPERATOR(||, traced_numbers, connect, bit_or, a, b)
FUSILE_STEPPING_OPERATOR(++, 1)
FUSILE_STEPPING_OPERATOR(--, -1)

#undef FUSILE_OPERATOR
#undef FUSILE_ASSIGNING_OPERATOR
#undef FUSILE_STEPPING_OPERATOR

/// `condition ? if_true : if_false`, for numbers or, part by part, for pairs and tuples. Both sides
/// are computed.
template <detail::number Condition, detail::element True, detail::element False>
auto where(const Condition& condition, const True& if_true, const False& if_false) {
  const auto truth = core::cast<bool>(condition);
  const auto choose = [&]<class A, class B>(const A& a, const B& b) {
    using result = detail::common_t<A, B>;
    if constexpr (detail::any_traced<Condition, A, B>) {
      return expr<result>(detail::trace_operation(
          detail::op::select,
          {expr<bool>(truth).symbol(), expr<result>(a).symbol(), expr<result>(b).symbol()}));
    } else {
      return truth ? static_cast<result>(a) : static_cast<result>(b);
    }
  };
  return detail::map_leaves(choose, if_true, if_false);
}

}  // namespace fusile::core

namespace fusile {

// Tuples of traced values are the standard library's, so structured bindings work too.
using std::get;
using std::make_tuple;

}  // namespace fusile
