#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <typeinfo>
#include <utility>

#include <fusile/detail/columns.hpp>

// Lifting reads a functor's own compiled code from the bitcode that clang embeds in the program;
// see docs/ordinary-functors.md.

#ifdef FUSILE_LIFTS
#ifndef __cpp_rtti
#error "Fusile finds a functor's code by its typeid: remove -fno-rtti"
#endif
// The names of lambdas repeat between translation units. This note pairs the unit's bitcode with an
// address that only this unit has.
asm(R"(.pushsection .rodata.fusile,"a",%progbits
fusile_unit: .byte 0
.popsection
.pushsection .note.fusile,"",%note
.balign 4
.long 4, 16, 1
.asciz "fus"
.quad .Lllvm.embedded.module, fusile_unit
.popsection)");
#endif

extern "C" __attribute__((visibility("hidden"))) const char fusile_unit[];

namespace fusile::lift {
struct functor;
}

namespace fusile::detail {

class vector_storage;

using function_ptr = std::shared_ptr<const ops::traced_function>;

/// False on the host, and true in lifted code.
bool is_lifted() noexcept;

/// Only in lifted code: the array of one leaf of a vector's elements or, for `all_leaves`, of the
/// numbers or records themselves.
void* lifted_address(const vector_storage* elements, int leaf) noexcept;
inline constexpr int all_leaves = -1;

/// Only in lifted code: `address`, marked as that of an argument of `size` bytes.
void* lifted_argument(void* address, std::size_t size) noexcept;

/// How many functions have written through pointers or printed, on this thread.
std::uint64_t effects_so_far();

/// Counts a call of Thrust's that runs on the host, and tells the user once for each `reason`. That
/// is empty if lifting was not tried.
void report_fallback(const char* call, const std::string& reason, bool could_lift);

/// What the library needs to find the code of one use of a functor.
struct functor_source {
  const void* unit;
  const std::type_info* thunk;
  /// Keeps the thunk in the bitcode.
  void (*code)();
  /// The functor's type, as the compiler spells it.
  const char* (*describe)();
  /// The library's, once it has read the code.
  mutable const lift::functor* read = nullptr;
};

/// One call's use of a functor.
struct lift_request {
  const char* call;
  const functor_source& source;
  const void* functor;
  std::size_t functor_size;
  device where;
  dtypes arguments;
  dtypes results;
  /// Whether the results are the arguments that the functor has assigned to, as for `for_each`.
  bool is_visit = false;
};

struct lifted_function {
  function_ptr function;
  /// For a visit, a bit for each leaf that is left alone. The result for such a leaf is 0.
  std::uint64_t unchanged_leaves = 0;
};

/// Throws `not_liftable`.
lifted_function lift_call(const lift_request& request);

/// A functor that is to be lifted, even if it could be traced.
template <class F>
struct lifted {
  template <class... Arguments>
  auto operator()(Arguments&&... arguments) const
      -> decltype(std::invoke(std::declval<F&>(), std::forward<Arguments>(arguments)...)) {
    return std::invoke(f, std::forward<Arguments>(arguments)...);
  }

  mutable F f;
};

template <class F>
inline constexpr bool is_marked_lifted = false;

template <class F>
inline constexpr bool is_marked_lifted<lifted<F>> = true;

/// Lifted code never writes to the functor, so one that is not const can be called too.
template <class F>
F& functor_in(const F& f) {
  return const_cast<F&>(f);
}

template <class F>
F& functor_in(const lifted<F>& marked) {
  return marked.f;
}

template <class F>
using functor_t = std::remove_reference_t<decltype(detail::functor_in(std::declval<const F&>()))>;

/// `whole` as an iterator with this reference type would give it: a zip as a tuple of references.
template <class Reference, class T>
decltype(auto) as_lvalues(T& whole) {
  // NOLINTNEXTLINE(modernize-type-traits): `tuple_size_v` of another type is a hard error.
  if constexpr (requires { std::tuple_size<Reference>::value; } && part_count<T>() >= 0) {
    return [&]<std::size_t... Indices>(std::index_sequence<Indices...>) {
      return std::tuple<decltype(as_lvalues<std::tuple_element_t<Indices, Reference>>(
          std::get<Indices>(whole)))...>(
          as_lvalues<std::tuple_element_t<Indices, Reference>>(std::get<Indices>(whole))...);
    }(std::make_index_sequence<std::tuple_size_v<Reference>>());
  } else {
    return whole;
  }
}

/// Calls `f` on elements, in the first form that it takes.
template <class F, class... Elements>
decltype(auto) call_natively(F& f, Elements&... elements) {
  if constexpr (std::is_invocable_v<F&, Elements&...>) {
    return std::invoke(f, elements...);
  } else if constexpr (std::is_invocable_v<F&, Elements...>) {
    return std::invoke(f, std::move(elements)...);
  } else {
    return std::invoke(f, detail::as_lvalues<Elements>(elements)...);
  }
}

/// The element that a result is, or that a proxy such as `v[0]` stands for.
template <class T>
auto value_in(const T& result) {
  if constexpr (element<T>) {
    return static_cast<host_t<T>>(result);
  } else if constexpr (requires { typename T::value_type; }) {
    return static_cast<typename T::value_type>(result);
  } else {
    return std::apply([](const auto&... parts) { return std::tuple(detail::value_in(parts)...); },
                      result);
  }
}

/// Each leaf passes through a word of 64 bits.
template <element T>
void copy_in(const std::uint64_t*& words, T& whole) {
  if constexpr (part_count<T>() >= 0) {
    std::apply([&](auto&... parts) { (detail::copy_in(words, parts), ...); }, whole);
  } else {
    [&]<std::size_t... Leaves>(std::index_sequence<Leaves...>) {
      constexpr std::size_t size = sizeof(T) / sizeof...(Leaves);
      (std::memcpy(reinterpret_cast<std::byte*>(&whole) + Leaves * size, words++, size), ...);
    }(std::make_index_sequence<leaf_count<T>()>());
  }
}

template <element T>
void copy_out(const T& whole, std::uint64_t*& words) {
  if constexpr (part_count<T>() >= 0) {
    std::apply([&](const auto&... parts) { (detail::copy_out(parts, words), ...); }, whole);
  } else {
    [&]<std::size_t... Leaves>(std::index_sequence<Leaves...>) {
      constexpr std::size_t size = sizeof(T) / sizeof...(Leaves);
      (std::memcpy(words++, reinterpret_cast<const std::byte*>(&whole) + Leaves * size, size), ...);
    }(std::make_index_sequence<leaf_count<T>()>());
  }
}

template <class It, class Value = typename It::value_type, class Reference = typename It::reference>
auto find_argument_type() {
  if constexpr (requires { typename It::argument; }) {
    return std::type_identity<typename It::argument>();
  } else if constexpr (!element<Value> || std::same_as<std::remove_const_t<Reference>, Value>) {
    return std::type_identity<Value>();
  } else {
    return std::type_identity<decltype(as_lvalues<Reference>(std::declval<Value&>()))>();
  }
}

/// What a lifted functor is given for an element of `It`. As in Thrust, that is a reference to one
/// that lies in memory, and for a zip a tuple of such arguments: a write to a copy of that tuple is
/// a write to the element.
template <class It>
using argument_t = typename decltype(find_argument_type<It>())::type;

/// `whole` as an `Argument`, marked so that the library can follow what a functor does with it.
template <class Argument, class T>
decltype(auto) as_argument(T& whole) {
  if constexpr (std::same_as<std::remove_cvref_t<Argument>, T>) {
    return *static_cast<T*>(lifted_argument(std::addressof(whole), sizeof whole));
  } else {
    return [&]<std::size_t... Indices>(std::index_sequence<Indices...>) {
      return Argument(
          as_argument<std::tuple_element_t<Indices, Argument>>(std::get<Indices>(whole))...);
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  }
}

/// The `Result` of a thunk that gives its elements as the functor has left them.
struct visit {};

/// The code that is lifted. It is never run on the host.
template <class F, class Result, class... Arguments>
struct thunk {
  static void call(F* f, const std::uint64_t* in, std::uint64_t* out) {
    std::tuple<host_t<Arguments>...> all;
    detail::copy_in(in, all);
    std::apply(
        [&](host_t<Arguments>&... elements) {
          if constexpr (std::is_invocable_v<F&, Arguments&...>) {
            run(*f, out, detail::as_argument<Arguments>(elements)...);
          } else {
            run(*f, out, detail::as_argument<host_t<Arguments>>(elements)...);
          }
        },
        all);
    if constexpr (!element<Result>) detail::copy_out(all, out);
  }

  static void run(F& f, std::uint64_t* out, auto&&... given) {
    if constexpr (element<Result>) {
      detail::copy_out(static_cast<Result>(detail::call_natively(f, given...)), out);
    } else {
      detail::call_natively(f, given...);
    }
  }

  static const char* describe() { return __PRETTY_FUNCTION__; }

  /// Whichever unit's copy of this the linker keeps, that unit's bitcode holds `call`.
  static inline const functor_source source{fusile_unit, &typeid(thunk),
                                            reinterpret_cast<void (*)()>(&call), &describe};
};

template <class Result, element... Arguments, class F>
lifted_function lift_as(const char* call, const device& where, const F& f) {
  lift_request request{call,
                       thunk<functor_t<F>, Result, std::remove_cvref_t<Arguments>...>::source,
                       std::addressof(detail::functor_in(f)),
                       sizeof(functor_t<F>),
                       where,
                       leaf_types<std::tuple<host_t<Arguments>...>>(),
                       {},
                       !element<Result>};
  if constexpr (element<Result>) request.results = leaf_types<Result>();
  return lift_call(request);
}

/// In lifted code, the element of a vector at a position.
template <element T>
T load_lifted(const vector_storage* elements, std::ptrdiff_t position) {
  if constexpr (part_count<T>() < 0) {
    return static_cast<const T*>(lifted_address(elements, all_leaves))[position];
  } else {
    int next = 0;
    const auto load = [&]<class Leaf>(Leaf /*zero*/) {
      return static_cast<const Leaf*>(lifted_address(elements, next++))[position];
    };
    return detail::map_leaves(load, T{});
  }
}

template <element T>
void store_lifted(const vector_storage* elements, std::ptrdiff_t position, const T& value) {
  if constexpr (part_count<T>() < 0) {
    static_cast<T*>(lifted_address(elements, all_leaves))[position] = value;
  } else {
    int next = 0;
    const auto store = [&]<class Leaf>(Leaf leaf) {
      return static_cast<Leaf*>(lifted_address(elements, next++))[position] = leaf;
    };
    detail::map_leaves(store, value);
  }
}

}  // namespace fusile::detail
