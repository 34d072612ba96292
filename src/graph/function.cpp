#include "graph/function.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.hpp"

namespace fusile::graph {
namespace {

std::string right_side(const instruction& line) {
  switch (line.code) {
    case op::literal: return to_string(scalar(line.type, line.immediate));
    case op::argument: return fmt::format("input {}", line.immediate);
    case op::parameter: return fmt::format("scalar {}", line.immediate);
    case op::read: return fmt::format("table {}[v{}]", line.immediate, line.operands[0]);
    default: break;
  }
  std::string text(traits(line.code).name);
  if (has_flag(line.code, op_flags::uses_table))
    text += fmt::format(" to table {},", line.immediate);
  for (int i = 0; i < traits(line.code).arity; ++i) {
    text += fmt::format("{} v{}", i == 0 ? "" : ",", line.operands[i]);
  }
  return text;
}

}  // namespace

dtypes function::result_types() const {
  dtypes types;
  types.reserve(results.size());
  for (const std::uint32_t result : results) types.push_back(body[result].type);
  return types;
}

int function::cost() const {
  int total = 0;
  for (const instruction& line : body) total += traits(line.code).cost;
  return total;
}

int function::f64_cost() const {
  int total = 0;
  for (const instruction& line : body) total += graph::f64_cost(line.code, line.type);
  return total;
}

bool function::uses(op code) const {
  return std::ranges::find(body, code, &instruction::code) != body.end();
}

bool function::uses(dtype type) const {
  return std::ranges::find(body, type, &instruction::type) != body.end();
}

bool function::uses(op_flags::flag wanted) const {
  return std::ranges::any_of(body,
                             [&](const instruction& line) { return has_flag(line.code, wanted); });
}

bool function::rounds() const {
  return std::ranges::any_of(body, [](const instruction& line) {
    return is_float(line.type) && traits(line.code).arity > 0 &&
           !has_flag(line.code, op_flags::exact);
  });
}

void append_structure(const function& code, std::vector<std::uint64_t>& words) {
  const auto word = [](auto number) { return static_cast<std::uint64_t>(number); };
  const auto& [arguments, body, results] = code;
  for (const std::size_t size : {arguments.size(), body.size(), results.size()}) {
    words.push_back(size);
  }
  for (const dtype type : arguments) words.push_back(word(type));
  for (const instruction& line : body) {
    words.push_back(word(line.code) << 40U | word(line.type) << 32U | line.operands[0]);
    words.push_back(word(line.operands[1]) << 32U | line.operands[2]);
    words.push_back(line.immediate);
  }
  for (const std::uint32_t result : results) words.push_back(result);
}

std::string to_string(const function& printed, std::string_view indent) {
  std::string text;
  for (std::size_t position = 0; position < printed.body.size(); ++position) {
    const instruction& line = printed.body[position];
    const bool has_value = traits(line.code).gives != typing::nothing;
    text += indent;
    if (has_value) text += fmt::format("v{}: {} = ", position, line.type);
    text += right_side(line) + '\n';
  }
  if (printed.results.empty()) return text;
  return text + fmt::format("{}return v{}\n", indent, fmt::join(printed.results, ", v"));
}

}  // namespace fusile::graph
