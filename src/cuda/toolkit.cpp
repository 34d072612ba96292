#include "cuda/toolkit.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>

#include <fmt/format.h>

#include "base/system.hpp"

namespace fusile::cuda {
namespace {

namespace fs = std::filesystem;

/// What `folder` holds whose name starts with `prefix`, with the last in the alphabet first.
std::vector<fs::path> entries(const fs::path& folder, std::string_view prefix = "") {
  std::vector<fs::path> found;
  std::error_code unreadable;
  for (fs::directory_iterator next(folder, unreadable); next != fs::directory_iterator();
       next.increment(unreadable)) {
    if (next->path().filename().string().starts_with(prefix)) found.push_back(next->path());
  }
  std::ranges::sort(found, std::greater());
  return found;
}

/// The folders that a toolkit may be installed into, best first.
std::vector<fs::path> prefixes() {
  std::vector<fs::path> found;
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    found.push_back(base::path_from_environment(variable));
  }
  found.insert(found.end(), {FUSILE_CUDA_TOOLKIT, "/usr/local/cuda", "/opt/cuda"});
  std::ranges::copy(entries("/usr/local", "cuda-"), std::back_inserter(found));
  found.insert(found.end(), {base::path_from_environment("HOME") / ".local", "/usr/local"});
  // An unset variable must not stand for the current folder.
  std::erase_if(found, std::mem_fn(&fs::path::is_relative));
  return found;
}

std::vector<fs::path> library_folders() {
  std::vector<fs::path> folders;
  for (const fs::path& prefix : prefixes()) {
    folders.insert(folders.end(), {prefix / "lib64", prefix / "lib"});
    // pip gives each library a folder of its own for CUDA 12, and all of them one for CUDA 13.
    for (const fs::path& python : entries(prefix / "lib", "python3")) {
      for (const char* packages : {"site-packages", "dist-packages"}) {
        for (const fs::path& package : entries(python / packages / "nvidia")) {
          folders.push_back(package / "lib");
        }
      }
    }
  }
  return folders;
}

}  // namespace

std::vector<std::string> toolkit_libraries(std::string_view stem, int newest_major, int behind) {
  const std::vector<fs::path> folders = library_folders();
  std::vector<std::string> names;
  for (int major = newest_major; major >= oldest_major; --major) {
    const std::string name = fmt::format("lib{}.so.{}", stem, major - behind);
    names.push_back(name);
    for (const fs::path& folder : folders) {
      std::error_code is_missing;
      const std::string path = fs::canonical(folder / name, is_missing);
      if (!is_missing && std::ranges::count(names, path) == 0) names.push_back(path);
    }
  }
  return names;
}

}  // namespace fusile::cuda
