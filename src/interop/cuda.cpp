#include <fusile/cuda.hpp>
#include <fusile/detail/vector_storage.hpp>

#include "base/fail.hpp"
#include "cuda/sharing.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "ops/sharing.hpp"
#include "runtime/device.hpp"
#include "runtime/log.hpp"

namespace fusile {
namespace {

constexpr const char* wrap_call = "cuda::wrap";
constexpr const char* lend_call = "cuda::lend";

bool is_cuda(const device& where) { return where.id().starts_with("cuda"); }

template <class Work>
auto naming_call(const char* call, const Work& work) {
  try {
    return work();
  } catch (const error& problem) {
    fail("{}: {}", call, problem.what());
  }
}

runtime::queue& queue_for_lending(const device& where) {
  if (!is_cuda(where)) {
    fail("{}: the elements are on {}, not on a CUDA device; make them on cuda0, or move them there",
         lend_call, where.id());
  }
  return where.state().queue(lend_call);
}

/// No pointer tells where these are.
array wrap_nothing(const shape& lengths, dtype type) {
  const device where = naming_call(
      wrap_call, [] { return is_cuda(default_device()) ? default_device() : device("cuda0"); });
  return ops::add_array(wrap_call, where, graph::constant{false}, lengths, type);
}

}  // namespace

array cuda::wrap(const void* pointer, const shape& lengths, dtype type, stream_handle stream,
                 std::function<void()> release) {
  ops::check_shape(wrap_call, lengths);
  if (is_complex(type)) {
    const array pairs =
        wrap(pointer, {lengths.elements(), 2}, component_type(type), stream, std::move(release));
    return ops::deinterleaved(wrap_call, pairs).reshape(lengths);
  }
  const auto address = reinterpret_cast<std::uint64_t>(pointer);
  const std::uint64_t bytes = lengths.elements() * size_of(type);
  if (bytes == 0) {
    array nothing = wrap_nothing(lengths, type);
    if (release) release();
    return nothing;
  }
  if (address % size_of(type) != 0) {
    fail("{}: {} is not a multiple of {}, as the address of an {} must be", wrap_call, pointer,
         size_of(type), type);
  }

  const device where = naming_call(wrap_call, [&] { return device(device_holding(address)); });
  runtime::queue& queue = where.state().queue(wrap_call);
  naming_call(wrap_call, [&] {
    if (const std::uint64_t available = bytes_from(queue, address); available < bytes) {
      fail("shape {} of {} takes {} bytes, but the allocation ends {} bytes after {}", lengths,
           type, bytes, available, pointer);
    }
    run_after(queue, stream);
  });
  const std::uint64_t skipped = address % ops::buffer_alignment;
  return ops::adopt(wrap_call, where, borrow(queue, address - skipped, std::move(release)), skipped,
                    lengths, type);
}

struct detail::cuda_loan::state {
  state(array& values, CUstream_st* borrower)
      : queue(queue_for_lending(values.device())),
        stream(borrower),
        type(values.dtype()),
        memory(lend_call, values) {
    naming_call(lend_call, [&] { cuda::run_after(stream, queue); });
  }

  ~state() {
    try {
      cuda::run_after(queue, stream);
    } catch (const error& problem) {
      runtime::log(fmt::format("{}: at the end of a loan: {}", lend_call, problem.what()));
    }
  }

  runtime::queue& queue;
  CUstream_st* stream;
  dtype type;
  ops::loan memory;
};

detail::cuda_loan::cuda_loan(array& values, CUstream_st* stream)
    : state_(std::make_unique<state>(values, stream)) {}

detail::cuda_loan::cuda_loan(vector_storage& elements, CUstream_st* stream) {
  columns values = elements.read_all(lend_call);
  // The vector must not count as a reader, nor keep the pages that it has fetched.
  elements.release();
  try {
    state_ = std::make_unique<state>(values.front(), stream);
  } catch (...) {
    elements.assign(lend_call, values);
    throw;
  }
  elements.assign(lend_call, values);
}

detail::cuda_loan::cuda_loan(cuda_loan&& other) noexcept = default;
detail::cuda_loan& detail::cuda_loan::operator=(cuda_loan&& other) noexcept = default;
detail::cuda_loan::~cuda_loan() = default;

void* detail::cuda_loan::data() const {
  if (!state_) fail("data: this loan was moved from");
  return reinterpret_cast<void*>(state_->memory.address());
}

void* detail::cuda_loan::data(dtype expected) const {
  void* start = data();
  if (state_->type != expected) fail("data: the loan is of {}, not {}", state_->type, expected);
  return start;
}

}  // namespace fusile
