#include <chrono>

#include "base/fail.hpp"
#include "base/overloaded.hpp"
#include "gpu/accessors.hpp"
#include "gpu/program.hpp"
#include "plan/arrange.hpp"

namespace fusile::gpu {
namespace {

/// A driver reports the end of a kernel some microseconds after its mail has arrived.
constexpr std::chrono::milliseconds polling_time{2};

/// A vendor's library gets the first chance, and then a portable kernel. Routines with neither are
/// never asked for, since the front end has portable forms of them.
void prepare_library_call(const job& work, graph::routine name) {
  if (vendor_launch call = work.device.prepare_vendor_call(work.planned)) {
    work.commands.add(std::move(call));
    return;
  }
  switch (name) {
    case graph::routine::matrix_product: return prepare_product(work);
    case graph::routine::mtgp32: return prepare_mtgp32(work);
    case graph::routine::fourier_pass: return prepare_fourier_pass(work);
    case graph::routine::sparse_product: return prepare_sparse_product(work);
    case graph::routine::cholesky_panel:
    case graph::routine::substitution:
    case graph::routine::lu_panel:
    case graph::routine::qr_panel:
    case graph::routine::jacobi_sweeps: return prepare_panel(work);
    default: fail("this device has no library for the step: {}", summary(work.planned));
  }
}

class engine final : public runtime::engine {
 public:
  explicit engine(std::unique_ptr<driver> device)
      : device_(std::move(device)), serials_(*device_, queue_), pace_(*device_) {}

  runtime::queue& queue() override { return queue_; }

  std::unique_ptr<runtime::prepared_step> prepare(const plan::step& planned,
                                                  plan::alignment aligned,
                                                  runtime::kernel_cache& kernels) override {
    auto commands = std::make_unique<command_list>(
        *device_, queue_, serials_, pace_,
        planned.first_fold() != nullptr ? plan::with_merged_axes(planned) : planned);
    const job work{commands->planned,
                   aligned,
                   commands->traits,
                   *device_,
                   kernels,
                   *commands,
                   serials_.tile_status_address()};
    std::visit(overloaded{[&](const plan::map&) { prepare_map(work); },
                          [&](const plan::fold&) { prepare_reduce(work); },
                          [&](const plan::row_stages&) { prepare_row_stages(work); },
                          [&](const plan::scan&) { prepare_scan(work); },
                          [&](const plan::scatter&) { prepare_scatter(work); },
                          [&](const plan::sort&) { prepare_sort(work); },
                          [&](const plan::library_call& called) {
                            prepare_library_call(work, called.name);
                          }},
               planned.kind);
    commands->mailed = mailed_outputs(planned);
    return commands;
  }

  bool may_fail_after_writing() const override { return device_->traits().cuts_loops_short; }

  std::uint64_t read_mail(std::size_t number) override {
    const volatile std::uint64_t* halves = device_->mailbox().words + 2 * number;
    return halves[1] << 32U | (halves[0] & UINT32_MAX);
  }

  std::optional<std::uint64_t> poll_mail(std::size_t number) override {
    // Without that, the words may tear.
    if (!device_->traits().has_forward_progress) return {};
    queue_.flush();
    const volatile std::uint64_t* halves = device_->mailbox().words + 2 * number;
    const auto has_arrived = [&] {
      return halves[0] >> 32U == serials_.latest() && halves[1] >> 32U == serials_.latest();
    };
    if (!has_arrived()) device_->prepare_to_poll();
    const auto deadline = std::chrono::steady_clock::now() + polling_time;
    while (!has_arrived()) {
      if (std::chrono::steady_clock::now() > deadline) return {};
    }
    return read_mail(number);
  }

 private:
  std::unique_ptr<driver> device_;
  ordered_queue queue_{*device_};
  launch_serials serials_;
  pacer pace_;
};

}  // namespace

std::unique_ptr<runtime::engine> make_engine(std::unique_ptr<driver> device) {
  return std::make_unique<engine>(std::move(device));
}

}  // namespace fusile::gpu
