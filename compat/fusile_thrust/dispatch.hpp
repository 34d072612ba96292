#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <fusile_thrust/fallback.hpp>
#include <fusile_thrust/raw_iterators.hpp>
#include <fusile_thrust/zip_reference.hpp>

// Choosing between an algorithm's device and host forms.
namespace fusile::compat {

enum class side { unstated, host, device };

template <side Side>
struct policy {};

/// An algorithm's two forms. The device's may lack some of the host's overloads.
template <class Device, class Host>
struct forms {
  const char* name;
  Device on_device;
  Host on_host;
};

template <class Device, class Host>
forms(const char*, Device, Host) -> forms<Device, Host>;

/// An argument without the wrappers that only stand for something else.
template <class T>
T plain(T argument) {
  return argument;
}

template <class T>
std::remove_const_t<T> plain(device_reference<T> element) {
  return element;
}

template <class References, class Value>
Value plain(const zip_reference<References, Value>& elements) {
  return Value(static_cast<const References&>(elements));
}

template <class It>
It plain(host_iterator<It> position) {
  return position.base();
}

/// An argument for the device form, in which a functor that cannot be traced is marked.
template <class T>
auto for_device(const T& argument) {
  if constexpr (traceable<T> || !detail::function_object<T>) {
    return argument;
  } else {
    return detail::lifted<T>{argument};
  }
}

template <class Forms, class... Arguments>
auto run_lifted(const Forms& algorithm, Arguments... arguments) {
  using result = decltype(algorithm.on_device(compat::for_device(arguments)...));
  const std::uint64_t effects = detail::effects_so_far();
  std::string reason;
  try {
    if (!fallback::is_running()) return algorithm.on_device(compat::for_device(arguments)...);
  } catch (const not_liftable& problem) {
    // Starting afresh would repeat what one of its other functors has done.
    if (detail::effects_so_far() != effects) throw;
    reason = problem.what();
  }
  fallback call(algorithm.name, reason);
  return static_cast<result>(
      detail::host::run(call.mirrors(), algorithm.on_host, std::move(arguments)...));
}

/// Such a call stays on the device if its raw pointers turn out to point into vectors, and its own
/// iterators can be lifted.
template <class Forms, class... Arguments>
auto run_with_host_arguments(const Forms& algorithm, Arguments... arguments) {
  if constexpr (detail::lifts && !(detail::device_iterator<Arguments> || ...)) {
    // A functor's own call of an algorithm is part of its code.
    if (detail::is_lifted()) return algorithm.on_host(std::move(arguments)...);
  }
  if constexpr (requires {
                  requires detail::lifts &&
                               ((element_pointer<Arguments> || liftable_iterator<Arguments>) ||
                                ...);
                  requires(std::copy_constructible<Arguments> && ...);
                  requires fit_for_device<decltype(compat::as_device_iterator(arguments))...>;
                  algorithm.on_device(compat::for_device(compat::as_device_iterator(arguments))...);
                }) {
    using result = decltype(detail::host::run(std::declval<detail::host::mirror_set&>(),
                                              algorithm.on_host, arguments...));
    if (!fallback::is_running() && (compat::is_in_vector(arguments) && ...)) {
      const auto run_on_device = [&] {
        return compat::run_lifted(algorithm, compat::as_device_iterator(arguments)...);
      };
      if constexpr (std::is_void_v<result>) {
        return run_on_device();
      } else {
        return compat::as_given_iterators<result>(run_on_device());
      }
    }
  }
  fallback call(algorithm.name);
  return detail::host::run(call.mirrors(), algorithm.on_host, std::move(arguments)...);
}

template <side Side, class Forms, class... Arguments>
auto run_plain(const Forms& algorithm, Arguments... arguments) {
  constexpr unsigned traits = traits_of_all<Arguments...>;
  constexpr bool is_meant_for_host =
      (traits & in_device_vector) == 0 &&
      (Side == side::unstated ? (traits & in_host_memory) != 0 : Side == side::host);
  if constexpr (is_meant_for_host && !(detail::device_iterator<Arguments> || ...)) {
    return algorithm.on_host(std::move(arguments)...);
  } else if constexpr (is_meant_for_host) {
    detail::host::mirror_set copies{algorithm.name};
    return detail::host::run(copies, algorithm.on_host, std::move(arguments)...);
  } else if constexpr (requires {
                         requires traceable<Arguments...>;
                         algorithm.on_device(arguments...);
                       }) {
    return algorithm.on_device(arguments...);
  } else if constexpr (requires {
                         requires detail::lifts && fit_for_device<Arguments...>;
                         requires(std::copy_constructible<Arguments> && ...);
                         algorithm.on_device(compat::for_device(arguments)...);
                       }) {
    return compat::run_lifted(algorithm, std::move(arguments)...);
  } else {
    return compat::run_with_host_arguments(algorithm, std::move(arguments)...);
  }
}

/// Runs the algorithm on the arguments that `Convention::apply` makes of these; see
/// conventions.hpp.
template <class Convention = void, class Forms, side Side, class... Arguments>
auto run(const Forms& algorithm, policy<Side> /*stated*/, Arguments... arguments) {
  if constexpr (std::is_void_v<Convention>) {
    return compat::run_plain<Side>(algorithm, compat::plain(std::move(arguments))...);
  } else {
    const auto call = [&](auto... all) {
      return compat::run_plain<Side>(algorithm, std::move(all)...);
    };
    return Convention::apply(call, compat::plain(std::move(arguments))...);
  }
}

template <class Convention = void, class Forms, class... Arguments>
auto run(const Forms& algorithm, Arguments... arguments) {
  return compat::run<Convention>(algorithm, policy<side::unstated>(), std::move(arguments)...);
}

/// Whether a copy with these arguments only moves data to or from a device vector.
template <class... Arguments>
inline constexpr bool is_transfer =
    (traits_of_all<Arguments...> & (in_device_vector | user_defined)) == in_device_vector &&
    ((fit_for_device<Arguments> ||
      (std::input_or_output_iterator<Arguments> && !detail::device_iterator<Arguments>)) &&
     ...);

template <class Forms, class... Arguments>
auto run_copy(const Forms& algorithm, Arguments... arguments) {
  if constexpr (is_transfer<decltype(compat::plain(arguments))...>) {
    if constexpr ((traits_of_all<decltype(compat::plain(arguments))...> & needs_lifting) == 0) {
      return algorithm.on_device(compat::plain(arguments)...);
    } else {
      return compat::run_lifted(algorithm, compat::plain(arguments)...);
    }
  } else {
    return compat::run(algorithm, std::move(arguments)...);
  }
}

}  // namespace fusile::compat
