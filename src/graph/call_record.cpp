#include "graph/call_record.hpp"

#include <atomic>
#include <utility>

#include "graph/node.hpp"

namespace fusile::graph {
namespace {

std::atomic<std::uint64_t> calls_made = 0;

/// Temporaries die together, at the end of their expression. So a handle that has outlived the
/// death of another was a variable.
struct statement_tracker {
  std::uint64_t latest_call = 0;
  /// The last two calls after which any handle died.
  std::uint64_t latest_release = 0;
  std::uint64_t release_before = 0;
  std::uint16_t statement = 0;
  bool has_ended = false;
};
thread_local statement_tracker statements;

std::uint64_t hash_of(const function& code) {
  std::uint64_t hash = code.body.size();
  for (const instruction& line : code.body) {
    hash = 31 * hash + (static_cast<std::uint64_t>(line.code) << 32U | line.operands[0]);
  }
  return hash;
}

std::uint64_t hash_of_kind(const node& made) {
  return made.visit(
      [](const elementwise& operation) { return static_cast<std::uint64_t>(operation.code); },
      [](const closure& traced) { return hash_of(traced.body); },
      [](const reduction& reducing) {
        return mixed(hash_of(reducing.fold.combine), reducing.axes.to_ulong());
      },
      [](const scan& scanning) { return hash_of(scanning.combine.body); },
      [](const auto& /*other*/) { return std::uint64_t{0}; });
}

/// Which axes are broadcast, and whether the input is computed or generated.
std::uint64_t hash_of(const view& input) {
  std::uint64_t bits = input.source->call.is_generator ? 3 : 2;
  for (const std::int64_t stride : input.map.strides) bits = 2 * bits + (stride == 0 ? 1 : 0);
  return bits;
}

}  // namespace

call_record record_call(const node& made) {
  if (made.inputs.empty()) return {.is_generator = made.is_generator()};
  std::uint64_t hash = mixed(made.kind.index(), hash_of_kind(made) << 8U);
  hash = mixed(hash, static_cast<std::uint64_t>(made.outputs.front().type));
  for (const view& input : made.inputs) hash = mixed(hash, hash_of(input));
  statement_tracker& thread = statements;
  thread.latest_call = calls_made.fetch_add(1, std::memory_order_relaxed) + 1;
  if (std::exchange(thread.has_ended, false)) ++thread.statement;
  return {.serial = thread.latest_call,
          .hash = static_cast<std::uint32_t>(hash),
          .statement = thread.statement,
          .is_write = made.writes_over_input()};
}

void record_release(const call_record& released) noexcept {
  if (released.is_generator) return;
  statement_tracker& thread = statements;
  if (thread.latest_release != thread.latest_call) {
    thread.release_before = std::exchange(thread.latest_release, thread.latest_call);
  }
  thread.has_ended = thread.has_ended || released.serial <= thread.release_before;
}

std::uint64_t latest_serial() { return calls_made.load(std::memory_order_relaxed); }

}  // namespace fusile::graph
