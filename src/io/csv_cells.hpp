#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What the text of one cell stands for.
namespace fusile::io {

enum class cell_kind : std::uint8_t {
  missing,
  word,
  /// The same number whatever the decimal mark is.
  plain,
  /// A number only if the mark is a point, or only if it is a comma.
  needs_point,
  needs_comma,
  /// One of two numbers, as 1.234 and 1,234 are.
  doubtful_point,
  doubtful_comma,
};
inline constexpr std::size_t cell_kinds = 7;

struct cell {
  cell_kind kind;
  /// Under the decimal mark that was assumed. NaN if that gives no number.
  double value;
  /// Whether it is an integer that `value` is not.
  bool is_rounded = false;
};

cell read_cell(std::string_view text, char decimal);

/// A column's name as a cell that a spreadsheet keeps as text, and back.
std::string guarded_name(const std::string& name);
std::string unguarded_name(const std::string& text);

}  // namespace fusile::io
