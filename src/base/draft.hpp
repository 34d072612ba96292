#pragma once

#include <filesystem>
#include <string_view>

#include "base/descriptor.hpp"

namespace fusile::base {

/// A new file with a hidden name, which is removed again unless it is published. This is how every
/// file is written, so that a reader sees all of it or none.
class draft {
 public:
  /// The name ends in `extension`. The umask applies to `mode`.
  draft(const std::filesystem::path& folder, std::string_view extension, mode_t mode);
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;
  ~draft();

  const descriptor& file() const { return file_; }
  const std::filesystem::path& path() const { return path_; }

  /// Renames it, in one step, over whatever is at `target` in the same folder.
  void publish(const std::filesystem::path& target);

 private:
  std::filesystem::path path_;
  descriptor file_;
};

}  // namespace fusile::base
