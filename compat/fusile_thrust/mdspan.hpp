#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

// libcu++'s `mdspan` over a plain pointer, by rows or by columns. C++20's library has none.
namespace cuda::std {

template <::std::integral Index, ::std::size_t... Lengths>
class extents {
 public:
  using index_type = Index;

  static constexpr ::std::size_t rank() { return sizeof...(Lengths); }
  static constexpr ::std::size_t rank_dynamic() {
    return (0U + ... + (Lengths == ::std::dynamic_extent ? 1U : 0U));
  }
  static constexpr ::std::size_t static_extent(::std::size_t axis) {
    return ::std::array<::std::size_t, rank()>{Lengths...}[axis];
  }

  constexpr extents() = default;

  /// From all the lengths, or from the dynamic ones.
  template <::std::convertible_to<Index>... Given>
    requires(sizeof...(Given) == rank() || sizeof...(Given) == rank_dynamic())
  constexpr explicit extents(Given... lengths) {
    const ::std::array<Index, sizeof...(Given)> given{static_cast<Index>(lengths)...};
    for (::std::size_t axis = 0, next = 0; axis < rank(); ++axis) {
      if (given.size() == rank() || is_dynamic(axis)) lengths_[axis] = given[next++];
    }
  }

  constexpr Index extent(::std::size_t axis) const {
    return is_dynamic(axis) ? lengths_[axis] : static_cast<Index>(static_extent(axis));
  }

 private:
  static constexpr bool is_dynamic(::std::size_t axis) {
    return static_extent(axis) == ::std::dynamic_extent;
  }

  ::std::array<Index, sizeof...(Lengths)> lengths_{};
};

}  // namespace cuda::std

namespace fusile::compat {

template <class Index, std::size_t... Axes>
cuda::std::extents<Index, (Axes * 0 + std::dynamic_extent)...> dynamic_extents(
    std::index_sequence<Axes...> /*all*/);

}  // namespace fusile::compat

namespace cuda::std {

template <class Index, ::std::size_t Rank>
using dextents =
    decltype(fusile::compat::dynamic_extents<Index>(::std::make_index_sequence<Rank>()));

template <::std::size_t Rank, class Index = ::std::size_t>
using dims = dextents<Index, Rank>;

struct layout_right {};
struct layout_left {};

template <class T, class Extents, class Layout = layout_right>
class mdspan {
 public:
  using element_type = T;
  using value_type = ::std::remove_cv_t<T>;
  using extents_type = Extents;
  using layout_type = Layout;
  using index_type = typename Extents::index_type;

  constexpr mdspan() = default;
  constexpr mdspan(T* first, const Extents& lengths) : first_(first), lengths_(lengths) {}

  template <::std::convertible_to<index_type>... Given>
  constexpr explicit mdspan(T* first, Given... lengths) : mdspan(first, Extents(lengths...)) {}

  template <class Other>
    requires ::std::same_as<const Other, T>
  constexpr mdspan(const mdspan<Other, Extents, Layout>& other)
      : mdspan(other.data_handle(), other.extents()) {}

  static constexpr ::std::size_t rank() { return Extents::rank(); }
  constexpr const Extents& extents() const { return lengths_; }
  constexpr index_type extent(::std::size_t axis) const { return lengths_.extent(axis); }
  constexpr T* data_handle() const { return first_; }
  constexpr ::std::size_t size() const { return product(0, rank()); }
  constexpr bool empty() const { return size() == 0; }

  constexpr index_type stride(::std::size_t axis) const {
    return ::std::same_as<Layout, layout_left> ? product(0, axis) : product(axis + 1, rank());
  }

  template <::std::convertible_to<index_type>... Indices>
    requires(sizeof...(Indices) == rank())
  constexpr T& operator()(Indices... indices) const {
    index_type offset = 0;
    [[maybe_unused]] ::std::size_t axis = 0;
    ((offset += static_cast<index_type>(indices) * stride(axis++)), ...);
    return first_[offset];
  }

  constexpr T& operator[](index_type index) const { return (*this)(index); }

 private:
  constexpr index_type product(::std::size_t first, ::std::size_t last) const {
    index_type count = 1;
    for (::std::size_t axis = first; axis < last; ++axis) count *= extent(axis);
    return count;
  }

  T* first_ = nullptr;
  Extents lengths_;
};

template <class T, ::std::integral... Given>
mdspan(T*, Given...) -> mdspan<T, dims<sizeof...(Given)>>;

}  // namespace cuda::std
