#pragma once

#include <shared_mutex>

namespace fusile::nu {

/// Held, shared, by each call that has a file half written.
std::shared_mutex& file_writers();

}  // namespace fusile::nu
