#include "commands/operators.hpp"

#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

#include "columns.hpp"
#include "commands/conversion.hpp"
#include "maths.hpp"

namespace fusile::nu {

namespace {

/// Nushell shows a value that it cannot convert as its type's name, in angle brackets.
constexpr const char* elements_type = "use vulkan matrix into-nu";

item names_of(const std::vector<std::string>& columns, span at) {
  item::list names;
  names.reserve(columns.size());
  for (const std::string& name : columns) names.push_back(make_value("String", name, at));
  return make_list(std::move(names), at);
}

item::map description(const array& values, span at) {
  item::list lengths;
  for (const std::int64_t length : values.shape()) lengths.push_back(make_int(length, at));
  return {{"shape", make_list(std::move(lengths), at)},
          {"dtype", make_value("String", to_string(values.dtype()), at)},
          {"device", make_value("String", values.device().id(), at)}};
}

}  // namespace

item summary(const named_matrix& given, span at) {
  const item placeholder = item::map{{"type", "PluginCustomValue"},
                                     {"name", elements_type},
                                     {"data", item::list()},
                                     {"notify_on_drop", false}};
  item::map fields = description(given.values, at);
  if (!given.columns.empty()) fields.emplace_back("columns", names_of(given.columns, at));
  if (!given.left_out.empty()) fields.emplace_back("left_out", names_of(given.left_out, at));
  fields.emplace_back("elements", make_value("Custom", placeholder, at));
  return make_record(std::move(fields), at);
}

void refuse_placeholder(const item& handle, span at) {
  if (handle["name"].text() != elements_type) return;
  refuse(at,
         "a vulkan matrix keeps its elements on its device: `vulkan matrix into-nu` fetches them, "
         "and `vulkan matrix to-npy` saves them");
}

item follow_index(const array& values, const item& index) {
  const span at = index["span"].as<span>();
  if (values.ndim() == 0) refuse(at, "shape [] has no rows");
  return download(values.slice({checked_index(index["item"].integer(), values.shape()[0], at)}),
                  at);
}

outcome follow_name(const named_matrix& given, const item& name, bool ignores_case) {
  const array& values = given.values;
  const span at = name["span"].as<span>();
  const std::string& wanted = name["item"].text();
  item::map fields = description(values, at);
  fields.emplace_back("ndim", make_int(values.ndim(), at));
  fields.emplace_back("size", make_int(values.size(), at));
  fields.emplace_back("columns", names_of(given.columns, at));
  fields.emplace_back("left_out", names_of(given.left_out, at));
  if (const item* field = find_column(fields, wanted, ignores_case)) return *field;
  if (!given.columns.empty())
    return column_at(values, column_number(given, make_value("String", wanted, at)));
  refuse(at,
         "a vulkan matrix has no column \"{}\", only shape, dtype, device, ndim, size and columns; "
         "`vulkan matrix into-nu` fetches its elements",
         wanted);
}

outcome apply_operator(const store& matrices, const named_matrix& given, const item& symbol,
                       const item& right) {
  const array& left = given.values;
  const span at = symbol["span"].as<span>();
  const std::string& name = symbol["item"].payload().tag();
  if (name == "Equal" || name == "NotEqual") {
    if (is_matrix(right)) matrix_beside(matrices, right, left);
    return make_value("Bool", equals(matrices, left, right) == (name == "Equal"), at);
  }
  const operand other = operand_beside(matrices, right, left, rounding_for(name));
  if (const std::optional<array> result = apply_arithmetic(name, left, other))
    return given.with(*result);
  if (const std::optional<array> mask = apply_comparison(name, left, other)) {
    return given.with(mask->astype(left.dtype()));
  }
  refuse(at, "a vulkan matrix has only the operators + - * / // mod ** < <= > >= == !=");
}

bool equals(const store& matrices, const array& left, const item& right) {
  if (!is_matrix(right)) return false;
  const array other = matrices.matrix(right);
  return left.shape() == other.shape() && left.device() == other.device() &&
         left.dtype() == other.dtype() && all(left == other).item<bool>();
}

}  // namespace fusile::nu
