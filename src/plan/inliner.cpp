#include "plan/inliner.hpp"

#include <algorithm>

#include "base/reciprocal.hpp"
#include "graph/arithmetic.hpp"

namespace fusile::plan {
namespace {

using graph::op;
using graph::value;
using graph::values;

/// A constant is one parameter however it is reached.
constexpr std::size_t any_map = -1;

value read(graph::builder& code, const buffer_ref& table, value index, step_builder& step) {
  if (table.elements() == 0) return code.literal({table.type, 0});
  return code.read(table.type, step.table_number(table), index);
}

}  // namespace

std::size_t step_builder::add_scalars(std::span<const scalar> held, value_ref first) {
  if (held.empty()) return made.scalars.size();
  const auto [known, is_new] = passed_scalars.try_emplace(first.number, made.scalars.size());
  for (std::size_t i = 0; is_new && i < held.size(); ++i) {
    made.scalars.push_back({held[i].type(), first + i});
  }
  return known->second;
}

std::size_t step_builder::table_number(const buffer_ref& table) {
  const std::size_t number = std::ranges::find(made.tables, table) - made.tables.begin();
  if (number == made.tables.size()) made.tables.push_back(table);
  return number;
}

values step_builder::inline_closure(graph::builder& code, const graph::closure& traced,
                                    const graph::values& arguments, const entry& holder,
                                    value_ref first_value, std::size_t first_table,
                                    const table_inliner& unstored) {
  const auto read_table = [&](dtype /*type*/, std::size_t table, value index) {
    const std::size_t input = first_table + table;
    if (const auto element = unstored ? unstored(input, index) : std::nullopt) return *element;
    return read(code, order[holder.inputs[input]].buffer(holder.node->inputs[input].output), index,
                *this);
  };
  const auto changed_table = [&](std::size_t table) {
    const std::size_t input = first_table + table;
    return table_number(order[holder.inputs[input]].buffer(holder.node->inputs[input].output));
  };
  const std::size_t first_scalar = add_scalars(traced.parameters, first_value);
  return code.inline_function(
      traced.body, arguments,
      {code.parameters_from(first_scalar), std::cref(read_table), std::cref(changed_table)});
}

inliner::inliner(step_builder& step, std::span<const std::size_t> members)
    : step_(step), order_(step.order), maps_(step.values.maps()), members_(members) {
  for (const source& earlier : step.made.sources)
    arguments_.push_back(code_.argument(earlier.type));
}

values inliner::outputs_of(std::size_t number, std::size_t map) {
  const std::pair key(number, map);
  if (const auto known = computed_.find(key); known != computed_.end()) return known->second;
  return computed_.emplace(key, compute(number, map)).first->second;
}

values inliner::streamed_inputs(std::size_t reader, std::size_t map, int element) {
  values operands;
  for (std::size_t input = 0; input < order_[reader].inputs.size(); ++input) {
    if (order_[reader].node->streams(input))
      operands.push_back(input_of(reader, input, map, element));
  }
  return operands;
}

value inliner::input_of(std::size_t reader, std::size_t input, std::size_t map, int element) {
  const std::size_t output = order_[reader].node->inputs[input].output;
  const std::size_t number = order_[reader].inputs[input];
  const entry& wanted = order_[number];
  if (wanted.has_buffer() && std::ranges::count(members_, number) == 0) {
    return load(wanted.buffer(output), maps_.follow(map, order_, reader, input, element));
  }
  // A read may lie in a loop or a branch, and what is made there cannot be shared with what
  // follows.
  const bool is_constant =
      wanted.node->get<graph::constant>() != nullptr && !wanted.will_store && !maps_[map].read;
  return outputs_of(
      number, is_constant ? any_map : maps_.follow(map, order_, reader, input, element))[output];
}

values inliner::compute(std::size_t number, std::size_t map) {
  const entry& wanted = order_[number];
  const graph::node& made = *wanted.node;
  if (const auto* operation = made.get<graph::elementwise>()) {
    return {code_.apply(operation->code, made.outputs.front().type, streamed_inputs(number, map))};
  }
  if (made.get<graph::closure>() != nullptr) return apply_closure(number, map);
  if (wanted.is_unrolled()) return unroll(number, map);
  if (const auto* fixed = made.get<graph::constant>()) {
    const std::size_t passed = step_.add_scalars({&fixed->value, 1}, wanted.first_value);
    return {code_.parameter(fixed->value.type(), passed)};
  }
  return {made.get<graph::philox_words>() != nullptr ? draw(wanted, map) : position(map)};
}

values inliner::apply_closure(std::size_t number, std::size_t map) {
  const entry& holder = order_[number];
  const auto unstored = [&](std::size_t input, value index) -> std::optional<value> {
    const entry& table = order_[holder.inputs[input]];
    if (table.has_buffer() || table.node->lengths().elements() == 0) return {};
    const std::size_t start = maps_.start_read(*table.node);
    positions_.emplace(start, index);
    return outputs_of(holder.inputs[input], start)[holder.node->inputs[input].output];
  };
  const values arguments = streamed_inputs(number, map);
  return step_.inline_closure(code_, *holder.node->get<graph::closure>(), arguments, holder,
                              holder.first_value, arguments.size(), std::cref(unstored));
}

values inliner::unroll(std::size_t number, std::size_t map) {
  const entry& reducing = order_[number];
  const graph::reducer& fold = reducing.node->get<graph::reduction>()->fold;
  values state;
  for (const scalar start : fold.identity) state.push_back(code_.literal(start));
  for (int element = 0; element < reducing.unrolled_elements; ++element) {
    state.append(code_.inline_function(fold.lift, streamed_inputs(number, map, element)));
    state = code_.inline_function(fold.combine, state);
  }
  const std::size_t first_scalar = step_.add_scalars(fold.parameters, reducing.first_value);
  return code_.inline_function(fold.finish, state, {code_.parameters_from(first_scalar)});
}

value inliner::parameter(dtype type, value_ref bits) {
  step_.made.scalars.push_back({type, bits});
  return code_.parameter(type, step_.made.scalars.size() - 1);
}

/// The argument for a source, which is added if it is new.
value inliner::argument(const source& input) {
  std::vector<source>& sources = step_.made.sources;
  const auto found = std::ranges::find_if(sources, [&](const source& other) {
    return other.from == input.from && other.buffer == input.buffer && other.seed == input.seed &&
           other.at == input.at;
  });
  if (found != sources.end()) return arguments_[found - sources.begin()];
  sources.push_back(input);
  return arguments_.emplace_back(code_.argument(input.type));
}

value inliner::load(const buffer_ref& buffer, std::size_t map) {
  if (!maps_[map].divided.empty()) return read(code_, buffer, position(map), step_);
  return argument({source::kind::memory, buffer.type, step_.values.affine_part(map), buffer});
}

value inliner::draw(const entry& words, std::size_t map) {
  source drawn{.from = source::kind::philox,
               .type = words.node->outputs.front().type,
               .seed = words.first_value};
  if (maps_[map].divided.empty()) {
    drawn.at = step_.values.affine_part(map);
    return argument(drawn);
  }
  const value seed = parameter(u64, drawn.seed);
  const value stream = parameter(u64, drawn.stream());
  const value start = parameter(u64, drawn.first_word());
  const value first = start + cast(u64, position(map)) * (size_of(drawn.type) / 4);
  const auto word = [&](value at) {
    return cast(drawn.type, code_.apply(op::philox, u32, {seed, stream, at}));
  };
  const value low = word(first);
  return drawn.type == u32 ? low : low | word(first + 1) << 32;
}

/// Where a map ends, as i64.
value inliner::position(std::size_t map) {
  if (const auto known = positions_.find(map); known != positions_.end()) return known->second;
  const std::optional<std::size_t> read = maps_[map].read;
  value at = read ? position(*read)
                  : argument({source::kind::counter, i64, step_.values.affine_part(map)});
  for (std::size_t level = 0; level < maps_[map].divided.size(); ++level)
    at = divide_through(map, level, at);
  return positions_[map] = at;
}

value inliner::divide_through(std::size_t map, std::size_t level, value row_major) {
  const graph::layout& next = maps_[map].divided[level];
  const auto [least, greatest] = next.bounds();
  const bool is_narrow = std::max(next.lengths.elements(), greatest - least) <= INT32_MAX;
  const dtype index = is_narrow ? u32 : u64;
  value rest = cast(index, row_major);
  value total = as_type_of(rest, 0);
  for (std::size_t axis = next.rank(); axis-- > 0;) {
    value coordinate = rest;
    if (axis > 0) std::tie(rest, coordinate) = divide(rest, next.lengths[axis]);
    const std::uint64_t stride = scalar(next.strides[axis]).astype(index).bits();
    total = total + coordinate * parameter(index, step_.values.constant(stride));
  }
  return cast(i64, is_narrow ? cast(i32, total) : total) +
         parameter(i64, step_.values.divided_offset(map, level));
}

/// The quotient and the remainder. A u32 dividend is below 2^31.
std::pair<value, value> inliner::divide(value dividend, std::int64_t divisor) {
  const dtype index = dividend.type();
  std::vector<scalar_ref>& passed = step_.made.scalars;
  const auto [known, is_new] = divisors_.try_emplace({dividend.position, divisor}, passed.size());
  if (is_new) passed.push_back({index, step_.values.constant(divisor)});
  if (is_new && index == u32) {
    const base::reciprocal inverse(divisor);
    passed.push_back({u32, step_.values.constant(inverse.multiplier)});
    passed.push_back({u32, step_.values.constant(inverse.shift)});
  }
  const auto number = [&, first = known->second](std::size_t place) {
    return code_.parameter(index, first + place);
  };
  const value quotient =
      index == u32 ? (emit(op::multiply_high, dividend, number(1)) + dividend) >> number(2)
                   : dividend / number(0);
  return {quotient, dividend - quotient * number(0)};
}

}  // namespace fusile::plan
