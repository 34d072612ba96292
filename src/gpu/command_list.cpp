#include "gpu/command_list.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/overloaded.hpp"
#include "runtime/counters.hpp"
#include "runtime/device_lost.hpp"
#include "runtime/memory_pool.hpp"
#include "runtime/status_word.hpp"

namespace fusile::gpu {
namespace {

std::uint64_t number_for(const launch_word::term& wanted,
                         const runtime::launch_arguments& arguments, std::uint64_t serial) {
  switch (wanted.from) {
    case launch_word::origin::value: return arguments.values[wanted.number];
    case launch_word::origin::buffer: return arguments.addresses[wanted.number];
    case launch_word::origin::scratch: return arguments.scratch[wanted.number].address();
    case launch_word::origin::serial: break;
  }
  return serial;
}

using bound_list = small_vector<double, 8>;

/// The magnitude of each integer scalar, or 0 if it is too large to count turns, as seeds are.
bound_list possible_bounds(const plan::step& planned, const runtime::launch_arguments& arguments) {
  bound_list bounds;
  for (const auto& [type, bits] : planned.scalars) {
    if (is_float(type) || type == boolean) continue;
    const std::size_t unused_bits = 64 - 8 * size_of(type);
    const auto value = static_cast<std::int64_t>(arguments.value(bits) << unused_bits);
    const double magnitude = std::abs(static_cast<double>(value >> unused_bits));
    bounds.push_back(magnitude <= UINT32_MAX ? magnitude : 0);
  }
  return bounds;
}

}  // namespace

launch_serials::launch_serials(driver& device, ordered_queue& queue)
    : device_(device), queue_(queue), tile_status_(device.allocate(tile_status_bytes)) {
  if (!tile_status_) fail<out_of_memory>("out of memory: the device has no room to be opened");
}

std::uint32_t launch_serials::next() {
  if (serial_ == UINT32_MAX) {
    queue_.wait();
    serial_ = 0;
  }
  // Each round of numbers starts from blank memory, so nothing old passes for new.
  if (serial_ == 0) {
    std::fill_n(device_.mailbox().words, max_launch_words, 0);
    queue_.clear({tile_status_.get()}, tile_status_bytes);
  }
  return ++serial_;
}

void command_list::launch(const runtime::launch_arguments& arguments) {
  if (!is_tried_) try_out_kernels();
  const std::uint64_t serial = serials_.next();
  for (std::size_t number = 0; number < commands_.size(); ++number) {
    pacer::progress done;
    // Even a step that fails halfway leaves its memory in use.
    queue_.note_work();
    try {
      queue(commands_[number], arguments, serial, done);
    } catch (const out_of_memory&) {
      // A launch may need memory for its threads' stacks, and a vendor's library for its workspace.
      try {
        arguments.pool.trim();
        queue(commands_[number], arguments, serial, done);
      } catch (const out_of_memory& problem) {
        const bool has_written = number >= first_unrepeatable_ || done.groups_done > 0;
        if (has_written) throw runtime::device_lost(problem.what());
        throw;
      }
    }
  }
}

void command_list::try_out_kernels() {
  if (device_.traits() != traits) throw runtime::outdated_preparation();
  for (const runtime::kernel_future& code : kernels) {
    if (device_.needs_trial(*code->get())) queue_.drain();
    device_.try_out(*code->get());
  }
  is_tried_ = true;
}

void command_list::queue_kernel(kernel_launch& record, const runtime::launch_arguments& arguments,
                                std::uint64_t serial, pacer::progress& done) {
  // Only now, so that an array which is far too large is refused for its size.
  if (record.load.groups > max_launch_groups) {
    fail("launch: {} workgroups are past the limit of {}; split the work", record.load.groups,
         max_launch_groups);
  }
  std::array<std::uint64_t, max_launch_words> words;
  std::ranges::copy(record.parameters.constants, words.begin());
  for (const auto& [place, term] : record.parameters.terms) {
    words[place] += term.scale * number_for(term, arguments, serial);
  }
  workload load = record.load;
  const auto bounds = load.has_loop ? possible_bounds(planned, arguments) : bound_list();
  load.bounds = bounds;
  if (record.estimate == nullptr) record.estimate = &pace_.estimate_for(record.code);
  const auto used = std::span(words).first(record.parameters.constants.size());
  // While there is a backlog, its thread alone uses the estimates.
  std::optional<piece> first;
  if (!queue_.has_backlog()) first = pace_.next_piece(*record.estimate, load, done);
  if (first && !(first->is_timed && device_.allows_background_launches())) {
    pace_.launch(*record.code->get(), *record.estimate, load, *first, used, done);
  } else {
    queue_.defer([&pace = pace_, &estimate = *record.estimate, code = record.code, load, bounds,
                  first, done, parameters = std::vector(used.begin(), used.end())]() mutable {
      load.bounds = bounds;
      pace.launch(*code->get(), estimate, load,
                  first ? *first : pace.next_piece(estimate, load, done), parameters, done);
    });
  }
  runtime::count_launch();
}

void command_list::queue(command& next, const runtime::launch_arguments& arguments,
                         std::uint64_t serial, pacer::progress& done) {
  const auto launch_kernel = [&](kernel_launch& record) {
    queue_kernel(record, arguments, serial, done);
  };
  const auto clear = [&](clear_scratch zeroed) {
    queue_.clear(arguments.scratch[zeroed.number], scratch_bytes[zeroed.number]);
  };
  const auto check = [&](check_loops checked) {
    runtime::status_word status;
    queue_.wait();
    device_.download(arguments.scratch[checked.number],
                     std::as_writable_bytes(std::span(&status, 1)));
    if (status.fault() == 0) return;
    fail(
        "this version of lavapipe leaves a kernel's loops after about 65,535 turns, and a "
        "traced loop needs more; use the cpu device, or a newer Mesa");
  };
  std::visit(
      overloaded{launch_kernel, clear, check, [&](const vendor_launch& call) { call(arguments); }},
      next);
}

}  // namespace fusile::gpu
