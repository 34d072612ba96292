#include "runtime/profiler.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "runtime/labels.hpp"

namespace fusile::runtime {
namespace {

/// Well past the caches of any device.
constexpr std::uint64_t measured_bytes = 512 << 20;
constexpr int measurements = 4;

/// The pending entries that a step computes, in order. One that only fills a temporary goes by the
/// step that it prepares.
std::set<std::uint32_t> entries_of(const plan::topological_order& order,
                                   const plan::schedule& planned, const plan::step& work) {
  std::vector<std::uint32_t> open;
  for (const plan::step* next = &work; open.empty() && next <= &planned.steps.back(); ++next) {
    for (const plan::output& result : next->outputs) {
      if (result.buffer.number < planned.owners.size())
        open.push_back(planned.owners[result.buffer.number].entry);
    }
  }
  std::set<std::uint32_t> found;
  while (!open.empty()) {
    const std::uint32_t number = open.back();
    open.pop_back();
    if (!found.insert(number).second) continue;
    for (const std::uint32_t input : order[number].inputs) {
      if (!order[input].has_buffer()) open.push_back(input);
    }
  }
  return found;
}

std::uint64_t bytes_of(const plan::step& work) {
  const auto* called = work.get<plan::library_call>();
  std::map<std::uint32_t, std::uint64_t> read;
  const auto add = [](std::uint64_t& total, const plan::buffer_ref& buffer, std::int64_t elements) {
    total = std::min<std::uint64_t>(total + elements * size_of(buffer.type),
                                    buffer.elements() * size_of(buffer.type));
  };
  const auto reached = [](const shape& lengths, const plan::access& at) {
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis < at.strides.size(); ++axis)
      count *= at.strides[axis] == 0 ? 1 : lengths[axis];
    return count;
  };
  for (std::size_t i = 0; const plan::source& input : work.sources) {
    const shape& lengths = called != nullptr ? called->source_lengths[i++] : work.lengths;
    const bool is_own_result = std::ranges::any_of(
        work.targets, [&](const plan::target& output) { return input.reads(output.buffer); });
    const bool is_held = is_own_result && work.get<plan::row_stages>() != nullptr;
    if (input.from == plan::source::kind::memory && !is_held)
      add(read[input.buffer.number], input.buffer, reached(lengths, input.at));
  }
  for (const plan::buffer_ref& table : work.tables)
    add(read[table.number], table, work.lengths.elements());

  std::uint64_t total = 0;
  for (const auto& [number, bytes] : read) total += bytes;
  for (const plan::target& output : work.targets) {
    std::uint64_t written = 0;
    add(written, output.buffer,
        called != nullptr ? output.buffer.elements() : work.lengths.elements());
    total += written;
  }
  return total;
}

traced_step described(const plan::topological_order& order, const plan::schedule& planned,
                      const plan::step& work) {
  traced_step made{.summary = summary(work), .bytes = bytes_of(work)};
  std::set<std::string> labels;
  for (const std::uint32_t number : entries_of(order, planned, work)) {
    const graph::node& computed = *order[number].node;
    if (computed.call_name == nullptr) continue;
    if (computed.label != 0) labels.insert(name_of_label(computed.label));
    if (std::ranges::count(made.operations, computed.call_name) == 0)
      made.operations.emplace_back(computed.call_name);
  }
  if (made.operations.empty()) made.operations.push_back(made.summary);
  made.label = fmt::format("{}", fmt::join(labels, " + "));
  return made;
}

}  // namespace

profiler::profiler(queue& device, const found_device& facts)
    : device_(device),
      device_id_(facts.id),
      clock_(is_tracing() ? device.make_clock() : nullptr),
      is_listened_to_(clock_ || device.shows_names()) {
  if (clock_) bandwidth_ = measured_bandwidth(facts.memory);
}

/// The bytes that the fastest of a few copies and clears reads and writes in a second. A driver may
/// leave either to an engine that is much slower than the memory.
double profiler::measured_bandwidth(std::uint64_t memory) {
  const std::uint64_t half = std::min(measured_bytes, memory / 16) / 128 * 64;
  const std::unique_ptr<allocation> room = device_.allocate(2 * half);
  if (!room) return 0;
  for (int turn = 0; turn < measurements; ++turn) {
    record_time();
    device_.clear({room.get()}, 2 * half);
    record_time();
    device_.copy({room.get(), half}, {room.get()}, half);
  }
  record_time();
  device_.wait();
  const std::vector<double> times = clock_->take_times();
  double best = 0;
  for (std::size_t i = 1; i < times.size(); ++i)
    best = std::max(best, static_cast<double>(2 * half) / (times[i] - times[i - 1]));
  return best;
}

void profiler::record_time() {
  device_.in_order([this] { clock_->record(); });
}

void profiler::begin(const plan::topological_order& order, const plan::schedule& planned,
                     const plan::step& work) {
  traced_step step = described(order, planned, work);
  if (lacks_point_ || 2 * untimed_.size() + 3 > device_clock::capacity) collect();
  device_.in_order([this, name = step.name()] { device_.native().name_launches(name); });
  if (!is_tracing()) return;
  untimed_.reserve(device_clock::capacity / 2);
  record_time();
  untimed_.push_back(std::move(step));
}

void profiler::end() noexcept {
  try {
    if (is_tracing()) record_time();
    device_.in_order([this] { device_.native().name_launches(""); });
  } catch (const std::exception&) {
    // The step has run, which must be recorded. The next call of the driver will fail too.
    lacks_point_ = true;
  }
}

void profiler::collect() {
  if (!clock_ || !is_tracing()) return;
  if (untimed_.empty()) return trace_steps(device_id_, bandwidth_, {});
  // One more point, on an idle device, ties its clock to the host's.
  device_.wait();
  const double now = trace_seconds();
  record_time();
  device_.wait();
  const double later = trace_seconds();
  const std::vector<double> times = clock_->take_times();
  std::vector<traced_step> steps = std::exchange(untimed_, {});
  steps.resize(std::min(steps.size(), (times.size() - 1) / 2));
  lacks_point_ = false;
  const double shift = (now + later) / 2 - times.back();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i].start = times[2 * i] + shift;
    steps[i].end = times[2 * i + 1] + shift;
  }
  trace_steps(device_id_, bandwidth_, steps);
}

}  // namespace fusile::runtime
