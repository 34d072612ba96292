#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>

#include <fusile/detail/elements.hpp>
#include <fusile/detail/lists.hpp>
#include <fusile/detail/op.hpp>
#include <fusile/scalar.hpp>

namespace fusile::ops {
struct traced_function;
}

// Tracing calls a C++ function once, on symbols, and records what it does with them. The functions
// here add to the calling thread's innermost trace, and throw if it has none.
namespace fusile::detail {

/// A value in a trace.
struct symbol {
  /// The function, loop body or branch that made it. No two in a process have the same number.
  std::uint64_t region = 0;
  std::uint32_t position = 0;
};

using symbols = small_vector<symbol, 4>;

/// A reference to a callable from symbols to symbols, which the library calls back.
class symbol_function {
 public:
  template <class F>
  explicit symbol_function(const F& f)
      : target_(&f), call_([](const void* target, const symbols& arguments) -> symbols {
          return (*static_cast<const F*>(target))(arguments);
        }) {}

  symbols operator()(const symbols& arguments) const { return call_(target_, arguments); }

 private:
  const void* target_;
  symbols (*call_)(const void*, const symbols&);
};

/// A number that is passed at launch, so that another value compiles nothing.
symbol trace_parameter(scalar value);

/// A number that becomes part of the kernel.
symbol trace_literal(scalar value);

symbol trace_cast(symbol value, dtype type);
/// Throws unless the type that was `asked` for is the one that the result is `held` as.
symbol trace_bit_cast(symbol given, dtype asked, dtype held);
symbol trace_operation(op code, std::initializer_list<symbol> operands);

/// The one or two parts of `code` on operands of one or two parts each, all of one float type.
symbols trace_complex(op code, std::initializer_list<symbols> operands);

/// The state after `while (condition(state)) state = body(state)`.
symbols trace_loop(const symbols& initial, symbol_function condition, symbol_function body);

/// The results of `condition ? if_true() : if_false()`.
symbols trace_branch(symbol condition, symbol_function if_true, symbol_function if_false);

/// Runs `body` in a trace of its own. Errors name `call`.
std::shared_ptr<const ops::traced_function> trace_function(const char* call,
                                                           const dtypes& arguments,
                                                           symbol_function body);

/// `f` of each leaf, in order.
template <class List, class F, element T>
List collect_leaves(const F& f, const T& whole) {
  List results;
  detail::map_leaves(
      [&](const auto& leaf) {
        results.push_back(f(leaf));
        return 0;
      },
      whole);
  return results;
}

template <element T>
dtypes leaf_types() {
  return collect_leaves<dtypes>([](scalar leaf) { return leaf.type(); }, host_t<T>{});
}

template <element T>
symbols flatten(const T& whole) {
  return collect_leaves<symbols>(
      []<class Leaf>(const Leaf& leaf) { return expr<host_t<Leaf>>(leaf).symbol(); }, whole);
}

/// The traced form of `T` that has these leaves.
template <element T>
auto unflatten(const symbols& leaves) {
  auto next = leaves.begin();
  return detail::map_leaves([&]<class Leaf>(Leaf /*zero*/) { return expr<Leaf>(*next++); },
                            host_t<T>{});
}

/// `T` with an `expr` for each leaf.
template <element T>
using traced_t = decltype(unflatten<T>({}));

template <class F, class... Arguments>
concept callable_on = requires(F& f, const Arguments&... arguments) { f(arguments...); };

template <class F, class... Arguments>
using result_t = decltype(std::declval<const F&>()(std::declval<const Arguments&>()...));

/// Whether `F` is a function on elements that takes these arguments. If not, one error says why.
template <class F, class... Arguments>
constexpr bool check_function() {
  if constexpr (callable_on<const F, Arguments...>) {
    static_assert(element<result_t<F, Arguments...>>,
                  "a function on elements must return a number, or a pair or tuple of numbers");
    return element<result_t<F, Arguments...>>;
  } else if constexpr (callable_on<F, Arguments...>) {
    static_assert(never<F>,
                  "a function on elements is traced once, so it cannot keep state: remove "
                  "`mutable`, or make its operator() const");
  } else if constexpr (callable_on<F, host_t<Arguments>...>) {
    static_assert(never<F>,
                  "a function on elements is called on fusile::expr values: declare its "
                  "parameters `auto`, not `float` or `int`, and write fusile::sqrt, not std::sqrt; "
                  "or, for an algorithm, build with fusile-c++");
  } else {
    static_assert(never<F>,
                  "a function on elements takes one `auto` parameter for each input, and the body "
                  "of a for_loop takes the index and the state");
  }
  return false;
}

/// A function, with the numbers and arrays that it captured. Its arguments and results are the
/// leaves of the elements that it takes and gives.
template <class Result>
struct traced {
  using result = Result;
  std::shared_ptr<const ops::traced_function> function;
};

/// Traces `f` on one element of each of these host types, for the public function named `call`.
template <element... Elements, class F>
auto trace(const char* call, const F& f) {
  if constexpr (check_function<F, traced_t<Elements>...>()) {
    using arguments = std::tuple<Elements...>;
    const auto body = [&](const symbols& leaves) {
      const auto elements = unflatten<arguments>(leaves);
      return [&]<std::size_t... Indices>(std::index_sequence<Indices...>) {
        return detail::flatten(f(std::get<Indices>(elements)...));
      }(std::index_sequence_for<Elements...>());
    };
    return traced<host_t<result_t<F, traced_t<Elements>...>>>{
        trace_function(call, leaf_types<arguments>(), symbol_function(body))};
  } else {
    return traced<int>{};  // keeps the check's error the only one
  }
}

}  // namespace fusile::detail
