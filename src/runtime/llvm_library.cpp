#include "runtime/llvm_library.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/host_memory.hpp"

namespace fusile::runtime {
namespace {

/// The first version whose IR has opaque pointers by default.
constexpr int oldest_version = 15;

/// The loader cannot list libraries, so names are tried from well past the present version.
constexpr int newest_version = 40;

/// The address space that libLLVM 19 takes, with the libraries that it needs.
constexpr std::uint64_t library_bytes = 192 << 20;

void require_address_space(std::uint64_t bytes) {
  if (const auto left = base::address_space_left(); left && *left < bytes) {
    fail<out_of_memory>("out of memory: ulimit leaves {} MiB, which is too little for libLLVM",
                        *left >> 20);
  }
}

/// As by a Vulkan driver.
bool is_loaded(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) dlclose(handle);
  return handle != nullptr;
}

}  // namespace

shared_library load_llvm() {
  std::vector<std::string> names;
  for (int version = newest_version; version >= oldest_version; --version) {
#ifdef __APPLE__
    // Homebrew keeps each version in a folder that the loader does not search.
    for (const char* prefix : {"/opt/homebrew", "/usr/local"}) {
      names.push_back(fmt::format("{}/opt/llvm@{}/lib/libLLVM.dylib", prefix, version));
    }
    names.push_back(fmt::format("libLLVM-{}.dylib", version));
#else
    names.push_back(fmt::format("libLLVM.so.{}.1", version));
    names.push_back(fmt::format("libLLVM-{}.so.1", version));
    names.push_back(fmt::format("libLLVM-{}.so", version));
#endif
  }
  // If it only just fits, the constructors of its static objects abort.
  if (base::address_space_left() && std::ranges::none_of(names, is_loaded)) {
    require_address_space(library_bytes);
  }
  try {
    return shared_library(names);
  } catch (const fusile::error&) {
    require_address_space(2 * library_bytes);
    fail("no libLLVM of version {} or later could be loaded; install one, such as libllvm19",
         oldest_version);
  }
}

}  // namespace fusile::runtime
