#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

#include <fusile/array.hpp>
#include <fusile/complex_expr.hpp>
#include <fusile/elementwise.hpp>

namespace fusile::detail {

/// One array for each result of `function`, which takes the parts of elements of these types.
columns map(const ops::traced_function& function, const columns& inputs, const dtypes& types);

/// `values` itself, or its two parts. Throws unless it is of `type`.
columns parts_as(const char* call, const array& values, dtype type);

/// The element at one index for each axis, or zero if one is out of range.
symbol trace_read(const array& table, const symbols& indices);

/// The element at a row-major position, or zero if that is out of range.
symbol trace_flat_read(const array& table, symbol position);

template <class T>
concept index = number<T> && std::integral<host_t<T>>;

/// `T`, once for each member of a pack.
template <class T, class>
using repeated = T;

template <class... Ts, class F>
auto map_typed(const F& f, const columns& inputs) {
  const auto recorded = trace<Ts...>("map", f);
  const columns outputs = detail::map(*recorded.function, inputs, {dtype_of<Ts>...});
  auto next = outputs.begin();
  return detail::map_leaves([&](auto /*zero*/) { return *next++; },
                            typename decltype(recorded)::result{});
}

}  // namespace fusile::detail

namespace fusile::core {

/// The values that an array had when `view` was called, for a function on elements to capture and
/// read. A read out of range, as at any negative index, gives 0. Reading throws outside a trace.
///
/// Unless only a few elements are read, the array is stored before the function runs; for a slice
/// or another view, all that it is a view of. Its lengths and strides are passed at launch.
template <array_element T>
class array_view {
 public:
  using value_type = T;

  explicit array_view(const array& values)
      : parts_(detail::parts_as("view", values, dtype_of<T>)) {}

  core::shape shape() const { return parts_.front().shape(); }
  std::int64_t size() const { return parts_.front().size(); }

  /// The element at a row-major position, whatever the rank.
  template <detail::index Index>
  detail::traced_t<T> operator[](const Index& position) const {
    return read(detail::trace_flat_read, expr<std::int64_t>(position).symbol());
  }

  /// The element at one index for each axis. With none, the only element of an array of any rank.
  template <detail::index... Indices>
  detail::traced_t<T> operator()(const Indices&... indices) const {
    return read(detail::trace_read, detail::symbols{expr<std::int64_t>(indices).symbol()...});
  }

 private:
  detail::traced_t<T> read(const auto& read_part, const auto& place) const {
    detail::symbols leaves;
    for (const array& part : parts_) leaves.push_back(read_part(part, place));
    return detail::unflatten<T>(leaves);
  }

  detail::columns parts_;
};

/// What an `array_view` is to an array, for a vector of pairs or tuples.
template <detail::element T>
class tuple_view {
 public:
  using value_type = T;

  explicit tuple_view(detail::columns leaves) : leaves_(std::move(leaves)) {}

  core::shape shape() const { return leaves_.front().shape(); }
  std::int64_t size() const { return leaves_.front().size(); }

  /// A pair or tuple of traced values, which is const since assigning to it would change nothing.
  template <detail::index Index>
  const detail::traced_t<T> operator[](
      const Index& position) const {  // NOLINT(*-const-return-type)
    auto next = leaves_.begin();
    const auto read = [&]<class Leaf>(Leaf /*zero*/) {
      return array_view<Leaf>(*next++)[position];
    };
    return detail::map_leaves(read, T{});
  }

 private:
  detail::columns leaves_;
};

template <array_element T>
array_view<T> array::view() const {
  return array_view<T>(*this);
}

}  // namespace fusile::core

namespace fusile {

/// `f` of each element of the arrays, which broadcast against each other. Lazy, and fuses like any
/// other element-wise function. If `f` gives a pair or tuple, so does this, of arrays.
///
/// `Ts` are the element types of the arrays, or one type for all; a mismatch throws. `f` takes an
/// `auto` parameter for each array, and is called once, before this returns, on `expr` values.
template <array_element... Ts, class F, std::same_as<array>... Arrays>
auto map(const F& f, const Arrays&... arrays) {
  if constexpr (sizeof...(Ts) > 0 && sizeof...(Ts) == sizeof...(Arrays)) {
    return detail::map_typed<Ts...>(f, {arrays...});
  } else if constexpr (sizeof...(Ts) == 1 && sizeof...(Arrays) > 1) {
    using only = std::common_type_t<Ts...>;
    return detail::map_typed<detail::repeated<only, Arrays>...>(f, {arrays...});
  } else {
    static_assert(detail::never<F>,
                  "map takes one or more arrays, and the element type of all or of each: write "
                  "map<float>(f, x, y) or map<float, int>(f, x, y)");
    return array();
  }
}

}  // namespace fusile
