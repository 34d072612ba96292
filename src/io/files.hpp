#pragma once

#include <functional>
#include <string>

#include "base/descriptor.hpp"

// Users' files. Errors here give only the cause; the caller adds the call and the file.
namespace fusile::io {

/// A regular file, so that its size is known before anything is read.
class input_file : public base::descriptor {
 public:
  explicit input_file(const std::string& path);

  std::uint64_t size() const { return size_; }

 private:
  std::uint64_t size_;
};

/// Makes what `write` puts in an empty file the contents of `path`, or throws and changes nothing.
/// Nothing else about the path changes: symbolic links are followed, and an existing file keeps its
/// owner, permissions, extended attributes and other names. The file is replaced in one step where
/// that allows it, and is otherwise overwritten from a complete draft.
void replace_file(const std::string& path,
                  const std::function<void(const base::descriptor&)>& write);

}  // namespace fusile::io
