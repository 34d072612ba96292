#include "cpu/ir_writer.hpp"

#include <fmt/ranges.h>

namespace fusile::cpu {

ir_value integer(std::int64_t number) { return {"i64", std::to_string(number)}; }

void ir_writer::define(std::string_view name, const std::vector<std::string>& parameter_types,
                       const std::function<void(const ir_values&)>& write_body) {
  ir_values parameters;
  for (const std::string& type : parameter_types) parameters.push_back({type, new_name()});
  write_body(parameters);
  functions_ += fmt::format("define void @{}({}) nounwind {{\nentry:\n{}{}  ret void\n}}\n\n", name,
                            fmt::join(parameters, ", "), slots_, body_);
  slots_.clear();
  body_.clear();
}

std::string ir_writer::text() const {
  return fmt::format("{}{}", functions_, fmt::join(declarations_, ""));
}

ir_value ir_writer::binary(std::string_view opcode, const ir_value& a, const ir_value& b) {
  return let(a.type, "{} {}, {}", opcode, a, b.name);
}

ir_value ir_writer::convert(std::string_view opcode, const ir_value& from,
                            const std::string& type) {
  return from.type == type ? from : let(type, "{} {} to {}", opcode, from, type);
}

ir_value ir_writer::select(const ir_value& condition, const ir_value& if_true,
                           const ir_value& if_false) {
  return let(if_true.type, "select {}, {}, {}", condition, if_true, if_false);
}

ir_value ir_writer::advance(const ir_value& pointer, const ir_value& bytes) {
  return let("ptr", "getelementptr i8, {}, {}", pointer, bytes);
}

ir_value ir_writer::load(const std::string& type, const ir_value& pointer,
                         std::size_t byte_offset) {
  return let(type, "load {}, {}, align 1", type, advance(pointer, integer(byte_offset)));
}

void ir_writer::store(const ir_value& value, const ir_value& pointer, std::size_t byte_offset) {
  perform("store {}, {}, align 1", value, advance(pointer, integer(byte_offset)));
}

ir_value ir_writer::call_intrinsic(const std::string& type, const std::string& intrinsic,
                                   const ir_values& arguments) {
  std::vector<std::string_view> types;
  for (const ir_value& argument : arguments) types.push_back(argument.type);
  const std::string callee = fmt::format("{} @llvm.{}", type, intrinsic);
  declarations_.insert(fmt::format("declare {}({})\n", callee, fmt::join(types, ", ")));

  const std::string instruction = fmt::format("call {}({})", callee, fmt::join(arguments, ", "));
  if (type != "void") return name_result(type, instruction);
  perform("{}", instruction);
  return {};
}

variables ir_writer::declare(std::span<const ir_value> initial) {
  variables made;
  for (const ir_value& value : initial) {
    made.slots.push_back({"ptr", new_name()});
    made.types.push_back(value.type);
    slots_ += fmt::format("  {} = alloca {}\n", made.slots.back().name, value.type);
  }
  set(made, initial);
  return made;
}

ir_values ir_writer::get(const variables& held) {
  ir_values values;
  for (std::size_t i = 0; i < held.slots.size(); ++i) {
    values.push_back(let(held.types[i], "load {}, {}", held.types[i], held.slots[i]));
  }
  return values;
}

void ir_writer::set(const variables& held, std::span<const ir_value> values) {
  for (std::size_t i = 0; i < values.size(); ++i) perform("store {}, {}", values[i], held.slots[i]);
}

std::string ir_writer::new_label() { return fmt::format("b{}", names_++); }

void ir_writer::start_block(const std::string& label) { body_ += label + ":\n"; }

void ir_writer::jump(const std::string& label) { perform("br label %{}", label); }

void ir_writer::branch(const ir_value& condition, const std::string& if_true,
                       const std::string& if_false) {
  perform("br {}, label %{}, label %{}", condition, if_true, if_false);
}

ir_values ir_writer::choose(const ir_value& condition, const std::function<ir_values()>& if_true,
                            const std::function<ir_values()>& if_false) {
  const std::string first = new_label();
  const std::string second = new_label();
  const std::string after = new_label();
  branch(condition, first, second);
  start_block(first);
  const variables results = declare(if_true());
  jump(after);
  start_block(second);
  set(results, if_false());
  jump(after);
  start_block(after);
  return get(results);
}

void ir_writer::when(const ir_value& condition, const std::function<void()>& write_body) {
  const std::string body = new_label();
  const std::string after = new_label();
  branch(condition, body, after);
  start_block(body);
  write_body();
  jump(after);
  start_block(after);
}

void ir_writer::count(const ir_value& first, const ir_value& last, std::int64_t step,
                      const std::function<void(const ir_value&)>& write_body) {
  const std::string body = new_label();
  const std::string after = new_label();
  const variables counter = declare({&first, 1});
  const auto enter_from = [&](const ir_value& index) {
    branch(let("i1", "icmp slt {}, {}", index, last.name), body, after);
  };
  enter_from(first);
  start_block(body);
  const ir_value index = get(counter).front();
  write_body(index);
  const ir_value next = binary("add nsw", index, integer(step));
  set(counter, {&next, 1});
  enter_from(next);
  start_block(after);
}

ir_value ir_writer::name_result(const std::string& type, const std::string& instruction) {
  ir_value result{type, new_name()};
  perform("{} = {}", result.name, instruction);
  return result;
}

std::string ir_writer::new_name() { return fmt::format("%v{}", names_++); }

}  // namespace fusile::cpu
