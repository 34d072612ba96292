#include "runtime/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/descriptor.hpp"
#include "graph/fail.hpp"
#include "plan/schedule.hpp"
#include "runtime/device_lost.hpp"
#include "runtime/exit.hpp"
#include "runtime/log.hpp"
#include "runtime/registry.hpp"

namespace fusile::runtime {
namespace {

const buffer& buffer_of(const graph::node& holder, std::size_t output) {
  if (holder.is_lent) fail("an array that this reads is lent out; end the loan first");
  return *static_cast<const buffer*>(holder.results[output].get());
}

std::uint64_t address_of(const plan::slot& stored) {
  return stored.node ? buffer_of(*stored.node, stored.output).at().address() : 0;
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
    : engine(std::move(running)), memory(engine->queue(), facts.id, facts.memory, is_pool_on()) {}

template <class Work>
auto device::on_behalf_of(const char* call, const Work& work) {
  try {
    if (!loss_) return work();
  } catch (const device_lost& problem) {
    loss_ = problem.what();
  } catch (const out_of_memory& problem) {
    fail<out_of_memory>("{}: {}", call, problem.what());
  } catch (const error& problem) {
    fail("{}: {}", call, problem.what());
  }
  fail(
      "{}: device {} is lost, and its arrays with it ({}); use another device, or restart the "
      "program",
      call, facts_.id, *loss_);
}

graph::node_ptr device::upload(const char* call, std::span<const std::byte> bytes,
                               const shape& lengths, dtype type) {
  const std::scoped_lock lock(mutex_);
  return on_behalf_of(call, [&] {
    const std::shared_ptr<buffer> memory = open().memory.take(bytes.size());
    open().echoed.clear();
    open().is_idle = false;
    open().engine->queue().upload(memory->at(), bytes);
    auto made = std::make_shared<graph::node>(graph::stored{}, lengths, dtypes{type});
    made->store({memory});
    return made;
  });
}

void device::download(const char* call, const graph::view& part, std::span<std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  on_behalf_of(call, [&] {
    run_all({&part.source, 1});
    const std::uint64_t skipped = part.map.offset * size_of(part.type());
    const location source = buffer_of(*part.source, part.output).at(skipped);
    opened& state = open();
    if (const auto echo = std::ranges::find(state.echoed, source.address());
        echo != state.echoed.end()) {
      const std::uint64_t bits = state.engine->await_echo(echo - state.echoed.begin());
      std::memcpy(bytes.data(), &bits, bytes.size());
    } else {
      state.engine->queue().download(source, bytes);
      state.is_idle = true;
    }
  });
}

void device::evaluate(const char* call, std::span<const graph::node_ptr> roots) {
  const std::scoped_lock lock(mutex_);
  on_behalf_of(call, [&] {
    run_all(roots);
    open().engine->queue().flush();
  });
}

void device::bound_pending_work(const char* call, graph::node& fresh) {
  if (fresh.weight_bound <= graph::max_pending_weight) return;

  const std::scoped_lock lock(mutex_);
  while ((fresh.weight_bound = pending_weight(fresh)) > graph::max_pending_weight) {
    const auto weight = [](const graph::view& input) {
      return input.source->inputs.empty() ? 0 : pending_weight(*input.source);
    };
    const graph::view& heaviest = *std::ranges::max_element(fresh.inputs, {}, weight);
    if (heaviest.source->inputs.empty()) return;
    on_behalf_of(call, [&] {
      run_all({&heaviest.source, 1});
      open().engine->queue().flush();
    });
  }
}

graph::node_ptr device::adopt(const char* call, std::shared_ptr<allocation> memory,
                              const shape& lengths, dtype type) {
  const std::scoped_lock lock(mutex_);
  on_behalf_of(call, [&] {
    // The address may have been the pool's, before a trim.
    open().echoed.clear();
    open().is_idle = false;
  });
  auto made = std::make_shared<graph::node>(graph::stored{}, lengths, dtypes{type});
  made->store({std::make_shared<buffer>(std::move(memory))});
  made->is_foreign = true;
  return made;
}

std::uint64_t device::lend(const graph::view& part) {
  const std::scoped_lock lock(mutex_);
  const location start = buffer_of(*part.source, part.output).at();
  part.source->is_lent = true;
  opened_->echoed.clear();
  return start.address() + part.map.offset * size_of(part.type());
}

void device::take_back(graph::node& lent) {
  const std::scoped_lock lock(mutex_);
  lent.is_lent = false;
  opened_->is_idle = false;
}

queue& device::queue(const char* call) {
  const std::scoped_lock lock(mutex_);
  return *on_behalf_of(call, [&] { return &open().engine->queue(); });
}

bool device::is_stored(const graph::node& asked) {
  const std::scoped_lock lock(mutex_);
  return asked.is_stored();
}

std::vector<std::string> device::explain(std::span<const graph::node_ptr> roots) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> steps;
  for (const plan::step& next : plan::make_schedule(roots).steps) steps.push_back(to_string(next));
  return steps;
}

void device::wait() {
  const std::scoped_lock lock(mutex_);
  if (opened_ && !loss_) on_behalf_of("synchronize", [&] { wait_if_busy(); });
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
  wait_unless_reset();
}

void device::close() {
  mutex_.lock();
  wait_unless_reset();
}

void device::wait_unless_reset() {
  if (!opened_ || loss_) return;
  on_behalf_of("exit", [&] {
    try {
      wait_if_busy();
    } catch (const device_reset& problem) {
      loss_ = problem.what();
    }
  });
}

device::opened& device::open() {
  if (!opened_) {
    const loading_scope loading;
    const base::file_size_signal_guard guard;  // Drivers write caches of their own.
    opened_.emplace(facts_.open(), facts_);
    wait_for_devices_at_exit();
  }
  return *opened_;
}

void device::wait_if_busy() {
  if (!opened_->is_idle) opened_->engine->queue().wait();
  opened_->is_idle = true;
}

void device::run_all(std::span<const graph::node_ptr> roots) {
  if (std::ranges::all_of(roots, &graph::node::is_stored)) return;

  plan::schedule planned = schedules_.schedule_for(roots);
  for (graph::node* recomputable : planned.fused) recomputable->was_fused = true;
  // Moved out, so that each step lets go of its inputs before the next takes memory.
  for (plan::step& next : planned.steps) run(plan::step(std::move(next)));
}

void device::run(const plan::step& planned) {
  if (is_logging(log_level::steps)) log(fmt::format("{}: {}", facts_.id, summary(planned)));
  opened& state = open();

  bindings addresses;
  addresses.sources.reserve(planned.sources.size());
  for (const plan::source& input : planned.sources) {
    addresses.sources.push_back(address_of(input.buffer));
  }
  for (const plan::slot& table : planned.tables) addresses.tables.push_back(address_of(table));

  std::vector<std::shared_ptr<void>> results;
  for (const auto& [result, at, reuses] : planned.targets) {
    results.push_back(reuses ? reuses->node->results[reuses->output]
                             : state.memory.take(result.elements() * size_of(result.type())));
    addresses.targets.push_back(static_cast<buffer*>(results.back().get())->at().address());
  }

  // A step may overwrite its inputs, so once it has run, recording that must not fail.
  small_vector<std::pair<graph::node*, std::vector<std::shared_ptr<void>>>, 4> finished;
  for (auto first = results.begin(); first != results.end();) {
    graph::node& made = *planned.targets[first - results.begin()].buffer.node;
    finished.emplace_back(&made, std::vector(first, first + std::ssize(made.types)));
    first += std::ssize(made.types);
  }
  state.echoed.clear();
  state.echoed.reserve(addresses.targets.size());

  state.is_idle = false;
  try {
    state.engine->run(planned, addresses, state.kernels, state.memory);
  } catch (const out_of_memory&) {
    // Kernels and vendors' libraries take device memory too, which the pool's reserve may hold.
    state.memory.trim();
    state.engine->run(planned, addresses, state.kernels, state.memory);
  }
  state.echoed.assign(addresses.targets.end() - state.engine->echo_count(),
                      addresses.targets.end());
  for (auto& [made, buffers] : finished) made->store(std::move(buffers));
}

}  // namespace fusile::runtime
