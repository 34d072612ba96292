#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include <fusile_thrust/functional.hpp>
#include <fusile_thrust/iterators.hpp>

// Where types are mixed, a few of Thrust's algorithms convert values that Fusile's leave as they
// are. Each class here spells that out in the arguments, and passes them to `call`. The results are
// those of Thrust's host back end.
namespace fusile::compat {

using detail::host::value_of;

/// The arguments of the calls that a convention has no overload for.
struct as_given {
  static auto apply(const auto& call, auto... arguments) { return call(std::move(arguments)...); }
};

// In these a term is converted to the type of the initial value before the operator sees it.

struct in_transform_reduce : as_given {
  using as_given::apply;

  template <class F, detail::element T>
  static auto apply(const auto& call, auto first, auto last, F f, T initial, auto combine) {
    return call(first, last, converting_result<T, F>(std::move(f)), initial, std::move(combine));
  }
};

struct in_inner_product : as_given {
  using as_given::apply;

  template <detail::element T, class F>
  static auto apply(const auto& call, auto first, auto last, auto other, T initial, auto add,
                    F multiply) {
    return call(first, last, other, initial, std::move(add),
                converting_result<T, F>(std::move(multiply)));
  }
};

struct in_transform_exclusive_scan : as_given {
  using as_given::apply;

  template <class F, detail::element T>
  static auto apply(const auto& call, auto first, auto last, auto out, F f, T initial, auto op) {
    return call(first, last, out, converting_result<T, F>(std::move(f)), initial, std::move(op));
  }
};

/// Also for `exclusive_scan_by_key`, which takes seven arguments with its operator.
template <bool HasKeys>
struct in_exclusive_scan : as_given {
  using as_given::apply;

  template <class In, detail::element T, class Op>
    requires(!HasKeys && !std::same_as<value_of<In>, T>)
  static auto apply(const auto& call, In first, In last, auto out, T initial, Op op) {
    return call(first, last, out, initial, converting_arguments<T, Op>{std::move(op)});
  }

  template <class In, detail::element T, class Op>
    requires(HasKeys && !std::same_as<value_of<In>, T>)
  static auto apply(const auto& call, auto first, auto last, In values, auto out, T initial,
                    auto same, Op op) {
    return call(first, last, values, out, initial, std::move(same),
                converting_arguments<T, Op>{std::move(op)});
  }
};

/// By default values are added in the output's type. Only to an integer does that matter.
struct in_reduce_by_key : as_given {
  using as_given::apply;

  template <class In, class Out, class Same = std::equal_to<>>
    requires arithmetic<value_of<In>> && std::integral<value_of<Out>> &&
             (!std::same_as<value_of<In>, value_of<Out>>)
  static auto apply(const auto& call, auto first, auto last, In values, auto keys_out, Out out,
                    Same same = {}) {
    return call(first, last, values, keys_out, out, std::move(same), std::plus<value_of<Out>>());
  }
};

/// A merge or set operation that has only its `Count` iterators compares in the first range's type.
template <std::size_t Count>
struct in_merge : as_given {
  using as_given::apply;

  template <class A, class B, class... Rest>
    requires(3 + sizeof...(Rest) == Count && detail::element<value_of<A>> &&
             !std::same_as<value_of<A>, value_of<B>>)
  static auto apply(const auto& call, A first, A last, B other, Rest... rest) {
    return call(first, last, other, rest..., std::less<value_of<A>>());
  }
};

/// Elements and their replacement, which is the last argument, pass through their common type.
struct in_replace_copy {
  template <class In, class... Rest>
  static auto apply(const auto& call, In first, In last, Rest... rest) {
    if constexpr (sizeof...(Rest) == 4) {
      return [&](auto stencil, auto out, auto test, auto value) {
        return write(out, first, value, [&](auto to) {
          return call(first, last, stencil, to, std::move(test), value);
        });
      }(std::move(rest)...);
    } else {
      return [&](auto out, auto test, auto value) {
        return write(out, first, value,
                     [&](auto to) { return call(first, last, to, std::move(test), value); });
      }(std::move(rest)...);
    }
  }

 private:
  template <class Out, class In, class T>
  static Out write(Out out, const In& /*first*/, const T& /*value*/, const auto& write_to) {
    if constexpr (requires {
                    requires arithmetic<value_of<In>> && arithmetic<T> && arithmetic<value_of<Out>>;
                    requires !std::same_as<value_of<In>, T>;
                    out + 1;
                  }) {
      const auto through = thrust::make_transform_output_iterator(
          out, thrust::identity<std::common_type_t<value_of<In>, T>>());
      return out + (write_to(through) - through);
    } else {
      return write_to(out);
    }
  }
};

}  // namespace fusile::compat
