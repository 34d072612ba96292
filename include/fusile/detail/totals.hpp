#pragma once

#include <limits>
#include <type_traits>

#include <fusile/detail/range.hpp>

// The types in which folds and scans work. A total has the type that Thrust gives it, and the
// operator sees each term at the term's own type: nothing is narrowed on the way there.
namespace fusile::detail {

/// The type of a total of elements of `It` that starts from a `T`.
template <class It, class T>
using total_t = decltype(as_element<value_t<It>>(std::declval<T>()));

struct common_leaf {
  template <class A, class B>
  std::common_type_t<A, B> operator()(A /*a*/, B /*b*/) const {
    return {};
  }
};

/// An element whose numbers have the common types of those of `A` and `B`.
template <element A, element B>
using common_element_t = decltype(detail::map_leaves(common_leaf(), A{}, B{}));

/// Whether every `Narrow` converts to a `Wide` of the same value.
template <element Wide, element Narrow>
constexpr bool holds_every() {
  if constexpr (part_count<Wide>() != part_count<Narrow>() || record<Wide>) {
    return true;  // The conversion itself reports this.
  } else if constexpr (complex_number<Wide>) {
    return sizeof(Wide) >= sizeof(Narrow);
  } else if constexpr (number<Wide>) {
    using wide = std::numeric_limits<Wide>;
    using narrow = std::numeric_limits<Narrow>;
    return wide::digits >= narrow::digits && (wide::is_signed || !narrow::is_signed) &&
           (!wide::is_integer || narrow::is_integer);
  } else {
    return []<std::size_t... Indices>(std::index_sequence<Indices...>) {
      return (holds_every<std::tuple_element_t<Indices, Wide>,
                          std::tuple_element_t<Indices, Narrow>>() &&
              ...);
    }(std::make_index_sequence<std::tuple_size_v<Wide>>());
  }
}

/// The type to which a functor such as `std::plus<float>` converts its operands, or void.
template <class F>
struct operand_of : std::type_identity<void> {};

template <class Untyped, class T, class Result>
struct operand_of<typed_functor<Untyped, T, Result>> : std::type_identity<T> {};

template <class T>
struct operand_of<min_op<T>> : std::type_identity<T> {};

template <class T>
struct operand_of<max_op<T>> : std::type_identity<T> {};

template <class Operator, element Total, element Term>
auto partial_total() {
  using operand = typename operand_of<traceable_t<Operator>>::type;
  if constexpr (holds_every<Total, Term>()) {
    return Total{};
  } else if constexpr (element<operand>) {
    return operand{};
  } else {
    return common_element_t<Total, Term>{};
  }
}

/// The type of partial totals. A device combines terms with each other too, so one type must serve
/// for both operands. This one changes nothing that `Operator` could tell apart.
template <class Operator, element Total, element Term>
using partial_total_t = decltype(partial_total<Operator, Total, Term>());

}  // namespace fusile::detail
