#include "algorithms/members.hpp"

#include "algorithms/writing.hpp"

namespace fusile::algorithms {
namespace {

value retyped(value x, dtype type) {
  return emit_as(type, is_float(type) || is_float(x.type()) ? op::bit_cast : op::cast, x);
}

/// The position of the value whose bits this instruction only gives another type, or its own.
std::uint32_t origin_of(const graph::function& code, std::uint32_t position) {
  const graph::instruction& line = code.body[position];
  const dtype from = code.body[line.operands[0]].type;
  const bool changes_sign = line.code == op::cast && is_integer(from) && is_integer(line.type) &&
                            size_of(from) == size_of(line.type);
  return line.code == op::bit_cast || changes_sign ? line.operands[0] : position;
}

}  // namespace

std::optional<traced_function> on_members(const traced_function& combine) {
  if (!combine.is_pure()) return {};
  graph::function body = combine.closure.body;
  const dtypes words = body.result_types();
  for (std::uint32_t& result : body.results) {
    if (is_unsigned_integer(body.body[result].type)) result = origin_of(body, result);
  }
  const dtypes members = body.result_types();
  if (members == words) return {};

  graph::builder code;
  const values given = code.arguments(joined(members, members));
  values arguments;
  for (const value member : given)
    arguments.push_back(retyped(member, body.arguments[arguments.size()]));
  const auto skip_round_trips = [&](const graph::instruction& line,
                                    std::span<const value> operands) {
    const bool converts = line.code == op::cast || line.code == op::bit_cast;
    for (std::size_t i = 0; converts && i < given.size(); ++i) {
      const bool is_inverse =
          given[i].type() == line.type && is_float(line.type) == (line.code == op::bit_cast);
      if (is_inverse && arguments[i].position == operands[0].position) return given[i];
    }
    return code.repeat(line, operands);
  };
  traced_function typed = combine;
  typed.closure.body = code.finish(code.rewrite_function(body, arguments, skip_round_trips));
  return typed;
}

columns retyped(const char* call, const columns& leaves, const dtypes& types) {
  return map_columns(call, leaves, [&](composer&, values given) {
    for (std::size_t i = 0; i < given.size(); ++i) given[i] = retyped(given[i], types[i]);
    return given;
  });
}

scalars retyped(scalars leaves, const dtypes& types) {
  for (std::size_t i = 0; i < leaves.size(); ++i) leaves[i] = scalar(types[i], leaves[i].bits());
  return leaves;
}

}  // namespace fusile::algorithms
