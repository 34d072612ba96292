#include "io/csv_rows.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "io/csv_parser.hpp"
#include "runtime/threads.hpp"

// Threads parse chunks that end at line breaks. A break may lie inside quotes, which shows only
// when the chunk before it has been parsed. That one is then parsed again at twice the length.
namespace fusile::io {
namespace {

constexpr std::uint64_t chunk_bytes = 1 << 20;
constexpr std::uint64_t longest_row = 64 << 20;
constexpr std::size_t longest_excerpt = 40;

/// A line break is looked for in so many bytes first, so that only the threads read whole chunks.
constexpr std::uint64_t usual_row = 4 << 10;

std::string bytes_of(const input_file& file, std::uint64_t start, std::uint64_t end) {
  std::string text(end - start, '\0');
  file.read(start, std::as_writable_bytes(std::span(text)));
  return text;
}

std::string lines_of(const input_file& file, std::uint64_t start, std::uint64_t end) {
  std::string text = bytes_of(file, start, end);
  if (end == file.size() && !text.empty() && !text.ends_with('\n')) text += '\n';
  return text;
}

/// The end of a line that lies about `bytes` after `offset`, or that of the file.
std::uint64_t end_of_lines(const input_file& file, std::uint64_t offset, std::uint64_t bytes) {
  for (std::uint64_t searched = std::min(usual_row, bytes);; searched = bytes) {
    if (offset + bytes >= file.size()) return file.size();
    const std::uint64_t first = offset + bytes - searched;
    const std::string text = bytes_of(file, first, offset + bytes);
    // A return at the very end may be the first half of a break.
    const std::size_t last =
        text.find_last_of("\r\n", text.size() - (text.ends_with('\r') ? 2 : 1));
    if (last != std::string::npos) return first + last + 1;
    if (searched < bytes) continue;
    if (bytes >= longest_row) fail("a line is longer than the limit of {} MiB", longest_row >> 20);
    bytes *= 2;
  }
}

class chunk : public csv_listener {
 public:
  chunk(std::uint64_t its_start, std::uint64_t its_end, const csv_layout& layout,
        const csv_reading& how, std::int64_t skipped_rows)
      : start(its_start),
        end(its_end),
        layout_(&layout),
        how_(&how),
        skipped_rows_(skipped_rows),
        row_(layout.names.size(), NAN) {
    tally.columns.resize(row_.size());
  }

  void parse(const input_file& file) {
    is_whole = parse_csv(lines_of(file, start, end), layout_->separator, *this);
  }

  void take_cell(std::string_view written) override {
    const std::size_t column = cells_++;
    if (written.empty() || tally.all_rows < skipped_rows_) return;
    last_filled_ = cells_;
    if (column >= row_.size()) return;
    const cell found = read_cell(written, how_->decimal);
    row_[column] = found.value;
    column_tally& seen = tally.columns[column];
    seen.kinds.at(static_cast<std::size_t>(found.kind)).add(tally.all_rows + 1, written);
    if (found.is_rounded) seen.rounded.add(tally.all_rows + 1, written);
  }

  void end_row() override {
    ++tally.all_rows;
    if (last_filled_ > 0) {
      if (cells_ < layout_->least_cells || last_filled_ > row_.size())
        misfit.add(tally.all_rows, std::to_string(cells_));
      for (const std::size_t column : how_->columns) numbers.push_back(row_[column]);
      std::ranges::fill(row_, NAN);
      ++tally.data_rows;
    }
    cells_ = last_filled_ = 0;
  }

  std::uint64_t start;
  std::uint64_t end;
  bool is_whole = false;
  csv_tally tally;
  std::vector<double> numbers;
  /// Rows of the wrong length, with that length as their text.
  sighting misfit;

 private:
  const csv_layout* layout_;
  const csv_reading* how_;
  std::int64_t skipped_rows_;
  std::vector<double> row_;
  std::size_t cells_ = 0;
  std::size_t last_filled_ = 0;
};

void append(csv_tally& total, const chunk& next) {
  if (next.misfit.count > 0) {
    fail(
        "row {} has {} cells, and the table {} columns; if its header is elsewhere or its "
        "separator another, give {} or {}",
        total.all_rows + next.misfit.row, next.misfit.text, total.columns.size(),
        option_name("skip_rows"), option_name("separator"));
  }
  for (std::size_t column = 0; column < total.columns.size(); ++column) {
    const column_tally& later = next.tally.columns[column];
    for (std::size_t kind = 0; kind < cell_kinds; ++kind)
      total.columns[column].kinds.at(kind).add(later.kinds.at(kind), total.all_rows);
    total.columns[column].rounded.add(later.rounded, total.all_rows);
  }
  total.all_rows += next.tally.all_rows;
  total.data_rows += next.tally.data_rows;
}

}  // namespace

void sighting::add(std::int64_t its_row, std::string_view its_text) {
  if (count++ > 0) return;
  row = its_row;
  text = its_text.substr(0, longest_excerpt);
}

void sighting::add(const sighting& later, std::int64_t rows_before) {
  if (count == 0) *this = {0, rows_before + later.row, later.text};
  count += later.count;
}

std::string read_lines(const input_file& file, std::uint64_t offset, std::uint64_t bytes) {
  return lines_of(file, std::min(offset, file.size()), end_of_lines(file, offset, bytes));
}

csv_tally read_rows(const input_file& file, const csv_layout& layout, const csv_reading& how,
                    std::uint64_t end, const std::function<void(std::span<const double>)>& take) {
  csv_tally total{std::vector<column_tally>(layout.names.size())};
  std::uint64_t first_bytes = chunk_bytes;
  for (std::uint64_t offset = layout.start; offset < end;) {
    std::vector<chunk> chunks;
    for (std::uint64_t next = offset;
         next < end && std::ssize(chunks) < 4 * runtime::thread_count(); next = chunks.back().end) {
      chunks.emplace_back(next,
                          end_of_lines(file, next, chunks.empty() ? first_bytes : chunk_bytes),
                          layout, how, chunks.empty() ? layout.leading_rows - total.all_rows : 0);
      // Where the leading rows end in the next chunk is not known yet.
      if (total.all_rows < layout.leading_rows) break;
    }
    runtime::for_each_block(std::ssize(chunks), 1,
                            [&](std::int64_t number) { chunks[number].parse(file); });

    for (const chunk& next : chunks) {
      if (!next.is_whole) {
        if (next.end >= file.size() || first_bytes >= longest_row) {
          fail("a quote that opens in row {} is never closed",
               total.all_rows + next.tally.all_rows + 1);
        }
        first_bytes = 2 * std::max<std::uint64_t>(first_bytes, next.end - next.start);
        break;
      }
      append(total, next);
      take(next.numbers);
      offset = next.end;
      first_bytes = chunk_bytes;
    }
  }
  return total;
}

}  // namespace fusile::io
