#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/descriptor.hpp"

namespace fusile::io {

struct zip_entry {
  std::string name;
  std::span<const std::byte> bytes;
};

/// Throws unless every reader of the archive would get this name back.
void check_entry_name(std::string_view name);

/// Writes an uncompressed archive into an empty file. Errors give only the cause.
void write_zip(const base::descriptor& file, const std::vector<zip_entry>& entries);

}  // namespace fusile::io
