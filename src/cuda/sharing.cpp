#include "cuda/sharing.hpp"

#include "base/fail.hpp"
#include "cuda/driver.hpp"
#include "cuda/events.hpp"

namespace fusile::cuda {
namespace {

/// Zero for memory that the driver does not know.
template <class Value>
Value attribute_of(CUdeviceptr address, CUpointer_attribute which) {
  Value value{};
  void* place = &value;
  check(api().cuPointerGetAttributes(1, &which, &place, address), "describe the pointer");
  return value;
}

class borrowed_memory final : public runtime::allocation {
 public:
  borrowed_memory(work_stream reader, std::uint64_t address, std::function<void()> release)
      : reader_(std::move(reader)), address_(address), release_(std::move(release)) {}

  // On the host, as the user's stream may be gone by now, and `release` need not use it.
  ~borrowed_memory() override {
    reader_.owner->release(api().cuStreamSynchronize, reader_.handle);
    if (release_) release_();
  }

  std::uint64_t address() const override { return address_; }

 private:
  work_stream reader_;
  std::uint64_t address_;
  std::function<void()> release_;
};

void order(const std::shared_ptr<const context>& owner, CUstream earlier, CUstream later) {
  const context::scope current(*owner);
  // The driver keeps a destroyed event until the waits on it are over.
  const owned<CUevent> finished = make_event(owner);
  check(api().cuEventRecord(finished.get(), earlier), "record an event on the stream");
  check(api().cuStreamWaitEvent(later, finished.get(), 0), "make a stream wait");
}

}  // namespace

std::string device_holding(std::uint64_t address) {
  api().process.check();
  check(api().cuInit(0), "start");
  if (attribute_of<unsigned>(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) != CU_MEMORYTYPE_DEVICE &&
      attribute_of<unsigned>(address, CU_POINTER_ATTRIBUTE_IS_MANAGED) == 0) {
    fail("{:#x} is not in a CUDA device's memory; for host memory, use asarray", address);
  }
  return fmt::format("cuda{}", attribute_of<int>(address, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL));
}

std::uint64_t bytes_from(runtime::queue& queue, std::uint64_t address) {
  const context::scope current(*stream_of(queue).owner);
  return attribute_of<CUdeviceptr>(address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) +
         attribute_of<std::size_t>(address, CU_POINTER_ATTRIBUTE_RANGE_SIZE) - address;
}

std::shared_ptr<runtime::allocation> borrow(runtime::queue& queue, std::uint64_t address,
                                            std::function<void()> release) {
  return std::make_shared<borrowed_memory>(stream_of(queue), address, std::move(release));
}

void run_after(runtime::queue& queue, CUstream_st* stream) {
  const auto [owner, own] = stream_of(queue);
  order(owner, stream, own);
}

void run_after(CUstream_st* stream, runtime::queue& queue) {
  const auto [owner, own] = stream_of(queue);
  order(owner, own, stream);
}

}  // namespace fusile::cuda
