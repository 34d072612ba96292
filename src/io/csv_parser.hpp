#pragma once

#include <string>
#include <string_view>

// The syntax of CSV, which is libcsv's.
namespace fusile::io {

class csv_listener {
 public:
  virtual ~csv_listener() = default;
  /// Without its quotes, or the spaces around it.
  virtual void take_cell(std::string_view text) = 0;
  /// Also for a blank line.
  virtual void end_row() = 0;
};

/// Parses `text`, which starts a row and ends in a line break. Returns false if that lies inside
/// quotes.
bool parse_csv(std::string_view text, char separator, csv_listener& listener);

/// `text` in quotes.
std::string quoted_cell(std::string_view text);

}  // namespace fusile::io
