#pragma once

#include "io/files.hpp"

namespace fusile::io {

/// A zip file has each name twice, in its directory and in the member's header, and no checksum
/// covers either. Throws if they differ. libzip's ZIP_CHECKCONS would see that too, but it refuses
/// sound archives: those from `zip` with a pipe or with Zip64, and any with bytes after its end.
void check_member_names(const input_file& archive);

}  // namespace fusile::io
