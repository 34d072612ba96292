#include "cpu/llvm_api.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/host_memory.hpp"

namespace fusile::cpu::llvm {
namespace {

/// The first version whose IR has opaque pointers by default.
constexpr int oldest_version = 15;

/// The loader cannot list libraries, so names are tried from well past the present version.
constexpr int newest_version = 40;

/// The address space that libLLVM 19 takes, with the libraries that it needs.
constexpr std::uint64_t library_bytes = 192 << 20;

#if defined(__x86_64__)
constexpr std::string_view host_architecture = "X86";
#elif defined(__aarch64__)
constexpr std::string_view host_architecture = "AArch64";
#else
#error "The CPU back end supports x86-64 and AArch64"
#endif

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

runtime::shared_library load_newest() {
  std::vector<std::string> names;
  for (int version = newest_version; version >= oldest_version; --version) {
    names.push_back(fmt::format("libLLVM.so.{}.1", version));
    names.push_back(fmt::format("libLLVM-{}.so.1", version));
    names.push_back(fmt::format("libLLVM-{}.so", version));
  }
  // If it only just fits, the constructors of its static objects abort.
  if (base::address_space_left() && std::ranges::none_of(names, is_loaded)) {
    require_address_space(library_bytes);
  }
  try {
    return runtime::shared_library(names);
  } catch (const fusile::error&) {
    require_address_space(2 * library_bytes);
    fail("no libLLVM of version {} or later could be loaded; install one, such as libllvm19",
         oldest_version);
  }
}

}  // namespace

api::api() : library_(load_newest()) {}

const api& api::get() {
  // Never destroyed, as the destructor of a user's static object may still run kernels.
  static const api* const loaded = new api;
  return *loaded;
}

int api::version() const { return std::stoi(name().substr(name().find_first_of("0123456789"))); }

void api::initialize_host_target() const {
  for (const char* part : {"TargetInfo", "Target", "TargetMC", "AsmPrinter"}) {
    const std::string symbol = fmt::format("LLVMInitialize{}{}", host_architecture, part);
    library_.function<void (*)()>(symbol.c_str())();
  }
}

}  // namespace fusile::cpu::llvm
