#pragma once

#include <string>
#include <string_view>

#include <fusile/error.hpp>

// The names of files and of an archive's members, which may hold any bytes.
namespace fusile::io {

/// Whether `text` is well-formed UTF-8, which is all that Python will decode.
bool is_utf8(std::string_view text);

/// `name` in quotes, fit for a message: control characters and stray bytes are written as `\xff`.
std::string in_quotes(std::string_view name);

/// Runs `body`, and puts `kind` and the quoted name before the message of any error.
template <class Body>
auto naming(const std::string& kind, const std::string& name, const Body& body) {
  const auto message = [&](const error& cause) {
    return kind + " " + in_quotes(name) + ": " + cause.what();
  };
  try {
    return body();
  } catch (const out_of_memory& cause) {
    throw out_of_memory(message(cause));
  } catch (const error& cause) {
    throw error(message(cause));
  }
}

}  // namespace fusile::io
