#include "io/csv_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "io/csv_cells.hpp"
#include "io/csv_parser.hpp"
#include "io/names.hpp"

namespace fusile::io {
namespace {

using row = std::vector<std::string>;

/// These many rows, after any that are skipped, decide the separator and the header.
constexpr std::int64_t sampled_rows = 200;

std::size_t filled_cells(const row& cells) { return cells.size() - std::ranges::count(cells, ""); }

bool has_word(const row& cells) {
  return std::ranges::any_of(
      cells, [](const std::string& text) { return read_cell(text, '.').kind == cell_kind::word; });
}

class sample : public csv_listener {
 public:
  sample(std::string_view text, char its_separator, std::int64_t skipped)
      : separator(its_separator), skipped_(skipped) {
    parse_csv(text, separator, *this);
    rows.pop_back();
    std::map<std::size_t, std::int64_t> widths;
    for (const row& cells : rows) {
      if (filled_cells(cells) > 0) ++widths[cells.size()];
    }
    for (const auto& [cells, count] : widths) {
      if (count >= rows_of_width) std::tie(width, rows_of_width) = std::pair(cells, count);
    }
  }

  void take_cell(std::string_view text) override {
    if (is_sampling()) rows.back().emplace_back(text);
  }

  void end_row() override {
    if (is_sampling()) rows.emplace_back();
    --skipped_;
  }

  /// A title, or a note such as `Exported;2024-05-01`, leaves most of its row empty.
  bool is_title(const row& cells) const {
    const bool reaches_end = cells.size() >= width && !cells[width - 1].empty();
    return has_word(cells) && !reaches_end && 2 * filled_cells(cells) <= width;
  }

  char separator;
  std::vector<row> rows{1};
  /// The most usual number of cells in a row.
  std::size_t width = 0;
  std::int64_t rows_of_width = 0;

 private:
  bool is_sampling() const { return skipped_ <= 0 && std::ssize(rows) <= sampled_rows; }

  std::int64_t skipped_;
};

/// The separator that gives the most rows one number of cells. A comma loses a tie, since it may be
/// a decimal mark.
sample sample_of(std::string_view text, const csv_options& options) {
  const std::int64_t skipped = options.skip_rows.value_or(0);
  if (options.separator) return {text, *options.separator, skipped};
  const auto merit = [](const sample& tried) { return tried.width > 1 ? tried.rows_of_width : 0; };
  sample best(text, '\t', skipped);
  for (const char separator : {';', '|', ','}) {
    if (sample tried(text, separator, skipped); merit(tried) > merit(best)) best = std::move(tried);
  }
  return best;
}

void check_is_text(std::string_view start) {
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    throw error("it is in UTF-16; save it as CSV in UTF-8");
  if (start.starts_with("PK\3\4"))
    throw error("it is a zip archive, such as a workbook; save the sheet as CSV");
  if (start.starts_with("\x1f\x8b")) throw error("it is compressed with gzip; unpack it first");
  if (start.find('\0') != std::string_view::npos)
    throw error("it holds NUL bytes, and so is not text in UTF-8");
}

/// As in pandas, a name that was taken gets a number.
std::vector<std::string> names_from(const row& header) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  std::map<std::string, int> copies;
  for (const std::string& text : header) {
    if (!is_utf8(text))
      fail("the column name {} is not in UTF-8; save the file as CSV in UTF-8", in_quotes(text));
    const std::string wanted =
        text.empty() ? fmt::format("col{}", names.size()) : unguarded_name(text);
    std::string name = wanted;
    while (!taken.insert(name).second) name = fmt::format("{}.{}", wanted, ++copies[wanted]);
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

csv_layout find_layout(std::string_view start, const csv_options& options) {
  check_is_text(start);
  const std::size_t mark = start.starts_with("\ufeff") ? 3 : 0;
  const sample found = sample_of(start.substr(mark), options);
  const auto is_blank = [](const row& cells) { return filled_cells(cells) == 0; };
  const auto first = std::ranges::find_if_not(found.rows, is_blank);
  const auto top =
      options.skip_rows ? first : std::find_if_not(first, found.rows.end(), [&](const row& cells) {
        return is_blank(cells) || found.is_title(cells);
      });
  if (top == found.rows.end()) throw error("no row at its start names columns or holds numbers");

  const bool has_header = options.header.value_or(has_word(*top));
  if (top != first && !has_header && !options.header) {
    fail(
        "{} may be a title above numbers with no header, or a header with too few cells; give {} "
        "or {}",
        in_quotes(first->front()), option_name("skip_rows"), option_name("separator"));
  }
  const auto last_filled = std::find_if(top->rbegin(), top->rend(),
                                        [](const std::string& text) { return !text.empty(); });
  const auto least_cells = static_cast<std::size_t>(top->rend() - last_filled);
  return {mark, found.separator,
          options.skip_rows.value_or(0) + (top - found.rows.begin()) + (has_header ? 1 : 0),
          names_from(has_header ? *top : row(top->size())), least_cells};
}

std::string option_name(std::string name) {
  std::string flag = name;
  std::ranges::replace(flag, '_', '-');
  return fmt::format("the option {} (--{})", name, flag);
}

}  // namespace fusile::io
