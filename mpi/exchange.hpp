#pragma once

#include <fusile/array.hpp>

#include "group.hpp"

// All that moves the elements of arrays between ranks. Each function is collective.
namespace fusile::mpi::detail {

/// The rows from `first` up to `end`.
struct row_range {
  std::int64_t count() const { return std::max<std::int64_t>(end - first, 0); }
  friend bool operator==(const row_range&, const row_range&) = default;

  std::int64_t first = 0;
  std::int64_t end = 0;
};

shape with_rows(shape lengths, std::int64_t rows);
core::array rows_of(const core::array& x, const row_range& part);

/// Runs of rows, of which there is at least one, end to end. It is lazy.
core::array joined_runs(group& ranks, std::vector<core::array> runs);

/// Sends each rank its range of the rows of `x`, and gives all that arrive, in the order of their
/// senders. `arriving` has their number from each. The rows that stay are not computed.
core::array exchange(const char* call, group& ranks, const core::array& x,
                     const std::vector<row_range>& leaving,
                     const std::vector<std::int64_t>& arriving);

/// The rows of every rank's `x`, of which each has so many.
core::array rows_of_all(const char* call, group& ranks, const core::array& x,
                        const std::vector<std::int64_t>& counts);

/// Gives every rank `fold` of the ranks' `partials`. Those have one shape, and `fold` gets each as
/// a matrix with a row for each rank that `contributes`, whose columns it must keep apart. The
/// order is that of the ranks, so results repeat.
using column_fold = std::function<core::array(const std::vector<core::array>&)>;
core::array combine(const char* call, group& ranks, const std::vector<core::array>& partials,
                    const std::vector<bool>& contributes, const column_fold& fold);

}  // namespace fusile::mpi::detail
