#pragma once

#include <span>
#include <string_view>

#include "cpu/ir_writer.hpp"
#include "cpu/tile.hpp"
#include "plan/step.hpp"

namespace fusile::cpu {

/// The bits of each number in a state.
using scan_state = std::array<std::uint64_t, plan::max_scan_values>;

/// How far a scan has come in a block of tiles. `tile::states` points to it.
struct scan_progress {
  /// The address of each target. If null, the kernel only totals and counts.
  const std::uint64_t* targets = nullptr;

  /// Where the next results go. In a scan without flags, every element counts as flagged.
  std::int64_t flagged = 0;
  std::int64_t unflagged = 0;

  /// The length of the targets. Flagged elements that do not fit are only counted.
  std::int64_t capacity = 0;

  /// The total of all earlier blocks, and that of this block so far. They are kept apart because a
  /// large float sum would swallow the small ones added to it. Operators have no identity, so
  /// either may be missing.
  std::int64_t has_prefix = 0;
  std::int64_t has_running = 0;
  scan_state prefix{};
  scan_state running{};

  /// The total up to and with the previous element, if there is one.
  scan_state previous{};
};

/// A `tile_function` that takes a tile's elements in order.
inline constexpr std::string_view scan_name = "scan";

/// Replaces `later` with the total of both states. The tile has one lane, and only its constants
/// matter.
using join_function = void (*)(const tile*, const std::uint64_t* earlier, std::uint64_t* later);
inline constexpr std::string_view join_name = "join";

void define_scan(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns);

}  // namespace fusile::cpu
