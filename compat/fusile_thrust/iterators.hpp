#pragma once

#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

#include <fusile_thrust/facade.hpp>
#include <fusile_thrust/functional.hpp>
#include <fusile_thrust/renamed.hpp>
#include <fusile_thrust/zip_reference.hpp>

// Thrust's iterators are Fusile's, over host iterators too, and with any functor.
namespace fusile::compat {

template <class It>
struct part : std::type_identity<host_iterator<It>> {};

template <detail::device_iterator It>
struct part<It> : std::type_identity<detail::host::underlying_t<It>> {};

template <class... Its>
struct part<std::tuple<Its...>> : std::type_identity<std::tuple<typename part<Its>::type...>> {};

/// The form in which an iterator, or a tuple of them, is part of another.
template <class It>
using part_t = typename part<It>::type;

/// Whether `F` gives, for an element of `It`, one that a device can hold and nobody can assign to.
template <class F, class It, class Result = detail::host::call_result<F, It>>
inline constexpr bool lifts_over =
    detail::lifts && fit_for_device<F, It> && detail::element<Result> &&
    std::same_as<std::remove_cvref_t<Result>, detail::host_t<Result>> &&
    (!std::is_reference_v<Result> || std::is_const_v<std::remove_reference_t<Result>>);

template <class F, class It>
struct transform_for
    : std::type_identity<detail::host::transform_iterator<F, It, lifts_over<F, It>>> {};

template <class F, class It>
  requires traceable<F, It>
struct transform_for<F, It> : std::type_identity<transform_iterator<F, It>> {};

template <class F, class It>
using any_transform = typename transform_for<F, It>::type;

template <class F, class Out>
using any_transform_output = std::conditional_t<
    traceable<F, Out>, transform_output_iterator<F, Out>,
    detail::host::transform_output_iterator<F, Out, detail::lifts && fit_for_device<F, Out>>>;

/// The function of a transform iterator that was told to give a `Reference`.
template <class F, class Reference>
using giving = std::conditional_t<arithmetic<Reference>, converting_result<Reference, F>, F>;

/// A constant iterator of what no device holds.
template <class T>
class host_constant : public detail::iterator_base<host_constant<T>, T> {
 public:
  host_constant() = default;
  explicit host_constant(const T& value, std::ptrdiff_t position = 0)
      : value_(value), position_(position) {}

  T operator*() const { return value_; }
  void advance(std::ptrdiff_t n) { position_ += n; }
  std::ptrdiff_t distance_from(const host_constant& origin) const {
    return position_ - origin.position_;
  }

 private:
  T value_{};
  std::ptrdiff_t position_ = 0;
};

template <class T>
inline constexpr unsigned traits_of<host_constant<T>> = needs_host;

template <class T>
struct any_constant : std::type_identity<host_constant<T>> {};

template <device_element T>
struct any_constant<T> : std::type_identity<constant_iterator<T>> {};

}  // namespace fusile::compat

namespace thrust {

using fusile::discard_iterator, fusile::make_discard_iterator;

template <class T, class Index = use_default, class System = use_default>
struct constant_iterator : fusile::compat::renamed<constant_iterator<T, Index, System>,
                                                   typename fusile::compat::any_constant<T>::type> {
  using constant_iterator::renamed::renamed;
};

template <class T, class System = use_default, class Traversal = use_default,
          class Difference = use_default>
struct counting_iterator
    : fusile::compat::renamed<counting_iterator<T, System, Traversal, Difference>,
                              fusile::counting_iterator<T>> {
  using counting_iterator::renamed::renamed;
};

template <class It>
struct reverse_iterator
    : fusile::compat::renamed<reverse_iterator<It>,
                              fusile::reverse_iterator<fusile::compat::part_t<It>>> {
  using reverse_iterator::renamed::renamed;
};

template <class It>
struct strided_iterator
    : fusile::compat::renamed<strided_iterator<It>,
                              fusile::strided_iterator<fusile::compat::part_t<It>>> {
  using strided_iterator::renamed::renamed;
};

template <class Elements, class Indices>
struct permutation_iterator
    : fusile::compat::renamed<permutation_iterator<Elements, Indices>,
                              fusile::permutation_iterator<fusile::compat::part_t<Elements>,
                                                           fusile::compat::part_t<Indices>>> {
  using permutation_iterator::renamed::renamed;
};

template <class IteratorTuple>
struct zip_iterator
    : fusile::compat::renamed<zip_iterator<IteratorTuple>,
                              fusile::zip_iterator<fusile::compat::part_t<IteratorTuple>>> {
  using reference = fusile::compat::zip_reference<typename zip_iterator::renamed::reference,
                                                  typename zip_iterator::renamed::value_type>;

  zip_iterator() = default;
  zip_iterator(const IteratorTuple& parts)
      : zip_iterator::renamed(fusile::compat::part_t<IteratorTuple>(parts)) {}

  template <class... Parts>
    requires std::constructible_from<IteratorTuple, Parts...> && (sizeof...(Parts) > 1)
  explicit zip_iterator(Parts... parts) : zip_iterator(IteratorTuple(parts...)) {}

  /// From Fusile's own, which an unqualified `make_zip_iterator` may find.
  template <class... Parts>
  zip_iterator(const fusile::zip_iterator<std::tuple<Parts...>>& own)
      : zip_iterator(IteratorTuple(own.get_iterator_tuple())) {}

  reference operator*() const { return reference(zip_iterator::renamed::operator*()); }
  reference operator[](std::ptrdiff_t n) const { return *(*this + n); }

  IteratorTuple get_iterator_tuple() const {
    return IteratorTuple(zip_iterator::renamed::get_iterator_tuple());
  }
};

template <class F, class It, class Reference = use_default, class Value = use_default>
struct transform_iterator
    : fusile::compat::renamed<transform_iterator<F, It, Reference, Value>,
                              fusile::compat::any_transform<fusile::compat::giving<F, Reference>,
                                                            fusile::compat::part_t<It>>> {
  using transform_iterator::renamed::renamed;
};

template <class F, class Out>
struct transform_output_iterator
    : fusile::compat::renamed<
          transform_output_iterator<F, Out>,
          fusile::compat::any_transform_output<F, fusile::compat::part_t<Out>>> {
  using transform_output_iterator::renamed::renamed;
};

template <class T, class... Position>
constant_iterator(T, Position...) -> constant_iterator<typename fusile::detail::kept<T>::type>;

template <class T>
counting_iterator(T) -> counting_iterator<typename fusile::detail::kept<T>::type>;

template <class It>
reverse_iterator(It) -> reverse_iterator<It>;

template <class It>
strided_iterator(It, std::ptrdiff_t) -> strided_iterator<It>;

template <class Elements, class Indices>
permutation_iterator(Elements, Indices) -> permutation_iterator<Elements, Indices>;

template <class... Parts>
zip_iterator(std::tuple<Parts...>) -> zip_iterator<std::tuple<Parts...>>;

template <class First, class Second, class... Rest>
zip_iterator(First, Second, Rest...) -> zip_iterator<std::tuple<First, Second, Rest...>>;

template <class It, class F>
transform_iterator(It, F) -> transform_iterator<F, It>;

template <class Out, class F>
transform_output_iterator(Out, F) -> transform_output_iterator<F, Out>;

template <class T>
auto make_constant_iterator(T value, std::ptrdiff_t position = 0) {
  return constant_iterator<typename fusile::detail::kept<T>::type>(value, position);
}

template <class T>
auto make_counting_iterator(T start) {
  return counting_iterator<typename fusile::detail::kept<T>::type>(start);
}

template <class It>
auto make_reverse_iterator(It end) {
  return reverse_iterator<It>(end);
}

template <class It>
auto make_strided_iterator(It start, std::ptrdiff_t stride) {
  return strided_iterator<It>(start, stride);
}

template <class Elements, class Indices>
auto make_permutation_iterator(Elements elements, Indices indices) {
  return permutation_iterator<Elements, Indices>(elements, indices);
}

template <class... Parts>
// NOLINTNEXTLINE(performance-unnecessary-value-param): as Fusile's own, or the two are ambiguous.
auto make_zip_iterator(std::tuple<Parts...> parts) {
  return zip_iterator<std::tuple<Parts...>>(parts);
}

template <class... Parts>
auto make_zip_iterator(Parts... parts) {
  return thrust::make_zip_iterator(std::tuple<Parts...>(parts...));
}

template <class It, class F>
auto make_transform_iterator(It base, F f) {
  return transform_iterator<F, It>(base, std::move(f));
}

/// Wins over Fusile's own, which argument-dependent lookup finds too.
template <fusile::detail::device_iterator It, fusile::detail::device_function F>
  requires true
auto make_transform_iterator(It base, F f) {
  return transform_iterator<F, It>(base, std::move(f));
}

template <class Out, class F>
auto make_transform_output_iterator(Out base, F f) {
  return transform_output_iterator<F, Out>(base, std::move(f));
}

using std::advance, std::iterator_traits, std::next, std::prev;

/// The two may differ in type, as the part of a zip does from the iterator that it was made of.
template <class First, class Last>
std::ptrdiff_t distance(First first, Last last) {
  return std::distance<First>(first, last);
}

template <class It>
struct iterator_value : std::type_identity<typename iterator_traits<It>::value_type> {};

template <class It>
struct iterator_difference : std::type_identity<typename iterator_traits<It>::difference_type> {};

template <class It>
struct iterator_reference : std::type_identity<typename iterator_traits<It>::reference> {};

template <class It>
struct iterator_pointer : std::type_identity<typename iterator_traits<It>::pointer> {};

template <class It>
using iterator_pointer_t = typename iterator_traits<It>::pointer;

template <class It>
using iterator_system_t = typename iterator_system<It>::type;

template <class It>
using iterator_traversal_t = typename iterator_traversal<It>::type;

template <class It>
using iterator_value_t = typename iterator_traits<It>::value_type;

template <class It>
using iterator_difference_t = typename iterator_traits<It>::difference_type;

template <class It>
using iterator_reference_t = typename iterator_traits<It>::reference;

}  // namespace thrust
