#include "runtime/device.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/descriptor.hpp"
#include "base/fail.hpp"
#include "plan/schedule.hpp"
#include "runtime/device_lost.hpp"
#include "runtime/exit.hpp"
#include "runtime/log.hpp"
#include "runtime/registry.hpp"

namespace fusile::runtime {
namespace {

/// The pending work behind a node is looked at whenever it has grown by about this many calls.
constexpr int growth_between_looks = 1024;

const graph::output& output_of(const graph::view& part) {
  return part.source->outputs[part.output];
}

bool is_pool_on() {
  const char* variable = std::getenv("FUSILE_POOL");
  const std::string_view setting = variable == nullptr ? "" : variable;
  if (!setting.empty() && setting != "off") {
    fail("FUSILE_POOL: '{}' is not a setting; use 'off', or leave it unset", setting);
  }
  return setting.empty();
}

}  // namespace

device::opened::opened(std::unique_ptr<runtime::engine> running, const found_device& facts)
    : engine(std::move(running)),
      memory(engine->queue(), facts.id, facts.memory, is_pool_on()),
      launcher(*engine, memory, facts) {}

void device::rethrow_unless_lost(const char* call) {
  try {
    throw;
  } catch (const device_lost& problem) {
    loss_ = problem.what();
    is_usable_ = false;
  } catch (const out_of_memory& problem) {
    fail<out_of_memory>("{}: {}", call, problem.what());
  } catch (const error& problem) {
    fail("{}: {}", call, problem.what());
  }
}

void device::throw_loss(const char* call) const {
  fail(
      "{}: device {} is lost, and its arrays with it ({}); use another device, or restart the "
      "program",
      call, facts_.id, loss_.value_or(""));
}

graph::node_ptr device::allocate(const char* call, const shape& lengths, dtype type) {
  const std::scoped_lock lock(mutex_);
  return on_behalf_of(call, [&] {
    std::shared_ptr<buffer> memory;
    with_room([&] { memory = open().memory.take(lengths.elements() * size_of(type)); });
    return stored_node(lengths, type, memory);
  });
}

void device::evaluate(const char* call, std::span<const graph::node_ptr> roots) {
  const auto is_started = [](const graph::node_ptr& root) { return root->has_memory.load(); };
  if (is_usable_ && std::ranges::all_of(roots, is_started) &&
      base::checked_mutex::bypass_scope(mutex_))
    return;
  const std::scoped_lock lock(mutex_);
  on_behalf_of(call, [&] {
    run_request(roots);
    open().engine->queue().flush();
  });
}

void device::record(const char* call, const graph::node_ptr& fresh) {
  if (fresh->call.is_generator) return;
  readers_.add(fresh);
  if (fresh->growth.load(std::memory_order_relaxed) < growth_between_looks) return;
  const std::scoped_lock lock(mutex_);
  on_behalf_of(call, [&] { run_finished_turns(fresh); });
}

void device::record_check(graph::node& checked, const graph::node_ptr& status) {
  readers_.add_companion(checked, status);
}

graph::node_ptr device::adopt(const char* call, std::shared_ptr<allocation> memory,
                              const shape& lengths, dtype type) {
  const std::scoped_lock lock(mutex_);
  auto held = std::make_shared<buffer>(std::move(memory));
  on_behalf_of(call, [&] {
    open().is_idle = false;
    held->ready_at = open().engine->queue().note_work();
  });
  return stored_node(lengths, type, std::move(held));
}

std::uint64_t device::lend(const graph::view& part) {
  const std::scoped_lock lock(mutex_);
  const location start = readable_location(output_of(part));
  buffer_of(output_of(part)).is_lent = true;
  buffer_of(output_of(part)).mailing_step = 0;
  return start.address() + part.map.offset * size_of(part.type());
}

void device::take_back(const graph::view& lent) {
  const std::scoped_lock lock(mutex_);
  buffer_of(output_of(lent)).ready_at = opened_->engine->queue().note_work();
  buffer_of(output_of(lent)).is_lent = false;
  opened_->is_idle = false;
}

queue& device::queue(const char* call) {
  const std::scoped_lock lock(mutex_);
  return *on_behalf_of(call, [&] { return &open().engine->queue().native(); });
}

std::optional<scalar> device::constant_of(const graph::node& asked) {
  if (is_stored(asked)) return {};
  const std::scoped_lock lock(mutex_);
  const auto* fixed = asked.get<graph::constant>();
  return fixed != nullptr ? std::optional(fixed->value) : std::nullopt;
}

std::optional<graph::view> device::original_of(const graph::view& copy) {
  if (is_stored(*copy.source)) return {};
  const std::scoped_lock lock(mutex_);
  const auto* operation = copy.source->get<graph::elementwise>();
  if (operation == nullptr || operation->code != graph::op::copy || !copy.is_identity()) return {};
  return copy.source->inputs.front();
}

bool device::is_foreign(const graph::view& part) {
  const std::scoped_lock lock(mutex_);
  return output_of(part).memory && output_of(part).memory->is_foreign;
}

std::vector<std::string> device::explain(std::span<const graph::node_ptr> roots) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> steps;
  for (const plan::schedule& planned : plan_without_running(roots)) {
    for (const plan::step& next : planned.steps)
      steps.push_back(to_string(next, planned.values.all()));
  }
  return steps;
}

void device::wait() {
  const std::scoped_lock lock(mutex_);
  if (!opened_ || loss_) return;
  on_behalf_of("synchronize", [&] {
    if (!opened_->is_idle) wait_without_lock("synchronize", opened_->engine->queue().latest());
    opened_->launcher.profiler().collect();
  });
}

void device::trim() {
  const std::scoped_lock lock(mutex_);
  if (opened_) on_behalf_of("trim", [&] { opened_->memory.trim(); });
}

void device::set_memory_limit(std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  on_behalf_of("set_memory_limit", [&] { open().memory.set_limit(bytes); });
}

void device::wait_at_exit() {
  const std::scoped_lock lock(mutex_);
  mutex_.wait_for_released_scopes();
  wait_unless_reset();
}

void device::close() {
  mutex_.close();
  wait_unless_reset();
}

void device::wait_unless_reset() {
  if (!opened_ || loss_) return;
  on_behalf_of("exit", [&] {
    try {
      wait_if_busy();
      opened_->launcher.profiler().collect();
    } catch (const device_reset& problem) {
      is_usable_ = false;
      loss_ = problem.what();
    }
  });
}

device::opened& device::open() {
  if (!opened_) {
    const loading_scope loading;
    const base::file_size_signal_guard guard;  // Drivers write caches of their own.
    opened_.emplace(facts_.open(), facts_);
    is_usable_ = true;
    wait_for_devices_at_exit();
  }
  return *opened_;
}

void device::wait_if_busy() {
  if (!opened_->is_idle) opened_->engine->queue().wait();
  opened_->is_idle = true;
}

}  // namespace fusile::runtime
