#pragma once

#include <fusile/csv.hpp>

// What the start of a CSV file says about the rest. Errors here give only the cause.
namespace fusile::io {

struct csv_layout {
  /// The bytes of a byte-order mark.
  std::size_t start = 0;
  char separator = ',';
  /// The rows before the first of data: titles, blank ones and the header.
  std::int64_t leading_rows = 0;
  /// Distinct, and never empty.
  std::vector<std::string> names;
  /// How many cells a row has at least. Any later columns have no name in the file, and may be the
  /// doing of a separator at the end of each line.
  std::size_t least_cells = 0;
};

/// `start` ends in a line break.
csv_layout find_layout(std::string_view start, const csv_options& options);

/// An option of `csv_options`, as errors name it.
std::string option_name(std::string name);

}  // namespace fusile::io
