#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <vector>

#include <fmt/format.h>

#include <fusile/error.hpp>

#include "base/system.hpp"

namespace fusile::io {
namespace {

namespace fs = std::filesystem;
using base::check_system;
using base::descriptor;

/// Linux's limit.
constexpr int max_symbolic_links = 40;

/// Whether anything is at `path`. Throws unless that is a regular file: merely opening a device or
/// a pipe may have an effect.
bool has_regular_file(const std::string& path) {
  if (path.empty()) throw error("the path is empty");
  if (path.find('\0') != std::string::npos) throw error("a path cannot hold a NUL character");
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    check_system(errno == ENOENT);
    return false;
  }
  if (S_ISDIR(status.st_mode)) throw error("it is a directory");
  if (!S_ISREG(status.st_mode)) throw error("it is a pipe or a device, not a regular file");
  return true;
}

const std::string& checked(const std::string& path) {
  has_regular_file(path);
  return path;
}

/// Where a chain of symbolic links ends, whether or not there is a file.
fs::path end_of_links(fs::path path) {
  for (int followed = 0; followed < max_symbolic_links; ++followed) {
    std::error_code is_no_link;
    const fs::path target = fs::read_symlink(path, is_no_link);
    if (is_no_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

/// Gives `fresh` the owner, attributes and permissions of `old`. Returns whether it could.
bool copy_metadata(const descriptor& old, const descriptor& fresh) {
  const struct stat wanted = old.status();
  // A file system with no owners refuses these calls though nothing differs, so only the outcome
  // counts. The mode is last, as the others may change it.
  std::ignore = fchown(fresh.number(), wanted.st_uid, wanted.st_gid);
  if (!base::copy_attributes(old, fresh)) return false;
  fchmod(fresh.number(), wanted.st_mode & ALLPERMS);

  const struct stat reached = fresh.status();
  return reached.st_uid == wanted.st_uid && reached.st_gid == wanted.st_gid &&
         reached.st_mode == wanted.st_mode;
}

/// A rename would part a file from its hard links, and fails for one that is mounted on its own,
/// as a container's may be.
bool may_rename_over(const descriptor& file) {
  return file.status().st_nlink <= 1 && !base::is_mount_point(file);
}

void overwrite(const descriptor& old, const descriptor& fresh) {
  const off_t old_size = old.status().st_size;
  const off_t size = fresh.status().st_size;
  std::vector<std::byte> buffer(std::min<off_t>(size, 1 << 20));
  const auto copy = [&](off_t first, off_t end) {
    for (off_t at = first; at < end; at += std::ssize(buffer)) {
      const auto piece = std::span(buffer).first(std::min<off_t>(end - at, std::ssize(buffer)));
      fresh.read(at, piece);
      old.write(at, piece);
    }
    check_system(fsync(old.number()) == 0);
  };
  // The part that needs more room goes first, so that a full disk leaves the old bytes alone.
  try {
    copy(old_size, size);
  } catch (const error&) {
    check_system(ftruncate(old.number(), old_size) == 0);
    throw;
  }
  // Until the copy is complete the file has no magic, so that no reader takes it for a whole one.
  const off_t magic_size = std::min<off_t>(size, 4);
  old.write(0, std::vector<std::byte>(magic_size));
  copy(magic_size, std::min(old_size, size));
  check_system(ftruncate(old.number(), size) == 0);
  copy(0, magic_size);
}

base::draft draft_beside(const fs::path& target, bool has_old_file) {
  // A link under /proc/self/fd may lead to a file that has no name.
  if (has_old_file && !has_regular_file(target)) throw error("the file is in no folder");
  try {
    return {target.parent_path(), ".tmp",
            static_cast<mode_t>(has_old_file ? S_IRUSR | S_IWUSR : DEFFILEMODE)};
  } catch (const error& cause) {
    throw error(fmt::format("cannot create a file in the folder \"{}\": {}",
                            target.has_parent_path() ? target.parent_path().string() : ".",
                            cause.what()));
  }
}

}  // namespace

input_file::input_file(const std::string& path)
    : descriptor(checked(path), O_RDONLY), size_(status().st_size) {}

// The old file is opened for writing, since a rename would ignore that it is read-only.
replacement::replacement(const std::string& path)
    : old_(has_regular_file(path) ? std::make_unique<descriptor>(path, O_WRONLY) : nullptr),
      target_(end_of_links(path)),
      draft_(draft_beside(target_, has_old_file())) {}

void replacement::commit() {
  const bool can_rename = !old_ || (may_rename_over(*old_) && copy_metadata(*old_, file()));
  // Without the sync, a crash could leave the name on an empty file.
  check_system(fsync(file().number()) == 0);
  if (can_rename) {
    draft_.publish(target_);
  } else {
    overwrite(*old_, file());
  }
}

}  // namespace fusile::io
