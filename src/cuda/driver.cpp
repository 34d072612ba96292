#include "cuda/driver.hpp"

#include <algorithm>
#include <vector>

#include "base/fail.hpp"
#include "cuda/context.hpp"
#include "cuda/cusolver.hpp"
#include "cuda/events.hpp"
#include "cuda/nvtx.hpp"
#include "gpu/transfers.hpp"

namespace fusile::cuda {
namespace {

using shared_context = std::shared_ptr<const context>;

/// For a call that starts work. If it finds no memory for that, it has queued nothing.
void check_started(CUresult result, std::string_view action) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY) check(result, action);
  check_queued(result, action);
}

class device_memory final : public runtime::allocation {
 public:
  device_memory(shared_context owner, CUdeviceptr address)
      : address_(std::move(owner), address, api().cuMemFree) {}

  std::uint64_t address() const override { return address_.get(); }

 private:
  owned<CUdeviceptr> address_;
};

class loaded_module final : public runtime::kernel {
 public:
  loaded_module(shared_context owner, CUmodule module)
      : module_(std::move(owner), module, api().cuModuleUnload) {
    check(api().cuModuleGetFunction(&entry_, module, "fusile"), "find a kernel in its module");
  }

  CUfunction entry() const { return entry_; }

 private:
  owned<CUmodule> module_;
  CUfunction entry_ = nullptr;
};

owned<CUstream> make_stream(const shared_context& owner) {
  const context::scope current(*owner);
  CUstream stream = nullptr;
  check(api().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "create a stream");
  return {owner, stream, api().cuStreamDestroy};
}

/// With unified addressing, which every 64-bit process has, it has one address on both sides.
class pinned_memory final : public runtime::allocation {
 public:
  pinned_memory(const shared_context& owner, std::size_t bytes)
      : first_(owner, allocated(*owner, bytes), api().cuMemFreeHost) {}

  std::uint64_t address() const override { return reinterpret_cast<std::uint64_t>(first_.get()); }
  std::byte* mapped() const override { return static_cast<std::byte*>(first_.get()); }

 private:
  static void* allocated(const context& owner, std::size_t bytes) {
    const context::scope current(owner);
    void* first = nullptr;
    check(api().cuMemHostAlloc(&first, bytes, CU_MEMHOSTALLOC_DEVICEMAP),
          "pin host memory for transfers");
    return first;
  }

  owned<void*> first_;
};

void queue_copy(CUstream stream, runtime::location destination, runtime::location source,
                std::size_t bytes) {
  check_started(api().cuMemcpyAsync(destination.address(), source.address(), bytes, stream),
                "copy memory");
}

/// Its callers make the context current.
class copy_stream final : public gpu::copy_queue {
 public:
  explicit copy_stream(const shared_context& owner) : stream_(make_stream(owner)) {
    while (ends_.size() < gpu::staging_slots) ends_.push_back(make_event(owner));
  }

  void start(std::size_t slot, runtime::location destination, runtime::location source,
             std::size_t bytes) override {
    queue_copy(stream_.get(), destination, source, bytes);
    check_queued(api().cuEventRecord(ends_[slot].get(), stream_.get()), "record an event");
  }

  void wait_for(std::size_t slot) override {
    check_queued(api().cuEventSynchronize(ends_[slot].get()), "finish a copy");
  }

 private:
  owned<CUstream> stream_;
  std::vector<owned<CUevent>> ends_;
};

class stream_driver final : public gpu::driver {
 public:
  stream_driver(CUdevice device, std::unique_ptr<nvrtc_compiler> compiler)
      : compiler_(std::move(compiler)), context_(std::make_shared<context>(device)) {
    check(api().cuDeviceTotalMem(&total_bytes_, device), "measure the device's memory");
    traits_.multiprocessors = attribute_of(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    traits_.threads_per_multiprocessor =
        attribute_of(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    traits_.cache_bytes = attribute_of(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    traits_.parallel_groups = traits_.multiprocessors;
    traits_.may_have_watchdog = attribute_of(device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
  }

  // Queued kernels still use the mailbox.
  ~stream_driver() override { context_->release(api().cuStreamSynchronize, stream_.get()); }

  work_stream stream() const { return {context_, stream_.get()}; }

  gpu::device_traits traits() const override { return traits_; }
  std::string prelude(const gpu::device_traits& /*assumed*/, bool /*uses_f64*/) const override {
    return cuda::prelude();
  }
  std::string identity() const override { return compiler_->identity(); }
  bool outlives_statics() const override { return compiler_->outlives_statics(); }

  gpu::host_mailbox mailbox() const override {
    return {reinterpret_cast<std::uint64_t*>(mailbox_.mapped()), mailbox_.address()};
  }

  std::vector<std::byte> compile(const std::string& source) override {
    api().process.check();
    return compiler_->compile(source);
  }

  std::unique_ptr<runtime::kernel> load(std::span<const std::byte> binary) override {
    const context::scope current(*context_);
    CUmodule module = nullptr;
    check(api().cuModuleLoadData(&module, binary.data()), "load a kernel");
    return std::make_unique<loaded_module>(context_, module);
  }

  std::unique_ptr<runtime::allocation> allocate(std::uint64_t bytes) override {
    const context::scope current(*context_);
    if (bytes > total_bytes_) return nullptr;
    CUdeviceptr address = 0;
    const CUresult result = api().cuMemAlloc(&address, std::max<std::uint64_t>(bytes, 1));
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    check(result, "allocate memory");
    return std::make_unique<device_memory>(context_, address);
  }

  void upload(runtime::location destination, std::span<const std::byte> bytes) override {
    const context::scope current(*context_);
    transfers_.upload(destination, bytes);
  }

  void download(runtime::location source, std::span<std::byte> bytes) override {
    const context::scope current(*context_);
    transfers_.download(source, bytes);
  }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    return transfers_.allocate_pinned(bytes);
  }

  void copy(runtime::location destination, runtime::location source, std::uint64_t bytes) override {
    const context::scope current(*context_);
    queue_copy(stream_.get(), destination, source, bytes);
  }

  void clear(runtime::location start, std::uint64_t bytes) override {
    const context::scope current(*context_);
    check_started(api().cuMemsetD32Async(start.address(), 0, bytes / 4, stream_.get()),
                  "clear memory");
  }

  void launch(const runtime::kernel& code, std::uint64_t groups,
              std::span<const std::uint64_t> parameters) override {
    const context::scope current(*context_);
    // The kernel has one argument, its `Params`, which the driver copies before it returns.
    void* argument = const_cast<std::uint64_t*>(parameters.data());
    check_started(
        api().cuLaunchKernel(static_cast<const loaded_module&>(code).entry(),
                             static_cast<unsigned>(groups), 1, 1, gpu::group_size, 1, 1,
                             /*sharedMemBytes=*/0, stream_.get(), &argument, /*extra=*/nullptr),
        "launch a kernel");
  }

  gpu::vendor_launch prepare_vendor_call(const plan::step& planned) override {
    switch (planned.get<plan::library_call>()->name) {
      case graph::routine::matrix_product: return blas_.prepare_product(planned);
      case graph::routine::cholesky:
      case graph::routine::lu:
      case graph::routine::triangular_solve:
      case graph::routine::qr:
      case graph::routine::eigh:
      case graph::routine::svd: return solver_.prepare(planned);
      default: return {};
    }
  }

  // Queued work starts by itself. But the caller may read the mailbox next, which a fork or a reset
  // takes away.
  void flush() override { context_->check_alive(); }

  std::shared_ptr<gpu::fence> end_of_work() override { return fences_.at_end_of(stream_.get()); }

  std::unique_ptr<runtime::device_clock> make_clock() override {
    return cuda::make_clock(context_, stream_.get());
  }
  bool shows_names() const override { return has_nvtx_listener(); }
  void name_launches(const std::string& name) override {
    name.empty() ? end_nvtx_range() : begin_nvtx_range(name);
  }

  // Under WSL 2 the driver gathers launches into batches, and a query sends the last one off.
  void prepare_to_poll() override {
    const context::scope current(*context_);
    const CUresult result = api().cuStreamQuery(stream_.get());
    if (result != CUDA_ERROR_NOT_READY) check_queued(result, "start the device's work");
  }

  void wait() override {
    const context::scope current(*context_);
    check_queued(api().cuStreamSynchronize(stream_.get()), "finish the device's work");
  }

 private:
  std::unique_ptr<nvrtc_compiler> compiler_;
  shared_context context_;
  std::size_t total_bytes_ = 0;
  gpu::device_traits traits_ = cuda::traits();
  pinned_memory mailbox_{context_, 8 * gpu::max_launch_words};
  owned<CUstream> stream_ = make_stream(context_);
  fence_maker fences_{context_};
  gpu::transfers transfers_{
      std::make_unique<copy_stream>(context_), std::make_unique<copy_stream>(context_),
      [this](std::size_t bytes) { return std::make_unique<pinned_memory>(context_, bytes); }};
  cublas blas_{context_, stream_.get(), *compiler_};
  cusolver solver_{context_, stream_.get(), *compiler_, blas_};
};

}  // namespace

std::unique_ptr<gpu::driver> make_driver(CUdevice device,
                                         std::unique_ptr<nvrtc_compiler> compiler) {
  return std::make_unique<stream_driver>(device, std::move(compiler));
}

work_stream stream_of(runtime::queue& driver) {
  return dynamic_cast<stream_driver&>(driver).stream();
}

}  // namespace fusile::cuda
