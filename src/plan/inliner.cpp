#include "plan/inliner.hpp"

#include <algorithm>

#include "graph/arithmetic.hpp"

namespace fusile::plan {
namespace {

using graph::op;
using graph::value;
using graph::values;

/// A constant is one parameter however it is reached.
constexpr std::size_t any_path = -1;

value read(graph::builder& code, const slot& table, value index, step& planned) {
  if (table.elements() == 0) return code.literal({table.type(), 0});
  const std::size_t number = std::ranges::find(planned.tables, table) - planned.tables.begin();
  if (number == planned.tables.size()) planned.tables.push_back(table);
  return code.read(table.type(), number, index);
}

}  // namespace

values inline_call(graph::builder& code, const graph::call& traced, const values& arguments,
                   std::span<const graph::view> tables, step& planned,
                   const table_inliner& unstored) {
  const std::size_t first_scalar = planned.add_scalars(traced.parameters);
  const auto relink = [&](const graph::instruction& line, std::span<const value> operands) {
    if (line.code == op::parameter) return code.parameter(line.type, first_scalar + line.immediate);
    if (line.code != op::read) return code.repeat(line, operands);
    if (const auto element = unstored ? unstored(line.immediate, operands[0]) : std::nullopt) {
      return *element;
    }
    const graph::view& table = tables[line.immediate];
    return read(code, {table.source, table.output}, operands[0], planned);
  };
  return code.call(traced.body, arguments, relink);
}

values inliner::outputs_of(std::size_t number, std::size_t path) {
  for (const auto& [known_path, outputs] : known_[number]) {
    if (known_path == path) return outputs;
  }
  return known_[number].emplace_back(path, compute(nodes_[number], path)).second;
}

values inliner::streamed_inputs(const entry& reader, std::size_t path) {
  values operands;
  operands.reserve(reader.inputs.size());
  for (std::size_t input = 0; input < reader.inputs.size(); ++input) {
    if (is_streamed(reader.node(), input)) operands.push_back(input_of(reader, input, path));
  }
  return operands;
}

value inliner::input_of(const entry& reader, std::size_t input, std::size_t path) {
  const graph::view& edge = reader.node().inputs[input];
  const std::size_t number = reader.inputs[input];
  if (nodes_[number].has_buffer() && std::ranges::count(members_, number) == 0) {
    return load({edge.source, edge.output}, routes_.follow(path, edge));
  }
  // A read may lie in a loop, and what is made there cannot be shared with what follows.
  const bool is_constant = edge.source->get<graph::constant>() != nullptr &&
                           !nodes_[number].will_store && !routes_[path].read;
  return outputs_of(number, is_constant ? any_path : routes_.follow(path, edge))[edge.output];
}

values inliner::compute(const entry& wanted, std::size_t path) {
  const graph::node& made = wanted.node();
  const dtype type = made.types.front();
  if (const auto* operation = made.get<graph::elementwise>()) {
    return {code_.apply(operation->code, type, streamed_inputs(wanted, path))};
  }
  if (const auto* traced = made.get<graph::call>()) {
    const values arguments = streamed_inputs(wanted, path);
    const auto unstored = [&](std::size_t table, value index) -> std::optional<value> {
      const std::size_t input = arguments.size() + table;
      const entry& read = nodes_[wanted.inputs[input]];
      if (read.has_buffer() || read.node().lengths.elements() == 0) return {};
      const std::size_t start = routes_.start_read(read.node());
      positions_.emplace_back(start, index);
      return outputs_of(wanted.inputs[input], start)[made.inputs[input].output];
    };
    return inline_call(code_, *traced, arguments, std::span(made.inputs).subspan(arguments.size()),
                       step_, std::cref(unstored));
  }
  if (const auto* fixed = made.get<graph::constant>()) {
    return {code_.parameter(fixed->value.type(), step_.add_scalars({&fixed->value, 1}))};
  }
  if (const auto* words = made.get<graph::philox_words>()) return {draw(*words, type, path)};
  return {position(path)};
}

value inliner::parameter(scalar number) {
  step_.scalars.push_back(number);
  step_.scalar_origins.push_back(nullptr);
  return code_.parameter(number.type(), step_.scalars.size() - 1);
}

value inliner::argument(const source& input) {
  step_.sources.push_back(input);
  return arguments_.emplace_back(code_.argument(input.type));
}

/// The argument for a memory or counter source, which is added if it is new.
value inliner::shared_argument(const source& input) {
  const auto found = std::ranges::find_if(step_.sources, [&](const source& other) {
    return other.from == input.from && other.buffer == input.buffer && other.at == input.at;
  });
  return found == step_.sources.end() ? argument(input) : arguments_[found - step_.sources.begin()];
}

value inliner::load(const slot& buffer, std::size_t path) {
  if (!routes_[path].detours.empty()) return read(code_, buffer, position(path), step_);
  return shared_argument(
      {source::kind::memory, buffer.type(), access::of(routes_[path].direct), buffer});
}

value inliner::draw(const graph::philox_words& words, dtype type, std::size_t path) {
  if (routes_[path].detours.empty()) {
    return argument({source::kind::philox, type, access::of(routes_[path].direct), {}, words});
  }
  const value seed = parameter(words.seed);
  const value stream = parameter(words.stream);
  const value start = parameter(words.position);
  const value first = start + cast(u64, position(path)) * (size_of(type) / 4);
  const auto word = [&](value at) {
    return cast(type, code_.apply(op::philox, u32, {seed, stream, at}));
  };
  const value low = word(first);
  return type == u32 ? low : low | word(first + 1) << 32;
}

/// Where a route ends, as i64.
value inliner::position(std::size_t path) {
  const auto known = std::ranges::find(positions_, path, &std::pair<std::size_t, value>::first);
  if (known != positions_.end()) return known->second;

  const std::optional<std::size_t> read = routes_[path].read;
  value at = read ? position(*read)
                  : shared_argument({source::kind::counter, i64, access::of(routes_[path].direct)});
  for (const graph::layout& detour : routes_[path].detours) at = through(detour, at);
  return positions_.emplace_back(path, at).second;
}

value inliner::through(const graph::layout& map, value row_major) {
  const auto word = [&](std::int64_t number) { return parameter(scalar(number).astype(u64)); };
  value rest = cast(u64, row_major);
  value total = word(map.offset);
  for (std::size_t axis = map.rank(); axis-- > 0;) {
    value coordinate = rest;
    if (axis > 0) {
      const value length = word(map.lengths[axis]);
      rest = coordinate / length;
      coordinate = coordinate - rest * length;
    }
    total = total + coordinate * word(map.strides[axis]);
  }
  return cast(i64, total);
}

}  // namespace fusile::plan
