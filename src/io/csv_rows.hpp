#pragma once

#include <array>
#include <functional>
#include <span>

#include "io/csv_cells.hpp"
#include "io/csv_layout.hpp"
#include "io/files.hpp"

// The rows of a CSV file, read on all threads. Errors here give only the cause.
namespace fusile::io {

/// How often something was seen, and where first. Rows count from 1, as in a spreadsheet.
struct sighting {
  void add(std::int64_t its_row, std::string_view its_text);
  /// `later` counts its rows after so many.
  void add(const sighting& later, std::int64_t rows_before);

  std::int64_t count = 0;
  std::int64_t row = 0;
  std::string text;
};

struct column_tally {
  const sighting& of(cell_kind kind) const { return kinds.at(static_cast<std::size_t>(kind)); }

  std::array<sighting, cell_kinds> kinds;
  sighting rounded;
};

struct csv_tally {
  std::vector<column_tally> columns;
  /// With the blank ones and the header, and without.
  std::int64_t all_rows = 0;
  std::int64_t data_rows = 0;
};

/// How to turn cells into numbers.
struct csv_reading {
  std::vector<std::size_t> columns;
  char decimal = '.';

  friend bool operator==(const csv_reading&, const csv_reading&) = default;
};

/// Up to about `bytes` from `offset` on, to the end of a line. Past the end of the file, nothing.
std::string read_lines(const input_file& file, std::uint64_t offset, std::uint64_t bytes);

/// Counts the kinds of all cells up to about the byte `end`, and passes on the numbers of the
/// chosen columns, a few whole rows at a time. Throws for a row of the wrong length.
csv_tally read_rows(const input_file& file, const csv_layout& layout, const csv_reading& how,
                    std::uint64_t end, const std::function<void(std::span<const double>)>& take);

}  // namespace fusile::io
