#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <fusile/detail/host/iterators.hpp>
#include <fusile/detail/host/mirror.hpp>
#include <fusile/iterators.hpp>
#include <fusile/iterators/vector.hpp>

// Runs a host algorithm on device iterators.
namespace fusile::detail::host {

template <class Derived, class Value, class Reference>
Derived underlying(const iterator_base<Derived, Value, Reference>& it);

/// Fusile's own iterator that `It` is, or derives from.
template <device_iterator It>
using underlying_t = decltype(host::underlying(std::declval<It>()));

/// `(*this)(it, i)` is `it[i]`, with a plain reference into a mirror wherever that would be an
/// element of a vector.
struct mirrored_access {
  template <class It>
  decltype(auto) operator()(const It& it, std::ptrdiff_t i) const {
    if constexpr (std::same_as<It, underlying_t<It>>) {
      return it[i];
    } else {
      return (*this)(static_cast<const underlying_t<It>&>(it), i);
    }
  }

  template <class T>
  T& operator()(const vector_iterator<T>& it, std::ptrdiff_t i) const {
    // A part of a zip may be shifted over an end, or have an index of -1, where it is not used. One
    // that starts at the first element and passes the last is taken to be too short.
    const std::int64_t position = it.position() + i;
    if (is_in_zip && (position < 0 || (it.position() != 0 && position >= it.storage()->size()))) {
      return copies->placeholder<std::remove_const_t<T>>();
    }
    return copies->at<std::remove_const_t<T>>(it.storage(), position);
  }

  template <class It>
  decltype(auto) operator()(const reverse_iterator<It>& it, std::ptrdiff_t i) const {
    return (*this)(it.base(), -1 - i);
  }

  template <class It>
  decltype(auto) operator()(const strided_iterator<It>& it, std::ptrdiff_t i) const {
    return (*this)(it.base(), i * it.stride());
  }

  template <class Elements, class Indices>
  decltype(auto) operator()(const permutation_iterator<Elements, Indices>& it,
                            std::ptrdiff_t i) const {
    const mirrored_access strictly{copies};
    return (*this)(it.elements(), static_cast<std::ptrdiff_t>(strictly(it.base(), i)));
  }

  template <class Parts>
  auto operator()(const zip_iterator<Parts>& it, std::ptrdiff_t i) const {
    const mirrored_access self{copies, /*is_in_zip=*/true};
    const auto together = [&](const auto&... parts) {
      return std::tuple<decltype(self(parts, i))...>(self(parts, i)...);
    };
    return std::apply(together, it.get_iterator_tuple());
  }

  template <class Transform>
    requires requires(Transform it) { it.functor(); }
  decltype(auto) operator()(const Transform& it, std::ptrdiff_t i) const {
    using It = std::remove_cvref_t<decltype(it.base())>;
    if constexpr (std::same_as<value_t<Transform>, write_only>) {
      using function = std::remove_reference_t<decltype(it.functor())>;
      using target = decltype((*this)(it.base(), i));
      return transforming_reference<function, target>{it.functor(), (*this)(it.base(), i)};
    } else if constexpr (any_traced<decltype(call_on<It>(it.functor(), *it.base()))>) {
      return it[i];  // It reads a view, which only a device can.
    } else if constexpr (requires(decltype((*this)(it.base(), i)) parts) {
                           requires is_group<decltype(parts)>;
                           value_t<Transform>(it.functor()(parts));
                         }) {
      // The function may write through a zip's references.
      auto parts = (*this)(it.base(), i);
      return value_t<Transform>(it.functor()(parts));
    } else {
      return call_on<It>(it.functor(), (*this)(it.base(), i));
    }
  }

  mirror_set* copies = nullptr;
  bool is_in_zip = false;
};

template <class It>
using mirrored_t = std::invoke_result_t<mirrored_access, const It&, std::ptrdiff_t>;

/// A host iterator that stands some way from a device iterator, which must outlive it.
template <class It>
class cursor : public iterator_base<cursor<It>, value_t<It>, mirrored_t<It>> {
 public:
  cursor() = default;
  cursor(const It& origin, mirror_set& copies) : origin_(&origin), access_{&copies} {}

  It on_device() const { return *origin_ + offset_; }

  mirrored_t<It> operator*() const { return access_(*origin_, offset_); }
  void advance(std::ptrdiff_t n) { offset_ += n; }
  std::ptrdiff_t distance_from(const cursor& other) const {
    return (*origin_ - *other.origin_) + offset_ - other.offset_;
  }

 private:
  const It* origin_ = nullptr;
  mirrored_access access_;
  std::ptrdiff_t offset_ = 0;
};

template <class Argument>
auto for_host(Argument& argument, mirror_set& copies) {
  if constexpr (device_iterator<Argument>) {
    return cursor<Argument>(argument, copies);
  } else {
    return std::move(argument);
  }
}

template <class Result>
Result for_caller(const Result& result) {
  return result;
}

template <class It>
It for_caller(const cursor<It>& result) {
  return result.on_device();
}

template <class First, class Second>
auto for_caller(const std::pair<First, Second>& results) {
  return std::pair(host::for_caller(results.first), host::for_caller(results.second));
}

/// Calls `algorithm` with a cursor for each device iterator, then writes back what it changed. If
/// it throws, no vector changes.
template <class Algorithm, class... Arguments>
auto run(mirror_set& copies, const Algorithm& algorithm, Arguments... arguments) {
  if constexpr (std::is_void_v<decltype(algorithm(host::for_host(arguments, copies)...))>) {
    algorithm(host::for_host(arguments, copies)...);
    copies.write_back();
  } else {
    auto result = host::for_caller(algorithm(host::for_host(arguments, copies)...));
    copies.write_back();
    return result;
  }
}

}  // namespace fusile::detail::host
