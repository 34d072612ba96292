#pragma once

#include <memory>

#include <fusile/error.hpp>

#include "runtime/log.hpp"
#include "runtime/shared_library.hpp"

namespace fusile::runtime {

/// Makes a `Functions`, a struct around a `shared_library` that Fusile can do without. Null if that
/// does not load, and the log says why.
template <class Functions>
std::unique_ptr<const Functions> load_optional(const auto&... arguments) {
  try {
    return std::make_unique<const Functions>(arguments...);
  } catch (const error& problem) {
    if (is_logging(log_level::steps)) log(std::string(problem.what()) + "; using our own code");
    return nullptr;
  }
}

/// The process's one. Never destroyed, as a static array may need it after main returns.
template <class Functions>
const Functions* optional_library() {
  static const Functions* const loaded = load_optional<Functions>().release();
  return loaded;
}

}  // namespace fusile::runtime
