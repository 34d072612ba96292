#pragma once

#include <fmt/format.h>

#include <fusile/error.hpp>
#include <fusile/scalar.hpp>
#include <fusile/shape.hpp>

namespace fusile {

/// Throws an `error` with a formatted message. By convention it starts with the call's name.
template <class Error = error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

/// Formats a value type by its `to_string`.
template <class T>
struct to_string_formatter : fmt::formatter<std::string> {
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::formatter<std::string>::format(to_string(value), context);
  }
};

}  // namespace fusile

template <>
struct fmt::formatter<fusile::dtype> : fusile::to_string_formatter<fusile::dtype> {};
template <>
struct fmt::formatter<fusile::scalar> : fusile::to_string_formatter<fusile::scalar> {};
template <>
struct fmt::formatter<fusile::shape> : fusile::to_string_formatter<fusile::shape> {};
