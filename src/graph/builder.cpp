#include "graph/builder.hpp"

#include <algorithm>
#include <bit>

#include "base/fail.hpp"
#include "graph/control_flow.hpp"

namespace fusile::graph {
namespace {

/// Most functions are shorter, and for those a search is quicker than a table.
constexpr std::size_t short_body = 16;

std::size_t hash_of(const instruction& line) {
  const auto [first, second, third] = line.operands;
  std::uint64_t hash = 0;
  const auto mix = [&](std::uint64_t word) {
    hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 32);
  };
  mix(static_cast<std::uint64_t>(line.code) << 40U | static_cast<std::uint64_t>(line.type) << 32U |
      first);
  mix(std::uint64_t{second} << 32U | third);
  mix(line.immediate);
  return hash;
}

/// Whether two equal instructions of this kind may be one. A `copy` exists to be apart.
bool is_shareable(op code) {
  return code != op::copy && !has_flag(code, op_flags::control_flow) &&
         !has_flag(code, op_flags::has_effect);
}

/// The type that all operands share, a condition aside.
dtype operand_type(op code, std::span<const value> operands) {
  const op_traits& row = traits(code);
  if (operands.size() != static_cast<std::size_t>(row.arity)) {
    fail("{}: takes {} operands, not {}", row.name, row.arity, operands.size());
  }
  const std::optional<dtype> first = first_operand_type(code);
  if (first && operands[0].type() != *first) {
    fail("{}: the first operand is {}, not {}", row.name, operands[0].type(), *first);
  }
  const dtype type = operands.back().type();
  for (const value operand : operands.subspan(first ? 1 : 0)) {
    if (operand.type() != type) fail("{}: {} beside {}", row.name, operand.type(), type);
  }
  if (!admits(row.takes, type)) fail("{}: not defined for {}", row.name, type);
  return type;
}

}  // namespace

value builder::argument(dtype type) {
  made_.arguments.push_back(type);
  return append({op::argument, type, {}, made_.arguments.size() - 1});
}

values builder::arguments(std::span<const dtype> types) {
  values made;
  made.reserve(types.size());
  for (const dtype type : types) made.push_back(argument(type));
  return made;
}

value builder::literal(scalar number) {
  return find_or_append({op::literal, number.type(), {}, number.bits()});
}

value builder::parameter(dtype type, std::size_t number) {
  return find_or_append({op::parameter, type, {}, number});
}

value builder::read(dtype type, std::size_t table, value index) {
  return find_or_append({op::read, type, {index.position}, table});
}

void builder::write(std::size_t table, value index, value element) {
  append({op::write, element.type(), {index.position, element.position}, table});
}

void builder::report(std::size_t table, value fault) {
  append({op::report, u64, {fault.position}, table});
}

value builder::access(op code, dtype type, std::size_t table,
                      std::initializer_list<value> operands) {
  operand_type(code, operands);
  return repeat({code, type, {}, table}, operands);
}

value builder::apply(op code, std::span<const value> operands) {
  const bool is_test = traits(code).gives == typing::boolean;
  return apply(code, is_test ? boolean : operands.back().type(), operands);
}

value builder::apply(op code, std::initializer_list<value> operands) {
  return apply(code, std::span(operands));
}

value builder::apply(op code, dtype type, std::span<const value> operands) {
  const dtype from = operand_type(code, operands);
  const bool converts = code == op::cast || code == op::raw_convert || code == op::bit_cast;
  if ((converts && from == type) || code == op::copy) return operands[0];

  instruction line{code, type};
  std::ranges::transform(operands, line.operands.begin(), &value::position);
  return find_or_append(line);
}

value builder::apply(op code, dtype type, std::initializer_list<value> operands) {
  return apply(code, type, std::span(operands));
}

values builder::begin_loop(std::span<const value> initial) {
  values variables;
  for (const value start : initial) {
    variables.push_back(append({op::variable, start.type(), {start.position}}));
  }
  regions_.push_back({variables, append({op::loop_begin}).position});
  return variables;
}

void builder::loop_while(value condition) {
  append({op::loop_while, boolean, {condition.position}});
}

void builder::end_loop(std::span<const value> next) {
  const open_region loop = std::move(regions_.back());
  regions_.pop_back();
  values assigned(next.begin(), next.end());
  for (value& source : assigned) {
    if (at(source).code == op::variable)
      source = append({op::copy, source.type(), {source.position}});
  }
  for (std::size_t i = 0; i < assigned.size(); ++i) {
    const dtype type = operand_type(op::loop_next, std::array{loop.heads[i], assigned[i]});
    append({op::loop_next, type, {loop.heads[i].position, assigned[i].position}});
  }
  append({op::loop_end});
  hide_from(loop.begin);
}

void builder::begin_if(value condition) {
  regions_.push_back({{condition}, append({op::if_begin, boolean, {condition.position}}).position});
}

void builder::begin_else() {
  append({op::if_else});
  hide_from(regions_.back().begin);
}

values builder::end_if(std::span<const value> if_true, std::span<const value> if_false) {
  const open_region branch = std::move(regions_.back());
  regions_.pop_back();
  append({op::if_end});
  hide_from(branch.begin);

  values chosen;
  const value condition = branch.heads.front();
  for (std::size_t i = 0; i < if_true.size(); ++i) {
    const dtype type = operand_type(op::phi, std::array{condition, if_true[i], if_false[i]});
    chosen.push_back(
        append({op::phi, type, {condition.position, if_true[i].position, if_false[i].position}}));
  }
  return chosen;
}

values builder::rewrite_function(const function& callee, std::span<const value> arguments,
                                 const rewriter& rewrite) {
  values here(callee.body.size());
  values carried;  // the initial or next values of the loop being opened or closed
  for (std::size_t position = 0; position < callee.body.size(); ++position) {
    const instruction& line = callee.body[position];
    std::array<value, max_operands> operands{};
    const std::size_t arity = traits(line.code).arity;
    for (std::size_t i = 0; i < arity; ++i) operands[i] = here[line.operands[i]];

    switch (line.code) {
      case op::argument: here[position] = arguments[line.immediate]; break;
      case op::variable: carried.push_back(operands[0]); break;
      case op::loop_next: carried.push_back(operands[1]); break;
      case op::loop_while: loop_while(operands[0]); break;
      case op::loop_begin:
        std::ranges::copy(begin_loop(carried), &here[position - carried.size()]);
        carried.clear();
        break;
      case op::loop_end:
        end_loop(carried);
        carried.clear();
        break;
      case op::if_begin: begin_if(operands[0]); break;
      case op::if_else: begin_else(); break;
      case op::if_end: end_if({}, {}); break;
      case op::phi: here[position] = repeat({op::phi, operands[1].type()}, operands); break;
      default: here[position] = rewrite(line, std::span(operands).first(arity));
    }
  }
  values results;
  results.reserve(callee.results.size());
  for (const std::uint32_t result : callee.results) results.push_back(here[result]);
  return results;
}

values builder::inline_function(const function& callee, std::span<const value> arguments,
                                const linkage& link) {
  const auto relink = [&](const instruction& line, std::span<const value> operands) {
    if (line.code == op::parameter && link.parameter)
      return link.parameter(line.type, line.immediate);
    if (line.code == op::read && link.read)
      return link.read(line.type, line.immediate, operands[0]);
    if (has_flag(line.code, op_flags::has_effect) && link.changed_table)
      return repeat({line.code, line.type, {}, link.changed_table(line.immediate)}, operands);
    return repeat(line, operands);
  };
  return rewrite_function(callee, arguments, relink);
}

value builder::repeat(const instruction& line, std::span<const value> operands) {
  if (operands.empty()) return find_or_append(line);
  if (line.code != op::phi && !has_flag(line.code, op_flags::uses_table)) {
    return apply(line.code, line.type, operands);
  }
  instruction moved = line;
  std::ranges::transform(operands, moved.operands.begin(), &value::position);
  if (line.code == op::write) moved.type = operands.back().type();
  return is_shareable(line.code) ? find_or_append(moved) : append(moved);
}

function builder::finish(std::span<const value> results) {
  made_.results.reserve(results.size());
  for (const value result : results) made_.results.push_back(result.position);
  remove_dead_code(made_);
  return std::move(made_);
}

function builder::finish(std::initializer_list<value> results) {
  return finish(std::span(results));
}

void builder::hide_from(std::uint32_t position) {
  hidden_.resize(made_.body.size());
  std::fill(hidden_.begin() + position, hidden_.end(), true);
}

value builder::append(const instruction& line) {
  made_.body.reserve(short_body);
  made_.body.push_back(line);
  return {this, static_cast<std::uint32_t>(made_.body.size() - 1)};
}

value builder::find_or_append(const instruction& line) {
  if (made_.body.size() < short_body) {
    for (std::uint32_t position = 0; position < made_.body.size(); ++position) {
      if (made_.body[position] == line && !is_hidden(position)) return {this, position};
    }
    return append(line);
  }
  if (slots_.size() < 2 * (made_.body.size() + 1)) {
    slots_.assign(std::bit_ceil(16 * made_.body.size()), 0);
    for (std::uint32_t position = 0; position < made_.body.size(); ++position) {
      const instruction& earlier = made_.body[position];
      if (is_shareable(earlier.code) && !is_hidden(position)) slot_for(earlier) = position + 1;
    }
  }
  std::uint32_t& slot = slot_for(line);
  if (slot == 0 || is_hidden(slot - 1)) slot = append(line).position + 1;
  return {this, slot - 1};
}

std::uint32_t& builder::slot_for(const instruction& line) {
  for (std::size_t probe = hash_of(line);; ++probe) {
    std::uint32_t& slot = slots_[probe & (slots_.size() - 1)];
    if (slot == 0 || made_.body[slot - 1] == line) return slot;
  }
}

}  // namespace fusile::graph
