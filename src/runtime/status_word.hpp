#pragma once

#include <cstdint>

namespace fusile::runtime {

/// Where a step's kernels report faults; see `op::report`. It starts as zeros, and is only written
/// to if something is wrong.
///
/// Vulkan does not promise atomics of 64 bits. So a GPU keeps the greatest of the faults that are
/// small as signed numbers, such as nearly all bad indices, and any one of the others.
struct status_word {
  std::uint32_t greatest_positive = 0;
  /// The low half. The high half is all ones.
  std::uint32_t greatest_negative = 0;
  std::uint64_t any_fault = 0;

  /// 0 if nothing was reported.
  std::uint64_t fault() const {
    if (greatest_negative != 0) return std::uint64_t{UINT32_MAX} << 32U | greatest_negative;
    return any_fault != 0 ? any_fault : greatest_positive;
  }
};

}  // namespace fusile::runtime
