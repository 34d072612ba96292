#include "fake_cuda.hpp"

#include <sys/mman.h>

#include <clocale>
#include <cstdlib>
#include <cstring>
#include <map>

#include <cuda.h>
#include <nvrtc.h>

// One library that stands in for CUDA's driver, NVRTC and cuBLAS, for faults that the real ones do
// not give on demand. It compiles nothing and runs nothing.
namespace {

struct allocation {
  std::size_t bytes;
  unsigned long long id;
};

// Never destroyed, like the real driver's.
auto& allocations = *new std::map<CUdeviceptr, allocation>;
auto& pinned = *new std::map<void*, std::size_t>;
unsigned long long last_id = 0;
bool was_reset = false;

void reset();

/// For a call on a stream, event or module. After a reset those dangle, and the real driver
/// crashes.
CUresult use_handle() {
  if (was_reset) std::abort();
  return CUDA_SUCCESS;
}

template <class T, class U>
CUresult give(T* place, U value) {
  *place = value;
  return CUDA_SUCCESS;
}

template <class T, class U>
nvrtcResult tell(T* place, U value) {
  *place = value;
  return NVRTC_SUCCESS;
}

nvrtcResult tell_text(char* place, const char* text) {
  std::memcpy(place, text, std::strlen(text) + 1);
  return NVRTC_SUCCESS;
}

}  // namespace

extern "C" {

fake_cuda_state fake_cuda{.reset = reset};

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return give(version, fake_cuda.driver_version); }
CUresult cuGetErrorString(CUresult, const char** text) { return give(text, "a fault"); }
CUresult cuDeviceGetCount(int* count) { return give(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int) { return give(device, 0); }
CUresult cuDeviceGetName(char* name, int, CUdevice) { return give(name, 'F'); }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice) { return give(bytes, 1ULL << 34); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  if (which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) return give(value, 20);
  if (which == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) return give(value, 1536);
  const auto [major, minor] = std::div(fake_cuda.architecture, 10);
  if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, major);
  return give(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? minor : 0);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) { return give(context, nullptr); }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext*) { return CUDA_SUCCESS; }

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  // As with the real driver, addresses are given out again after a reset.
  *address = (allocations.empty() ? 0 : allocations.rbegin()->first) + (1ULL << 36);
  allocations[*address] = {bytes, ++last_id};
  fake_cuda.allocated_bytes += bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  fake_cuda.allocated_bytes -= allocations.extract(address).mapped().bytes;
  return use_handle();
}

CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned) {
  *address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pinned[*address] = bytes;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned, CUpointer_attribute*, void** places,
                                CUdeviceptr address) {
  const auto found = allocations.find(address);
  return give(static_cast<unsigned long long*>(*places),
              found == allocations.end() ? 0 : found->second.id);
}

CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void**, void**) {
  if (fake_cuda.allocated_bytes > fake_cuda.room) return CUDA_ERROR_OUT_OF_MEMORY;
  ++fake_cuda.launches;
  return use_handle();
}

CUresult cuModuleLoadData(CUmodule*, const void* code) {
  fake_cuda.last_module = static_cast<const char*>(code);
  return use_handle();
}

CUresult cuStreamQuery(CUstream) {
  ++fake_cuda.queries;
  use_handle();
  return CUDA_ERROR_NOT_READY;
}

CUresult cuMemFreeHost(void*) { return use_handle(); }
CUresult cuMemcpyAsync(CUdeviceptr, CUdeviceptr, std::size_t, CUstream) { return use_handle(); }
CUresult cuMemsetD32Async(CUdeviceptr, unsigned, std::size_t, CUstream) { return use_handle(); }
CUresult cuModuleGetFunction(CUfunction*, CUmodule, const char*) { return use_handle(); }
CUresult cuModuleUnload(CUmodule) { return use_handle(); }
CUresult cuStreamCreate(CUstream*, unsigned) { return use_handle(); }
CUresult cuStreamDestroy(CUstream) { return use_handle(); }
CUresult cuStreamSynchronize(CUstream) { return use_handle(); }
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { return use_handle(); }
CUresult cuEventCreate(CUevent*, unsigned) { return use_handle(); }
CUresult cuEventDestroy(CUevent) { return use_handle(); }
CUresult cuEventQuery(CUevent) { return use_handle(); }
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent, CUevent) { return give(milliseconds, 1); }
CUresult cuEventRecord(CUevent, CUstream) { return use_handle(); }
CUresult cuEventSynchronize(CUevent) { return use_handle(); }

nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = 12;
  return tell(minor, 4);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram, int, const char* const* options) {
  fake_cuda.last_target = options[0];
  std::setlocale(LC_ALL, "C");  // as the real one of this version does
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram*, const char*, const char*, int, const char* const*,
                               const char* const*) {
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram*) { return NVRTC_SUCCESS; }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return tell(count, 1); }
nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  return tell(architectures, fake_cuda.nvrtc_architecture);
}
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram, std::size_t* size) {
  return tell(size, sizeof "cubin");
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram, char* code) { return tell_text(code, "cubin"); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram, std::size_t* size) { return tell(size, sizeof "PTX"); }
nvrtcResult nvrtcGetPTX(nvrtcProgram, char* code) { return tell_text(code, "PTX"); }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram, std::size_t* size) { return tell(size, 1); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram, char* log) { return tell(log, 0); }
const char* nvrtcGetErrorString(nvrtcResult) { return "a fault"; }

int cublasCreate_v2(void**) {
  constexpr int not_initialized = 1;
  return fake_cuda.allocated_bytes > fake_cuda.room ? not_initialized : 0;
}

int cublasGemmStridedBatchedEx(void*, int, int, int, int, int, const void*, CUdeviceptr, int, int,
                               long long, CUdeviceptr, int, int, long long, const void*,
                               CUdeviceptr, int, int, long long, int, int compute_type, int) {
  fake_cuda.last_compute_type = compute_type;
  return use_handle();
}

int cublasDestroy_v2(void*) { return use_handle(); }
int cublasSetStream_v2(void*, CUstream) { return 0; }
int cublasSetMathMode(void*, int) { return 0; }
const char* cublasGetStatusString(int) { return "a fault"; }

}  // extern "C"

namespace {

void reset() {
  for (const auto& [address, bytes] : pinned) mprotect(address, bytes, PROT_NONE);
  allocations.clear();
  was_reset = true;

  // The program starts the context again, and its first allocation gets an old address.
  CUdeviceptr own = 0;
  cuMemAlloc(&own, 1);
}

}  // namespace
