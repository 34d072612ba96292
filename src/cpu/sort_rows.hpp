#pragma once

#include <array>
#include <vector>

#include "cpu/job.hpp"

namespace fusile::cpu {

/// The rows from `first` to below `end`.
struct row_range {
  std::int64_t first;
  std::int64_t end;

  std::int64_t size() const { return end - first; }
};

/// The three places where a sort's rows may lie. A source may be its own target, so rows go from
/// the sources to the spare copy first, and then to and fro between that and the targets.
enum class side : std::uint8_t { sources, spare, targets };

constexpr side next_after(side from) { return from == side::spare ? side::targets : side::spare; }

/// The columns of a sort on each side.
class sort_rows {
 public:
  /// Asks for the spare copy, as the step's first pieces of scratch memory. They are empty unless
  /// it `is_used`.
  static void request_spare_copy(const job& work, bool is_used = true);

  sort_rows(const plan::step& planned, const runtime::launch_arguments& arguments);

  row_range all() const { return {0, count_}; }

  /// The bytes of an element of each column.
  std::span<const std::int64_t> widths() const { return widths_; }

  /// The address of each column.
  std::byte* const* columns(side where) const {
    return columns_[static_cast<std::size_t>(where)].data();
  }

  std::byte* element(side where, std::size_t column, std::int64_t row) const {
    return columns(where)[column] + row * widths_[column];
  }

  void copy(row_range rows, side from, side to) const;

 private:
  std::int64_t count_;
  std::vector<std::int64_t> widths_;
  std::array<std::vector<std::byte*>, 3> columns_;
};

}  // namespace fusile::cpu
