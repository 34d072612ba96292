#include "runtime/shared_library.hpp"

#include <dlfcn.h>

#include "base/fail.hpp"
#include "runtime/exit.hpp"

namespace fusile::runtime {

shared_library::shared_library(const std::vector<std::string>& names) {
  const loading_scope loading;
  std::string first_reason;
  for (const std::string& candidate : names) {
    if (void* handle = dlopen(candidate.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE)) {
      handle_.reset(handle, dlclose);
      name_ = candidate;
      return;
    }
    const std::string reason = dlerror();
    if (first_reason.empty()) first_reason = reason;
  }
  if (names.size() == 1) fail("{}", first_reason);
  fail("{} (also tried {} other names, down to {})", first_reason, names.size() - 1, names.back());
}

bool shared_library::outlives_statics() const { return runtime::outlives_statics(handle_.get()); }

void* shared_library::address_of(const char* symbol) const {
  void* address = dlsym(handle_.get(), symbol);
  if (address == nullptr) fail("{} has no function {}; it may be too old", name_, symbol);
  return address;
}

}  // namespace fusile::runtime
