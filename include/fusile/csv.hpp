#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fusile/npy.hpp>

// Tables of numbers in CSV files; see docs/csv.md.
namespace fusile::core {

struct table {
  /// A view of one column. Throws unless there is one of that name.
  array column(std::string_view name) const;

  std::vector<std::string> names;
  /// A matrix, with a column for each name.
  array values;
  /// The file's other columns, which hold text.
  std::vector<std::string> left_out = {};
};

/// What is left open is found from the file.
struct csv_options {
  /// The columns to load, in this order. By default, all that hold numbers.
  std::vector<std::string> columns = {};
  std::optional<char> separator = {};
  /// A point or a comma. The other may then separate thousands.
  std::optional<char> decimal = {};
  /// Whether the first row names the columns. By default it does unless it has only numbers.
  std::optional<bool> header = {};
  /// How many rows come before the header.
  std::optional<std::int64_t> skip_rows = {};
  /// Whether an integer that `f64` cannot hold is rounded. By default it is an error.
  bool round = false;
};

/// The numbers as `f64`, with NaN for empty cells and NA. Throws, naming the row and the cell, for
/// a word in a column of numbers or a row of the wrong length, and where the file could be read in
/// two ways.
table load_csv(const std::string& path, const csv_options& options = {},
               const device& where = default_device());

inline table load_csv(const std::string& path, const device& where) {
  return load_csv(path, {}, where);
}

template <detail::path_like Path>
table load_csv(const Path& path, const csv_options& options = {},
               const device& where = default_device()) {
  return load_csv(path.string(), options, where);
}

/// Writes a header and numbers that read back exactly, and treats an existing file as `save` does.
/// A name that a spreadsheet would take for a formula or a number gets an apostrophe, which
/// `load_csv` removes.
void save_csv(const std::string& path, const table& contents);

template <detail::path_like Path>
void save_csv(const Path& path, const table& contents) {
  save_csv(path.string(), contents);
}

}  // namespace fusile::core
