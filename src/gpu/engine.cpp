#include <algorithm>
#include <chrono>

#include "gpu/accessors.hpp"
#include "gpu/driver.hpp"
#include "gpu/product.hpp"
#include "gpu/program.hpp"
#include "graph/fail.hpp"

namespace fusile::gpu {
namespace {

/// A driver reports the end of a kernel some microseconds after its echoes have arrived.
constexpr std::chrono::milliseconds polling_time{2};

/// False if the step has to be written again, for the traits that the driver has found.
bool try_to_run(const job& work) {
  const plan::step& planned = work.planned;
  try {
    if (planned.ends_in<plan::stores>()) run_map(work);
    if (planned.ends_in<plan::fold>()) run_reduce(work);
    if (planned.ends_in<plan::scan>()) run_scan(work);
    if (planned.ends_in<plan::scatter>()) run_scatter(work);
    if (planned.ends_in<plan::sort>()) run_sort(work);
    if (planned.ends_in<plan::product>()) run_product(work);
    if (planned.ends_in<plan::mtgp32_draw>()) run_mtgp32(work);
  } catch (const traits_corrected&) {
    return false;
  }
  return true;
}

class engine final : public runtime::engine {
 public:
  explicit engine(std::unique_ptr<driver> device)
      : device_(std::move(device)), ledger_(device_->allocate(ledger_bytes)) {
    if (!ledger_) fail<out_of_memory>("out of memory: the device has no room to be opened");
  }

  runtime::queue& queue() override { return *device_; }

  void run(const plan::step& planned, const runtime::bindings& buffers,
           runtime::kernel_cache& kernels, runtime::memory_pool& scratch) override {
    const job work{planned, buffers, *device_, kernels, scratch, next_serial(), ledger_->address()};
    echoed_ = 0;
    while (!try_to_run(work)) {
    }
    echoed_ = count_echoes(planned);
  }

  std::size_t echo_count() const override { return echoed_; }

  std::uint64_t await_echo(std::size_t number) override {
    const volatile std::uint64_t* halves = device_->window().words + 2 * number;
    if (!polls_until_arrived(halves)) device_->wait();
    return halves[1] << 32U | (halves[0] & UINT32_MAX);
  }

 private:
  /// Each round of numbers starts from a blank window and ledger, so nothing old passes for new.
  std::uint32_t next_serial() {
    if (serial_ == UINT32_MAX) {
      device_->wait();
      std::fill_n(device_->window().words, max_launch_words, 0);
      device_->clear({ledger_.get()}, ledger_bytes);
      serial_ = 0;
    }
    return ++serial_;
  }

  /// False if the device has to be waited for after all: it is slow, or its words may tear.
  bool polls_until_arrived(const volatile std::uint64_t* halves) {
    if (!device_->traits().has_forward_progress) return false;
    device_->flush();
    const auto deadline = std::chrono::steady_clock::now() + polling_time;
    while (halves[0] >> 32U != serial_ || halves[1] >> 32U != serial_) {
      if (std::chrono::steady_clock::now() > deadline) return false;
    }
    return true;
  }

  std::unique_ptr<driver> device_;
  std::unique_ptr<runtime::allocation> ledger_;
  std::size_t echoed_ = 0;
  std::uint32_t serial_ = UINT32_MAX;
};

}  // namespace

std::unique_ptr<runtime::engine> make_engine(std::unique_ptr<driver> device) {
  return std::make_unique<engine>(std::move(device));
}

}  // namespace fusile::gpu
