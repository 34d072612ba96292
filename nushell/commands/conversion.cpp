#include "commands/conversion.hpp"

#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include <fusile/creation.hpp>

#include "columns.hpp"
#include "command.hpp"

namespace fusile::nu {
namespace {

/// Nushell needs some 50 bytes for each value, so this many take over 6 GB there.
constexpr std::int64_t max_host_values = 1 << 27;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Whether `text` is an integer, of any length, that `type` would round. `value` is its number.
bool is_inexact_integer(std::string_view text, double value, dtype type) {
  if (std::abs(value) < 0x1p24) return false;
  text = trimmed(text);
  text.remove_prefix(text.find_first_not_of("+-0"));
  const double held = std::abs(type == f32 ? static_cast<float>(value) : value);
  return text.find_first_not_of("0123456789") == std::string_view::npos &&
         text != fmt::format("{:.0f}", held);
}

/// The plugin stays in the "C" locale. `std::from_chars` has no floats in Apple's library.
std::optional<double> parse_number(std::string_view text) {
  const std::string digits(trimmed(text));
  if (digits.empty() || digits.find_first_of("xX\n\v\f\r") != std::string::npos)
    return std::nullopt;
  char* stop = nullptr;
  errno = 0;
  const double value = std::strtod(digits.c_str(), &stop);
  const bool is_out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  if (stop != digits.data() + digits.size() || is_out_of_range) return std::nullopt;
  return value;
}

constexpr const char* missing_advice = "--allow-missing reads it as NaN";

bool is_missing(const item& value) {
  const item* text = if_content(value, "String");
  return value.find("Nothing") != nullptr ||
         (text != nullptr && (trimmed(text->text()).empty() || trimmed(text->text()) == "NA"));
}

number seconds_of(std::int64_t whole, double fraction, span at) {
  return {static_cast<double>(whole) + fraction,
          fraction == 0 ? std::optional(whole) : std::nullopt, at};
}

/// Nushell sends a date in the form of RFC 3339.
number seconds_since_1970(const std::string& text, span at) {
  using namespace std::chrono;
  std::array<int, 5> fields{};
  std::array<int, 2> zone{};
  double second = 0;
  char sign = 'Z';
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): every field is short.
  if (std::sscanf(text.c_str(), "%d-%d-%dT%d:%d:%lf%c%d:%d", fields.data(), &fields[1], &fields[2],
                  &fields[3], &fields[4], &second, &sign, zone.data(), &zone[1]) < 7) {
    throw malformed("a date is not in the form of RFC 3339");
  }
  const minutes offset = (hours(zone[0]) + minutes(zone[1])) * (sign == '-' ? -1 : 1);
  const seconds start = sys_days(year(fields[0]) / fields[1] / fields[2]).time_since_epoch() +
                        hours(fields[3]) + minutes(fields[4]) - offset;
  return seconds_of(start.count() + static_cast<int>(second), second - std::trunc(second), at);
}

/// A file size counts bytes, and a duration or a date seconds.
std::optional<number> as_number(const item& value) {
  constexpr std::int64_t nanoseconds = 1'000'000'000;
  if (const auto* plain = value.get_if<number>()) return *plain;
  const auto whole = [&](std::int64_t count) {
    return number{static_cast<double>(count), count, span_of(value)};
  };
  if (const item* truth = if_content(value, "Bool")) return whole(truth->as<bool>() ? 1 : 0);
  if (const item* bytes = if_content(value, "Filesize")) return whole(bytes->integer());
  if (const item* date = if_content(value, "Date"))
    return seconds_since_1970(date->text(), span_of(value));
  const item* duration = if_content(value, "Duration");
  if (duration == nullptr) return {};
  return seconds_of(duration->integer() / nanoseconds,
                    static_cast<double>(duration->integer() % nanoseconds) / nanoseconds,
                    span_of(value));
}

/// A cell that is no number, with the likely cause if it came from a CSV file.
std::string describe_text(std::string_view text, std::string_view column) {
  if (trimmed(text).empty()) {
    return column.empty() ? "an empty cell; if each line ends in a separator, `reject ''` first"
                          : fmt::format("an empty cell; {}", missing_advice);
  }
  if (trimmed(text) == "NA") return fmt::format("NA; {}", missing_advice);
  const char* advice = "";
  if (text.find_first_of(";\t|") != std::string_view::npos) {
    advice = "; if that is a whole row, read the file with `from csv --separator`";
  } else if (text.find(',') != std::string_view::npos) {
    advice = "; replace a decimal comma with a point, and remove thousands separators";
  }
  return fmt::format("string \"{}\"{}", text, advice);
}

std::string describe_type(const item& value) {
  return value.find("Nothing") != nullptr ? fmt::format("nothing; {}", missing_advice)
                                          : type_of(value);
}

/// Collects a list's elements, which are all numbers, all lists of one shape, or all records.
class gatherer {
 public:
  gatherer(dtype type, int_rounding rounding, bool allows_missing)
      : type_(type), rounding_(rounding), allows_missing_(allows_missing) {}

  void add(const item& element) {
    pass_on_error(element);
    const item::map* fields = if_record(element);
    if (path_.front() == 0 && fields != nullptr) {
      columns_.emplace();
      for (const auto& field : *fields) columns_->push_back(field.first);
      inner_lengths_.push_back(std::ssize(*fields));
    } else if (path_.front() == 0) {
      measure(element);
    }
    columns_ ? add_row(element) : add_nested(element);
    ++path_.front();
    if (std::ssize(values_) > max_host_values) {
      refuse(span_of(element), "the input has over {} numbers; use from-npy", max_host_values);
    }
  }

  const std::vector<double>& values() const { return values_; }

  std::vector<std::string> columns() const { return columns_.value_or(std::vector<std::string>()); }

  shape lengths() const {
    shape all{path_.front()};
    for (const std::int64_t length : inner_lengths_) all.push_back(length);
    return all;
  }

 private:
  void measure(const item& element) {
    const item::list* inner = if_list(element);
    if (inner == nullptr) return;
    if (inner_lengths_.size() + 1 == max_rank) {
      refuse(span_of(element), "these lists nest more than {} deep", max_rank);
    }
    inner_lengths_.push_back(std::ssize(*inner));
    if (!inner->empty()) measure(inner->front());
  }

  void add_nested(const item& element) {
    const std::size_t depth = path_.size() - 1;
    if (depth == inner_lengths_.size()) {
      const std::optional<number> plain =
          allows_missing_ && is_missing(element) ? number{NAN} : as_number(element);
      if (!plain) refuse_element(element, "a number");
      if (!fits(*plain, type_, rounding_)) {
        refuse(plain->at, "at {}, {}", place(), describe_misfit(*plain, type_, round_by_flag));
      }
      values_.push_back(plain->real);
      return;
    }
    const item::list* inner = if_list(element);
    if (inner == nullptr || std::ssize(*inner) != inner_lengths_[depth]) {
      refuse_element(element, fmt::format("a list of {}", inner_lengths_[depth]));
    }
    path_.push_back(0);
    for (const item& next : *inner) {
      add_nested(next);
      ++path_.back();
    }
    path_.pop_back();
  }

  std::string place() const {
    return path_.size() == 2 ? fmt::format("row {}, column {}", path_[0], path_[1])
                             : "index " + to_list_text(path_);
  }

  [[noreturn]] void refuse_element(const item& element, std::string_view wanted) const {
    pass_on_error(element);
    const item::list* inner = if_list(element);
    const bool is_ragged = inner != nullptr || path_.size() <= inner_lengths_.size();
    refuse(span_of(element), "{}expected {} at {}, found {}",
           is_ragged ? "the lists are ragged: " : "", wanted, place(),
           inner != nullptr ? fmt::format("a list of {}", inner->size()) : describe_type(element));
  }

  void add_row(const item& row) {
    const item::map* fields = if_record(row);
    const std::vector<std::string>& names = *columns_;
    if (fields == nullptr) {
      refuse(span_of(row), "expected a record at row {}, found {}", path_.front(), type_of(row));
    }
    for (std::size_t column = 0; column < names.size(); ++column) {
      const bool is_in_place = column < fields->size() && (*fields)[column].first == names[column];
      const item* cell =
          is_in_place ? &(*fields)[column].second : row.payload()["val"].find(names[column]);
      if (cell == nullptr) {
        refuse(span_of(row), "row {} is missing column \"{}\"", path_.front(), names[column]);
      }
      add_cell(*cell, names[column]);
    }
    if (fields->size() == names.size()) return;
    for (const auto& [name, cell] : *fields) {
      if (std::ranges::count(names, name) == 0) {
        refuse(span_of(cell), "row {} has an extra column \"{}\"", path_.front(), name);
      }
    }
  }

  /// As in `into matrix`, a cell may be a number written as a string.
  void add_cell(const item& cell, const std::string& column) {
    const auto refuse_because = [&](const std::string& cause) {
      refuse(span_of(cell), "at row {}, column \"{}\", {}", path_.front(), column, cause);
    };
    const auto keep = [&](const number& value) {
      if (!fits(value, type_, rounding_))
        refuse_because(describe_misfit(value, type_, round_by_flag));
      values_.push_back(value.real);
    };
    if (const std::optional<number> plain = as_number(cell)) return keep(*plain);
    if (allows_missing_ && is_missing(cell)) return keep({NAN});
    const item* written = if_content(cell, "String");
    if (const auto parsed = written != nullptr ? parse_number(written->text()) : std::nullopt) {
      keep({*parsed});
      if (rounding_ == int_rounding::refused &&
          is_inexact_integer(written->text(), *parsed, type_)) {
        refuse_because(describe_inexact(trimmed(written->text()), type_, round_by_flag));
      }
      return;
    }
    refuse(span_of(cell), "expected a number at row {}, column \"{}\", found {}", path_.front(),
           column,
           written != nullptr ? describe_text(written->text(), column) : describe_type(cell));
  }

  dtype type_;
  int_rounding rounding_;
  bool allows_missing_;
  std::vector<double> values_;
  std::vector<std::int64_t> inner_lengths_;
  std::optional<std::vector<std::string>> columns_;

  /// The position being read, at each depth.
  std::vector<std::int64_t> path_{0};
};

void gather_range(const call& made, const item& range, gatherer& into) {
  const span at = span_of(range);
  if (range.payload()["val"].text().ends_with("..")) refuse(at, "this range has no end");
  const std::optional<int_range> ints = if_int_range(range);
  if (!ints) {
    // Nushell has its own way to round a range of floats.
    made.run_builtin("append", make_list({}, at), to_pipeline(range),
                     [&](const item& element) { into.add(element); });
    return;
  }
  const std::int64_t end = ints->end.value();
  if ((static_cast<double>(end) - ints->start) / ints->step > max_host_values) {
    refuse(at, "this range has over {} numbers; use arange", max_host_values);
  }
  std::int64_t next = ints->start;
  while (next == end ? ints->includes_end : (next < end) == (ints->step > 0)) {
    into.add(make_int(next, at));
    if (__builtin_add_overflow(next, ints->step, &next)) break;
  }
}

outcome from_nu(const call& made) {
  const device where = made.device();
  const dtype type = made.dtype();
  const item* input = made.input_value();
  const bool is_scalar = input != nullptr && as_number(*input);

  gatherer found(type, rounding_of(made), made.has_switch("allow-missing"));
  if (input == nullptr) {
    made.read_input([&](const item& element) { found.add(element); });
  } else if (is_scalar) {
    found.add(*input);
  } else if (const item::list* elements = if_list(*input)) {
    for (const item& element : *elements) found.add(element);
  } else if (input->tag() == "Range") {
    gather_range(made, *input, found);
  } else {
    pass_on_error(*input);
    refuse(span_of(*input), "expected a number, a list or a table, found {}", type_of(*input));
  }

  shape lengths = is_scalar ? shape() : found.lengths();
  if (const item* wanted = made.flag("shape")) {
    lengths = to_shape(to_list(*wanted), 0);
    if (lengths.elements() != std::ssize(found.values())) {
      refuse(span_of(*wanted), "shape {} has {} elements, but the input has {}",
             to_list_text(lengths), lengths.elements(), found.values().size());
    }
  }
  return named_matrix{upload(found.values(), lengths, type, where),
                      made.flag("shape") == nullptr ? found.columns() : std::vector<std::string>()};
}

outcome into_nu(const call& made) {
  const array values = made.input();
  const bool as_records = made.has_switch("as-records");
  if (as_records && values.ndim() != 2) {
    refuse(made.head(), "--as-records needs a matrix of 2 axes, not shape {}",
           to_list_text(values.shape()));
  }
  const bool is_named = made.has_switch("named");
  if (is_named && values.ndim() == 0)
    refuse(made.head(), "--named needs columns, and shape [] has none");
  grid floats = download(values, made.head());
  if (is_named) floats.columns = names_or_numbers(made.named_input());
  if (as_records && !is_named && floats.lengths[0] > 0) floats.columns = names_or_numbers({values});
  return floats;
}

}  // namespace

array upload(const std::vector<double>& values, const shape& lengths, dtype type,
             const device& where) {
  if (type == f64) return from_bytes(std::as_bytes(std::span(values)), lengths, f64, where);
  const std::vector<float> narrowed(values.begin(), values.end());
  return from_bytes(std::as_bytes(std::span(narrowed)), lengths, f32, where);
}

grid download(const array& values, span at) {
  const shape lengths = values.shape();
  double count = 1;
  for (const std::int64_t length : lengths) {
    count *= length;
    if (count > max_host_values) {
      refuse(at, "shape {} is too large for Nushell, at over {} values; use slice or to-npy",
             to_list_text(lengths), max_host_values);
    }
  }
  grid floats{{lengths.begin(), lengths.end()}, {}, at};
  if (values.dtype() == f64) {
    floats.values = values.to_vector<double>();
  } else {
    const std::vector<float> narrow = values.to_vector<float>();
    floats.values.assign(narrow.begin(), narrow.end());
  }
  return floats;
}

const command_family conversion_commands{
    {"from-nu",
     "Copy a number, nested lists, a range or a table to a device.",
     "upload convert into gpu",
     flow::any_to_matrix,
     {device_flag,
      dtype_flag,
      round_flag,
      {role::flag, "allow-missing", nullptr, "Read null, an empty cell and NA as NaN"},
      {role::flag, "shape", "List", "Another shape of as many elements"}},
     {{"Columns are matched by name", "[{a: 1 b: 2} {b: 4 a: 3}] | @ from-nu | @ into-nu",
       "[[1 2] [3 4]]"},
      {"Shape a flat list", "1..4 | @ from-nu --shape [2 2] --dtype f32 | @ into-nu",
       "[[1 2] [3 4]]"}},
     from_nu},
    {"into-nu",
     "Copy a matrix back, as floats nested as deep as it has axes.",
     "download convert list table",
     flow::matrix_to_any,
     {{role::flag, "as-records", nullptr, "Give a table with columns col0, col1, ...", 'r'},
      {role::flag, "named", nullptr,
       "Give a table with the matrix's column names, or for a vector a record", 'n'}},
     {{"A list of rows", "@ identity 2 | @ into-nu", "[[1 0] [0 1]]"},
      {"A table's column", "@ identity 2 | @ into-nu --as-records | get col1", "[0 1]"}},
     into_nu},
};

}  // namespace fusile::nu
