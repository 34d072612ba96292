#include "base/fail.hpp"
#include "cuda/devices.hpp"
#include "cuda/sharing.hpp"

// The whole back end, in a build without CUDA's headers.
namespace fusile::cuda {
namespace {

[[noreturn]] void refuse() {
  fail("Fusile was built without cuda.h and nvrtc.h; install the CUDA toolkit and build it again");
}

}  // namespace

runtime::discovery discover() { refuse(); }
std::string device_holding(std::uint64_t /*address*/) { refuse(); }
std::uint64_t bytes_from(runtime::queue& /*queue*/, std::uint64_t /*address*/) { refuse(); }
void run_after(runtime::queue& /*queue*/, CUstream_st* /*stream*/) { refuse(); }
void run_after(CUstream_st* /*stream*/, runtime::queue& /*queue*/) { refuse(); }

std::shared_ptr<runtime::allocation> borrow(
    runtime::queue& /*queue*/, std::uint64_t /*address*/,
    std::function<void()> /*release*/) {  // NOLINT(*-value-param)
  refuse();
}

}  // namespace fusile::cuda
