#include <algorithm>

#include <fmt/ranges.h>

#include <fusile/creation.hpp>
#include <fusile/csv.hpp>
#include <fusile/evaluation.hpp>

#include "base/fail.hpp"
#include "io/csv_rows.hpp"
#include "io/names.hpp"

// Which columns hold numbers, and what the decimal mark is, shows only once every cell has been
// seen. So the start of the file gives a guess, and the file is read again if that proves wrong.
namespace fusile::io {
namespace {

using enum cell_kind;

constexpr std::uint64_t sampled_bytes = 1 << 20;

std::size_t position_of(std::string_view name, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  std::vector<std::string> shown(std::min<std::size_t>(names.size(), 20));
  std::ranges::transform(std::span(names).first(shown.size()), shown.begin(), in_quotes);
  fail("there is no column {}, only {}{}", in_quotes(std::string(name)), fmt::join(shown, ", "),
       shown.size() < names.size() ? " and more" : "");
}

/// What the kinds of the cells mean for the table.
class verdict {
 public:
  verdict(const csv_layout& layout, const csv_options& options, csv_tally tally)
      : layout_(layout), options_(options), tally_(std::move(tally)) {
    for (const std::string& name : options.columns)
      reading.columns.push_back(position_of(name, layout.names));
    for (std::size_t column = 0; column < layout.names.size(); ++column) {
      const column_tally& seen = tally_.columns[column];
      std::int64_t numbers = 0;
      for (const cell_kind kind : {plain, needs_point, needs_comma, doubtful_point, doubtful_comma})
        numbers += seen.of(kind).count;
      if (seen.of(word).count > numbers) {
        left_out.push_back(layout.names[column]);
      } else if (options.columns.empty() && (column < layout.least_cells || numbers > 0)) {
        reading.columns.push_back(column);
      }
    }
    reading.decimal =
        options.decimal.value_or(first_of(needs_comma) && !first_of(needs_point) ? ',' : '.');
  }

  std::int64_t rows() const { return tally_.data_rows; }

  /// Throws unless the reading gives each of its cells one sure number.
  void check() const {
    if (reading.columns.empty())
      fail("no column holds numbers; if cells are not split at {}, give {}",
           in_quotes({&layout_.separator, 1}), option_name("separator"));
    if (const auto stray = first_of(word)) {
      fail("{} is not a number; mend it, or leave the column out with {}", *stray,
           option_name("columns"));
    }
    const bool has_point = reading.decimal == '.';
    if (const auto stray = first_of(has_point ? needs_comma : needs_point)) {
      fail(
          "{} is not a number with a decimal {}, as {}", *stray, has_point ? "point" : "comma",
          options_.decimal ? option_name("decimal") + " asks for" : *first_of(needs_point) + " is");
    }
    if (!options_.decimal && !first_of(needs_point) && !first_of(needs_comma)) {
      // Semicolons come from where a point separates thousands.
      const auto doubtful = first_of(doubtful_comma) || layout_.separator != ';'
                                ? first_of(doubtful_comma)
                                : first_of(doubtful_point);
      if (doubtful)
        fail("{} may have decimals or thousands; give {}", *doubtful, option_name("decimal"));
    }
    if (const auto rounded = first([](const column_tally& seen) { return seen.rounded; });
        rounded && !options_.round) {
      fail(
          "{} is an integer that f64 cannot hold; allow that with {}, or leave the column out with "
          "{}",
          *rounded, option_name("round"), option_name("columns"));
    }
  }

  csv_reading reading;
  std::vector<std::string> left_out;

 private:
  /// The first such cell in the first chosen column that has one, as an error describes it.
  std::optional<std::string> first(const std::function<sighting(const column_tally&)>& pick) const {
    for (const std::size_t column : reading.columns) {
      const sighting found = pick(tally_.columns[column]);
      if (found.count > 0)
        return fmt::format("{} in row {}, column {},", in_quotes(found.text), found.row,
                           in_quotes(layout_.names[column]));
    }
    return {};
  }

  std::optional<std::string> first_of(cell_kind kind) const {
    return first([kind](const column_tally& seen) { return seen.of(kind); });
  }

  const csv_layout& layout_;
  const csv_options& options_;
  csv_tally tally_;
};

void check_options(const csv_options& options) {
  if (options.decimal.value_or('.') != '.' && options.decimal != ',')
    fail("{} must be a point or a comma", option_name("decimal"));
  if (options.skip_rows.value_or(0) < 0) fail("{} is negative", option_name("skip_rows"));
  if (std::string_view("\"\r\n").find(options.separator.value_or(',')) != std::string_view::npos) {
    fail("{} cannot be a quote or a line break", option_name("separator"));
  }
}

table load_table(const std::string& path, const csv_options& options, const device& where) {
  check_options(options);
  const input_file file(path);
  if (file.size() == 0) throw error("the file is empty");
  const std::string start = read_lines(file, 0, sampled_bytes);
  const csv_layout layout = find_layout(start, options);
  const std::uint64_t sampled = std::min<std::uint64_t>(start.size(), file.size());
  const verdict guess(
      layout, options,
      read_rows(file, layout, {}, sampled, [](std::span<const double> /*none*/) {}));

  csv_reading how = guess.reading;
  // Rows mostly grow longer further down, so a little room to spare is enough.
  const double share = static_cast<double>(sampled) / static_cast<double>(file.size());
  auto capacity =
      static_cast<std::int64_t>(static_cast<double>(guess.rows()) * (share < 1 ? 1.03 / share : 1));
  for (int attempt = 0; attempt < 2; ++attempt) {
    const std::int64_t width = std::ssize(how.columns);
    array values = zeros(capacity * width, f64, where);
    std::int64_t filled = 0;
    const verdict found(
        layout, options,
        read_rows(file, layout, how, file.size(), [&](std::span<const double> numbers) {
          const std::int64_t first = std::exchange(filled, filled + std::ssize(numbers));
          if (filled > values.size()) return;
          values.set({range(first, filled)}, asarray(numbers, where));
          eval(values);
        }));
    found.check();
    if (found.reading == how && found.rows() <= capacity) {
      table loaded{{}, values[range(0, filled)].reshape({found.rows(), width}), found.left_out};
      // A poor guess should not leave the table in a buffer far larger than itself.
      if (found.rows() < capacity / 4 * 3) eval(loaded.values = loaded.values.copy());
      for (const std::size_t column : how.columns) loaded.names.push_back(layout.names[column]);
      return loaded;
    }
    how = found.reading;
    capacity = found.rows();
  }
  throw error("the file changed while it was read");
}

}  // namespace
}  // namespace fusile::io

namespace fusile::core {

table load_csv(const std::string& path, const csv_options& options, const device& where) {
  return io::naming("load_csv:", path, [&] { return io::load_table(path, options, where); });
}

array table::column(std::string_view name) const {
  if (std::ranges::count(left_out, name) > 0)
    fail("table: the column {} holds text, and was left out", io::in_quotes(name));
  try {
    return values.slice({range(), io::position_of(name, names)});
  } catch (const error& cause) {
    fail("table: {}", cause.what());
  }
}

}  // namespace fusile::core
