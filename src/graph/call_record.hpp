#pragma once

#include <cstdint>

namespace fusile::graph {

struct node;

/// What is known of the call that made a node. It never changes, so it needs no lock.
struct call_record {
  /// Rises from call to call, over all threads and devices. It is 0 for a node without inputs.
  std::uint64_t serial = 0;
  /// Equal for calls that differ only in their data, scalars, sizes and offsets, as those of one
  /// line in a loop do.
  std::uint32_t hash = 0;
  /// Changes wherever the thread has overwritten a variable or left the scope of one, and so is
  /// equal for the calls of one assignment.
  std::uint16_t statement = 0;
  /// Whether the node has no inputs, and is computed from an element's position.
  bool is_generator = false;
  /// Whether it changes some elements of its first input.
  bool is_write = false;
};

/// Numbers a node that is being constructed.
call_record record_call(const node& made);

/// Notes that this thread has dropped the last handle of a node.
void record_release(const call_record& released) noexcept;

/// The serial number of the latest call so far.
std::uint64_t latest_serial();

/// A hash of `hash` and then `word`.
constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
  const std::uint64_t product = (hash ^ word) * 0x9E37'79B9'7F4A'7C15U + 1;
  return product ^ product >> 29U;
}

}  // namespace fusile::graph
