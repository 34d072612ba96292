#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>

#include <fusile/detail/range.hpp>

namespace fusile::detail {

/// Throws that two ranges of a zip have these lengths.
[[noreturn]] void refuse_zip(std::ptrdiff_t first, std::ptrdiff_t other);

/// A part that is given by value is const, or assigning the tuple would drop that part in silence.
template <class Reference>
using zipped = std::conditional_t<element<Reference> && !std::is_reference_v<Reference>,
                                  const Reference, Reference>;

template <class... Parts>
using zip_reference = std::tuple<zipped<typename Parts::reference>...>;

/// A function that takes each part of a tuple as an argument of its own.
template <class F>
struct unpacking_function {
  template <class Tuple>
  decltype(auto) operator()(Tuple&& parts) const {
    return std::apply(detail::traceable(f), std::forward<Tuple>(parts));
  }

  F f;
};

}  // namespace fusile::detail

namespace fusile::core {

template <class IteratorTuple>
class zip_iterator;

/// Tuples of one element from each iterator. The first gives a range its length.
template <detail::device_iterator... Parts>
class zip_iterator<std::tuple<Parts...>>
    : public detail::iterator_base<zip_iterator<std::tuple<Parts...>>,
                                   std::tuple<detail::value_t<Parts>...>,
                                   detail::zip_reference<Parts...>> {
 public:
  using argument = std::tuple<detail::argument_t<Parts>...>;

  static constexpr bool is_writable = (Parts::is_writable && ...);

  zip_iterator() = default;
  zip_iterator(std::tuple<Parts...> parts) : parts_(std::move(parts)) {}
  explicit zip_iterator(Parts... parts) : parts_(std::move(parts)...) {}

  const std::tuple<Parts...>& get_iterator_tuple() const { return parts_; }

  detail::zip_reference<Parts...> operator*() const {
    return std::apply(
        [](const Parts&... parts) { return detail::zip_reference<Parts...>(*parts...); }, parts_);
  }

  std::optional<device> home() const {
    std::optional<device> found;
    each_part([&](auto i) { found = found ? found : std::get<i>(parts_).home(); });
    return found;
  }

  std::strong_ordering compare_vectors(const zip_iterator& other) const {
    auto order = std::strong_ordering::equal;
    each_part([&](auto i) {
      if (std::is_eq(order)) order = std::get<i>(parts_).compare_vectors(std::get<i>(other.parts_));
    });
    return order;
  }

  void advance(std::ptrdiff_t n) {
    each_part([&](auto i) { std::get<i>(parts_) += n; });
  }

  /// The end of a range often leaves its other iterators at their start, which is not an error.
  std::ptrdiff_t distance_from(const zip_iterator& origin) const {
    const std::ptrdiff_t length = std::get<0>(parts_) - std::get<0>(origin.parts_);
    each_part([&](auto i) {
      const std::ptrdiff_t own = std::get<i>(parts_) - std::get<i>(origin.parts_);
      if (own != length && own != 0 && std::get<i>(parts_).home()) detail::refuse_zip(length, own);
    });
    return length;
  }

  detail::columns read(detail::selection part) const {
    part.may_be_unused = true;
    detail::columns all;
    each_part(
        [&](auto i) { all = detail::joined(std::move(all), std::get<i>(parts_).read(part)); });
    return all;
  }

  template <class T>
  void write(detail::selection part, const detail::columns& values,
             detail::transaction& changes) const {
    static_assert(detail::part_count<T>() == static_cast<int>(sizeof...(Parts)),
                  "a zip is written with tuples that have one part for each of its iterators");
    auto next = values.begin();
    each_part([&](auto i) {
      using piece = std::tuple_element_t<i, T>;
      constexpr std::size_t leaves = detail::leaf_count<piece>();
      if (~part.unchanged_leaves << (64 - leaves) != 0) {
        std::get<i>(parts_).template write<piece>(part, {next, next + leaves}, changes);
      }
      next += leaves;
      part.unchanged_leaves >>= leaves;
    });
  }

 private:
  template <class F>
  static void each_part(const F& f) {
    [&]<std::size_t... Indices>(std::index_sequence<Indices...>) {
      (f(std::integral_constant<std::size_t, Indices>()), ...);
    }(std::index_sequence_for<Parts...>());
  }

  std::tuple<Parts...> parts_;
};

template <detail::device_iterator... Parts>
zip_iterator(std::tuple<Parts...>) -> zip_iterator<std::tuple<Parts...>>;

template <detail::device_iterator... Parts>
zip_iterator(Parts...) -> zip_iterator<std::tuple<Parts...>>;

template <detail::device_iterator... Parts>
zip_iterator<std::tuple<Parts...>> make_zip_iterator(std::tuple<Parts...> parts) {
  return parts;
}

template <detail::device_iterator... Parts>
zip_iterator<std::tuple<Parts...>> make_zip_iterator(Parts... parts) {
  return std::tuple<Parts...>(std::move(parts)...);
}

/// A function on a zip's tuples that passes their parts to `f`, each as an argument.
template <detail::device_function F>
detail::unpacking_function<F> make_zip_function(F f) {
  return {std::move(f)};
}

}  // namespace fusile::core
