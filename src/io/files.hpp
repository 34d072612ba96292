#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/draft.hpp"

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

/// A draft whose bytes become the contents of a path on `commit`. Until then, and if that throws,
/// the path is unchanged. Nothing else about it changes: symbolic links are followed, and an
/// existing file keeps its owner, permissions, extended attributes and other names. The file is
/// replaced in one step where that allows it, and is otherwise overwritten from the complete draft.
class replacement {
 public:
  explicit replacement(const std::string& path);

  const base::descriptor& file() const { return draft_.file(); }
  const std::filesystem::path& draft_path() const { return draft_.path(); }
  bool has_old_file() const { return old_ != nullptr; }
  void commit();

 private:
  std::unique_ptr<base::descriptor> old_;
  std::filesystem::path target_;
  base::draft draft_;
};

}  // namespace fusile::io
