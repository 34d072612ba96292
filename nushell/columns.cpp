#include "columns.hpp"

#include <set>

#include <fmt/ranges.h>

#include <fusile/views.hpp>

#include "call.hpp"

namespace fusile::nu {

std::vector<std::string> names_or_numbers(const named_matrix& given) {
  if (!given.columns.empty() || given.values.ndim() == 0) return given.columns;
  std::vector<std::string> names(given.values.shape()[given.values.ndim() - 1]);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("col{}", i);
  return names;
}

std::int64_t column_number(const named_matrix& given, const item& name) {
  const span at = span_of(name);
  if (given.values.ndim() == 0) refuse(at, "shape [] has no columns");
  if (name.get_if<number>() != nullptr)
    return checked_index(to_integer(name), given.values.shape()[given.values.ndim() - 1], at);
  const auto found = std::ranges::find(given.columns, to_text(name));
  if (found != given.columns.end()) return found - given.columns.begin();
  if (given.columns.empty()) refuse(at, "this matrix has no column names; give a position, from 0");
  refuse(at, "there is no column \"{}\", only {}", to_text(name), fmt::join(given.columns, ", "));
}

array column_at(const array& values, std::int64_t number) {
  return ascontiguousarray(moveaxis(values, -1, 0)[number]);
}

void require_table(const array& values, span at) {
  if (values.ndim() != 2)
    refuse(at, "this needs a matrix of 2 axes, not shape {}", to_list_text(values.shape()));
}

void require_distinct(const std::vector<std::string>& names, span at) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) refuse(at, "two columns would be named \"{}\"", name);
  }
}

}  // namespace fusile::nu
