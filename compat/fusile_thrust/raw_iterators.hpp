#pragma once

#include <type_traits>
#include <utility>

#include <fusile/detail/host_mapping.hpp>
#include <fusile/iterators/vector.hpp>
#include <fusile_thrust/placement.hpp>

// Raw pointers, and a program's own iterators, in a call that is meant for the device.
namespace fusile::compat {

template <class T>
concept element_pointer = std::is_pointer_v<T> && detail::element<std::remove_pointer_t<T>>;

template <class T>
auto exposed_at(T* address) {
  return detail::exposed_at(address, detail::layout_of<std::remove_const_t<T>>());
}

/// False only for a pointer that does not come from `raw_pointer_cast`.
template <class Argument>
bool is_in_vector(const Argument& argument) {
  if constexpr (element_pointer<Argument>) {
    return compat::exposed_at(argument).has_value();
  } else {
    return true;
  }
}

/// Such a pointer or iterator as a device iterator, and any other argument as it is.
template <class Argument>
auto as_device_iterator(const Argument& argument) {
  if constexpr (element_pointer<Argument>) {
    const auto found = compat::exposed_at(argument);
    using position = vector_iterator<std::remove_pointer_t<Argument>>;
    return found ? position(found->first, found->second) : position();
  } else if constexpr (liftable_iterator<Argument>) {
    return host_iterator<Argument>(argument);
  } else {
    return argument;
  }
}

/// The result of a call with such iterators, as that of the call with those that were given.
template <class Wanted, class Result>
Wanted as_given_iterators(const Result& result) {
  if constexpr (liftable_iterator<Wanted>) {
    return result.base();
  } else if constexpr (std::is_convertible_v<Result, Wanted>) {
    return result;
  } else if constexpr (std::is_pointer_v<Wanted>) {
    const detail::element_layout layout = detail::layout_of<detail::value_t<Result>>();
    return static_cast<Wanted>(detail::expose(result.storage(), layout, /*on_demand=*/true)) +
           result.position();
  } else {
    return {compat::as_given_iterators<typename Wanted::first_type>(result.first),
            compat::as_given_iterators<typename Wanted::second_type>(result.second)};
  }
}

}  // namespace fusile::compat
