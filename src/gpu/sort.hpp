#pragma once

#include "gpu/program.hpp"

namespace fusile::gpu {

/// A sort that is being prepared. Each pass moves every column between its target and one spare
/// copy. Kernels get the columns' addresses as further tables, and see only their widths.
class sort_job {
 public:
  explicit sort_job(const job& whole);
  sort_job(const sort_job&) = delete;
  sort_job& operator=(const sort_job&) = delete;

  /// What to build the programs on.
  const job& work() const { return work_; }

  const plan::sort& kind() const { return *whole_.planned.get<plan::sort>(); }
  std::uint64_t count() const { return planned_.lengths.elements(); }
  std::size_t columns() const { return planned_.sources.size(); }
  std::size_t bytes_of(std::size_t column) const { return size_of(planned_.sources[column].type); }

  /// Whether positions need 64 bits. Below that, the sum of two fits in 32.
  bool is_wide() const { return count() >= (1ULL << 31U); }

  /// Whether any target has its source's buffer.
  bool is_in_place() const;

  /// `params.order` of kernels/sort_keys.kernel.
  std::uint64_t order() const;

  /// `text` after kernels/sort_keys.kernel and `write_functions`, for tiles of `items` a thread.
  skeleton skeleton_for(std::string_view text, std::uint64_t items,
                        std::vector<named_constant> constants,
                        std::function<std::string()> write_functions) const;

  /// Expressions for the addresses that a pass reads and writes.
  std::string from(std::size_t column) const;
  std::string to(std::size_t column) const;

  /// An expression for the bits that a pass reads at `position` of a column.
  std::string load(std::size_t column, std::string_view position) const;

  /// `Key load_key(position)`, `Columns load_columns(position)` and `store_columns(position,
  /// Columns)`.
  std::string write_column_moves() const;

  /// Takes the spare copy if it is needed, and readies the first of `passes`. If their number is
  /// odd, that one writes to the targets.
  void begin(std::uint64_t passes);

  /// Readies the pass that reads what the last one wrote.
  void turn();

 private:
  const job& whole_;
  /// Sorts share their kernels if they differ only in direction, or in types of one width.
  plan::step planned_;
  job work_;
  std::vector<launch_word> spares_;
  bool writes_targets_ = false;
};

/// Whether plain keys are few enough for it, and leave their buffer.
bool suits_rank_sort(const sort_job& sorting);
void prepare_rank_sort(sort_job& sorting);

/// Whether the device has the shared memory for it.
bool can_radix_sort(const sort_job& sorting);
void prepare_radix_sort(sort_job& sorting);

void prepare_merge_sort(sort_job& sorting);

/// For a step with two axes.
void prepare_row_sort(sort_job& sorting);

}  // namespace fusile::gpu
