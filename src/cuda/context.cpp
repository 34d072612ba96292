#include "cuda/context.hpp"

#include "runtime/device_lost.hpp"

namespace fusile::cuda {
namespace {

/// Leaves `id` alone, or makes it 0, if nothing is allocated at `address`.
CUresult read_buffer_id(CUdeviceptr address, unsigned long long& id) {
  CUpointer_attribute which = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  void* place = &id;
  return api().cuPointerGetAttributes(1, &which, &place, address);
}

[[noreturn]] void fail_reset() {
  throw runtime::device_reset("the program has reset it, as cudaDeviceReset does");
}

}  // namespace

void check_queued(CUresult result, std::string_view action) {
  if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED) fail_reset();
  try {
    check(result, action);
  } catch (const error& problem) {
    throw runtime::device_lost(problem.what());
  }
}

context::context(CUdevice device) : device_(device) {
  api().process.check();
  check(api().cuDevicePrimaryCtxRetain(&handle_, device), "open the device");
  CUresult result = api().cuCtxPushCurrent(handle_);
  if (result == CUDA_SUCCESS) {
    result = api().cuMemAlloc(&witness_, 1);
    if (result == CUDA_SUCCESS) result = read_buffer_id(witness_, witness_id_);
    leave();
  }
  if (result != CUDA_SUCCESS) api().cuDevicePrimaryCtxRelease(device_);
  check(result, "open the device");
}

context::~context() {
  release(api().cuMemFree, witness_);
  if (!api().process.in_child()) api().cuDevicePrimaryCtxRelease(device_);
}

void context::check_alive() const {
  api().process.check();
  unsigned long long id = 0;
  check_queued(read_buffer_id(witness_, id), "find its memory");
  if (id != witness_id_) fail_reset();
}

bool context::try_to_enter() const noexcept {
  unsigned long long id = 0;
  return !api().process.in_child() && read_buffer_id(witness_, id) == CUDA_SUCCESS &&
         id == witness_id_ && api().cuCtxPushCurrent(handle_) == CUDA_SUCCESS;
}

context::scope::scope(const context& entered) {
  entered.check_alive();
  check_queued(api().cuCtxPushCurrent(entered.handle_), "enter the device's context");
}

context::scope::~scope() { leave(); }

void context::leave() noexcept {
  CUcontext left = nullptr;
  api().cuCtxPopCurrent(&left);
}

}  // namespace fusile::cuda
