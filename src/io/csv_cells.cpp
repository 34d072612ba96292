#include "io/csv_cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>

namespace fusile::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view digits = "0123456789";
constexpr std::array gap_marks{""sv,     "NA"sv,   "N/A"sv,  "n/a"sv, "#N/A"sv,
                               "<NA>"sv, "null"sv, "NULL"sv, "None"sv};

/// Spaces, also those that do not break, and apostrophes separate thousands under either decimal
/// mark.
constexpr std::array group_marks{" "sv, "\u00a0"sv, "\u202f"sv, "'"sv, "\u2019"sv};

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view consume_digits(std::string_view& text) {
  const std::string_view found = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(found.size());
  return found;
}

struct number {
  double value;
  bool is_rounded;
};

/// In C's own form.
std::optional<number> parse_plain(std::string_view text) {
  double value = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, problem] = std::from_chars(std::to_address(text.begin()), end, value);
  if (problem != std::errc() || stop != end) return {};
  if (std::abs(value) < 0x1p53) return number{value, false};
  text.remove_prefix(std::min(text.find_first_not_of("-0"), text.size()));
  return number{value, text.find_first_not_of(digits) == std::string_view::npos &&
                           text != fmt::format("{:.0f}", std::abs(value))};
}

std::optional<number> parse_local(std::string_view text, char decimal) {
  const std::string_view other_mark = decimal == '.' ? "," : ".";
  std::string plain = consume(text, "-") || consume(text, "\u2212") ? "-" : "";
  if (plain.empty()) consume(text, "+");
  const std::string_view leading = consume_digits(text);
  plain += leading;
  const bool may_group = !leading.empty() && leading.size() <= 3 && leading.front() != '0';
  while (may_group &&
         (consume(text, other_mark) ||
          std::ranges::any_of(group_marks, [&](auto mark) { return consume(text, mark); }))) {
    const std::string_view group = consume_digits(text);
    if (group.size() != 3) return {};
    plain += group;
  }
  if (text.starts_with(other_mark) || text.starts_with('-')) return {};
  if (consume(text, {&decimal, 1})) plain += '.';
  return parse_plain(plain.append(text));
}

/// For a number in C's form.
cell_kind kind_of_plain(std::string_view text) {
  consume(text, "-");
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos) return cell_kind::plain;
  const bool could_group = point >= 1 && point <= 3 && text.size() == point + 4 &&
                           text.front() != '0' &&
                           text.find_first_of("eE") == std::string_view::npos;
  return could_group ? cell_kind::doubtful_point : cell_kind::needs_point;
}

bool needs_guard(std::string_view name) {
  if (consume(name, "'")) return needs_guard(name);
  return !name.empty() && ("=+-@\t\r"sv.find(name.front()) != std::string_view::npos ||
                           read_cell(name, '.').kind != cell_kind::word);
}

}  // namespace

cell read_cell(std::string_view text, char decimal) {
  using enum cell_kind;
  // Nearly every cell ends here.
  if (const std::optional<number> found = parse_plain(text)) {
    const cell_kind kind = std::isnan(found->value) ? missing : kind_of_plain(text);
    if (decimal == '.' || kind == plain || kind == missing)
      return {kind, found->value, found->is_rounded};
  }
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (std::ranges::count(gap_marks, text) > 0) return {missing, NAN};
  if (std::isalpha(static_cast<unsigned char>(text.front())) != 0) return {word, NAN};

  const std::optional<number> with_point = parse_local(text, '.');
  const std::optional<number> with_comma = parse_local(text, ',');
  cell_kind kind = with_point ? needs_point : (with_comma ? needs_comma : word);
  if (with_point && with_comma) {
    kind = text.find(',') != std::string_view::npos
               ? doubtful_comma
               : (text.find('.') != std::string_view::npos ? doubtful_point : plain);
  }
  const number chosen = (decimal == '.' ? with_point : with_comma).value_or(number{NAN, false});
  return {kind, chosen.value, chosen.is_rounded};
}

std::string guarded_name(const std::string& name) { return needs_guard(name) ? "'" + name : name; }

std::string unguarded_name(const std::string& text) {
  return text.starts_with('\'') && needs_guard(text) ? text.substr(1) : text;
}

}  // namespace fusile::io
