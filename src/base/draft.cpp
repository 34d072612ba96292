#include "base/draft.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <random>

#include <fmt/format.h>

namespace fusile::base {

draft::draft(const std::filesystem::path& folder, std::string_view extension, mode_t mode)
    : path_(folder / fmt::format(".fusile-{}-{:x}{}", getpid(), std::random_device()(), extension)),
      file_(path_, O_RDWR | O_CREAT | O_EXCL, mode) {}

draft::~draft() {
  if (!path_.empty()) unlink(path_.c_str());
}

void draft::publish(const std::filesystem::path& target) {
  check_system(std::rename(path_.c_str(), target.c_str()) == 0);
  path_.clear();
}

}  // namespace fusile::base
