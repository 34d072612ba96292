#include "cpu/llvm_api.hpp"

#include <fmt/format.h>

#include "runtime/llvm_library.hpp"

namespace fusile::cpu::llvm {
namespace {

#if defined(__x86_64__)
constexpr std::string_view host_architecture = "X86";
#elif defined(__aarch64__)
constexpr std::string_view host_architecture = "AArch64";
#else
#error "The CPU back end supports x86-64 and AArch64"
#endif

}  // namespace

api::api() : library_(runtime::load_llvm()) {}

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
