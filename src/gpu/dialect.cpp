#include "gpu/dialect.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.hpp"
#include "graph/control_flow.hpp"
#include "math/lower.hpp"

namespace fusile::gpu {
namespace {

using graph::op;

/// Whether the device's prelude defines an operation that is no primitive.
bool is_in_prelude(const device_traits& device, op code, dtype type) {
  if (math::converts_half(code, type)) return device.converts_halves;
  if (code == op::count_bits) return type == u32;
  if (!device.has_own_maths) return false;
  if (code == op::minimum || code == op::maximum) return type == f32;
  return is_float(type) && graph::has_flag(code, graph::op_flags::in_cuda);
}

dtype word_for(dtype type, bool is_signed = false) {
  return integer_type(std::max<std::size_t>(size_of(type), 4), is_signed);
}

std::string converted(dtype from, dtype to, std::string_view value) {
  return from == to ? std::string(value) : fmt::format("{}({})", type_name(to), value);
}

/// Integers are widened to an unsigned word first: C++ leaves signed overflow undefined, and
/// promotes narrow types to signed.
std::string arithmetic_on(dtype type, std::string_view a, std::string_view symbol,
                          std::string_view b) {
  const dtype working = is_float(type) ? type : word_for(type);
  return converted(
      working, type,
      fmt::format("{} {} {}", converted(type, working, a), symbol, converted(type, working, b)));
}

std::string difference(dtype type, std::string_view a, std::string_view b) {
  if (is_float(type)) return arithmetic_on(type, a, "-", b);
  const dtype working = word_for(type);
  return converted(
      working, type,
      fmt::format("difference({}, {})", converted(type, working, a), converted(type, working, b)));
}

std::string shifted(dtype type, std::string_view a, bool is_left, std::string_view count) {
  const dtype working = word_for(type, !is_left && is_signed_integer(type));
  return converted(working, type,
                   fmt::format("{} {} {}", converted(type, working, a), is_left ? "<<" : ">>",
                               converted(type, u32, count)));
}

std::string ordering(dtype type, std::string_view a, std::string_view symbol, std::string_view b) {
  if (type != i64) return fmt::format("{} {} {}", a, symbol, b);
  return fmt::format("comparable({}) {} comparable({})", a, symbol, b);
}

std::string logic(op code, const std::string& a, const std::string& b) {
  if (code == op::bit_not) return "!" + a;
  return a + (code == op::bit_and ? " && " : code == op::bit_or ? " || " : " != ") + b;
}

std::string table_address(const graph::instruction& line) {
  return fmt::format("params.table{} + u64(v{}) * {}u", line.immediate, line.operands[0],
                     size_of(line.type));
}

std::string expression(const graph::instruction& line, dtype operand_type,
                       const function_head& head) {
  std::array<std::string, 3> names;
  std::ranges::transform(line.operands, names.begin(),
                         [](std::uint32_t position) { return fmt::format("v{}", position); });
  const auto& [a, b, c] = names;
  const dtype type = line.type;
  if (type == boolean && graph::traits(line.code).takes == graph::domain::bits) {
    return logic(line.code, a, b);
  }

  switch (line.code) {
    case op::literal: return literal({type, line.immediate});
    case op::argument: return head.arguments[line.immediate];
    case op::parameter: return from_bits(type, fmt::format("params.scalar{}", line.immediate));
    case op::read:
    case op::load: return load_value(type, table_address(line));
    case op::atomic_add:
    case op::atomic_min:
    case op::atomic_max:
      return fmt::format("{}_{}({}, {})", graph::traits(line.code).name, type, table_address(line),
                         b);
    case op::compare_exchange:
      return fmt::format("compare_exchange_{}({}, {}, {})", type, table_address(line), b, c);
    case op::variable:
    case op::copy: return a;
    case op::add: return arithmetic_on(type, a, "+", b);
    case op::subtract: return difference(type, a, b);
    case op::multiply: return arithmetic_on(type, a, "*", b);
    case op::raw_divide: return arithmetic_on(type, a, "/", b);
    case op::bit_and: return arithmetic_on(type, a, "&", b);
    case op::bit_or: return arithmetic_on(type, a, "|", b);
    case op::bit_xor: return arithmetic_on(type, a, "^", b);
    case op::negate: return is_float(type) ? "-" + a : difference(type, literal({type, 0}), a);
    case op::bit_not: return fmt::format("{}(~{})", type_name(type), a);
    case op::raw_shift_left: return shifted(type, a, /*is_left=*/true, b);
    case op::raw_shift_right: return shifted(type, a, /*is_left=*/false, b);
    case op::raw_convert: return fmt::format("{}({})", type_name(type), a);
    case op::bit_cast:
      return is_float(type) ? from_bits(type, a) : to_bits(size_of(type) == 4 ? f32 : f64, a);
    case op::equal: return a + " == " + b;
    case op::not_equal: return a + " != " + b;
    case op::less: return ordering(operand_type, a, "<", b);
    case op::less_equal: return ordering(operand_type, a, "<=", b);
    case op::select: return fmt::format("{} ? {} : {}", a, b, c);
    default: break;
  }
  const graph::op_traits& row = graph::traits(line.code);
  return fmt::format("{}({})", row.name, fmt::join(std::span(names).first(row.arity), ", "));
}

/// Writes the statements of a lowered function. The value at position N is the variable `vN`.
class statement_writer {
 public:
  statement_writer(const graph::function& code, const function_head& head)
      : code_(code), head_(head) {}

  std::string write() {
    for (std::uint32_t position = 0; position < code_.body.size(); ++position) write_line(position);
    return std::move(text_);
  }

 private:
  template <class... Args>
  void add(fmt::format_string<Args...> statement, Args&&... args) {
    text_ +=
        fmt::format("{:{}}{}\n", "", indent_, fmt::format(statement, std::forward<Args>(args)...));
  }

  std::string declaration(std::uint32_t position) const {
    const dtype type = code_.body[position].type;
    return fmt::format("{}{} v{}", is_float(type) ? "EXACT " : "", type_name(type), position);
  }

  void write_line(std::uint32_t position) {
    const graph::instruction& line = code_.body[position];
    const auto [a, b, c] = line.operands;
    switch (line.code) {
      case op::write:
        return add("{}", store_value(line.type, table_address(line), fmt::format("v{}", b)));
      case op::report: return add("report(params.table{}, v{});", line.immediate, a);
      case op::loop_begin: return open_block("while (true) {");
      case op::loop_while: return add("if (!v{}) break;", a);
      case op::loop_next: return add("v{} = v{};", a, b);
      case op::loop_end: return close_block();
      case op::if_begin: return begin_branch(graph::region_at(code_, position));
      case op::if_else: close_arm(1); return open_block("else {");
      case op::if_end: close_arm(2); return branches_.pop_back();
      case op::phi: return;
      default: add("{} = {};", declaration(position), expression(line, code_.body[a].type, head_));
    }
  }

  void open_block(std::string_view head) {
    add("{}", head);
    indent_ += 2;
  }

  void close_block() {
    indent_ -= 2;
    add("}}");
  }

  void begin_branch(const graph::region& parts) {
    branches_.push_back(parts);
    for (std::uint32_t phi = parts.end + 1; phi < parts.after; ++phi) add("{};", declaration(phi));
    open_block(fmt::format("if (v{}) {{", code_.body[parts.begin].operands[0]));
  }

  /// Assigns each `phi` its operand of this number.
  void close_arm(int operand) {
    for (std::uint32_t phi = branches_.back().end + 1; phi < branches_.back().after; ++phi) {
      add("v{} = v{};", phi, code_.body[phi].operands[operand]);
    }
    close_block();
  }

  const graph::function& code_;
  const function_head& head_;
  std::vector<graph::region> branches_;
  std::string text_;
  int indent_ = 2;
};

}  // namespace

std::string type_name(dtype type) {
  return type == boolean ? "bool" : to_string(math::lowered_type(type));
}

std::string literal(scalar number) {
  if (number.type() == boolean) return to_string(number);
  const char* suffix = size_of(number.type()) == 8 ? "ul" : "u";
  const std::string text = from_bits(number.type(), fmt::format("{:#x}{}", number.bits(), suffix));
  return is_float(number.type()) ? fmt::format("{} /* {} */", text, number) : text;
}

std::string from_bits(dtype type, std::string_view bits) {
  if (type == boolean) return fmt::format("u8({}) != u8(0u)", bits);
  if (type == f32 || type == f64) {
    return fmt::format("{}_from_bits({}({}))", type, word_for(type), bits);
  }
  return fmt::format("{}({})", type_name(type), bits);
}

std::string to_bits(dtype type, std::string_view value) {
  if (type == f32 || type == f64) return fmt::format("bits_of_{}({})", type, value);
  const dtype same_size = integer_type(size_of(type), false);
  return converted(same_size, word_for(type), converted(type, same_size, value));
}

std::string load_value(dtype type, std::string_view address) {
  return from_bits(type, fmt::format("load_u{}({})", 8 * size_of(type), address));
}

std::string store_value(dtype type, std::string_view address, std::string_view value) {
  return fmt::format("store_u{0}({1}, u{0}({2}));", 8 * size_of(type), address,
                     to_bits(type, value));
}

std::string write_tuple(std::string_view name, std::span<const dtype> types) {
  // GLSL has no empty structs.
  std::string text = fmt::format("struct {} {{{}", name, types.empty() ? " u32 unused;" : "");
  for (std::size_t i = 0; const dtype type : types) {
    text += fmt::format(" {} m{};", type_name(type), i++);
  }
  return text + " };\n";
}

std::vector<std::string> members_of(std::string_view tuple, std::size_t count) {
  std::vector<std::string> members(count);
  for (std::size_t i = 0; i < count; ++i) members[i] = fmt::format("{}.m{}", tuple, i);
  return members;
}

std::string write_body(std::string_view head, std::string_view statements) {
  return fmt::format("\nFUNCTION {} {{\n{}}}\n", head, statements);
}

std::string write_maker(std::string_view type, std::string_view call, std::string_view statements) {
  return write_body(fmt::format("{} {}", type, call),
                    fmt::format("  {} result;\n{}  return result;\n", type, statements));
}

std::string write_function(const function_head& head, const graph::function& body,
                           const device_traits& device) {
  const auto has_own = [&](op code, dtype type) { return is_in_prelude(device, code, type); };
  const graph::function lowered =
      math::lower(body, {device.conforms_to_ieee, has_own, device.has_f64, device.fuses_mul_add});

  std::string text = fmt::format("\nFUNCTION {} {} {{\n", head.returns, head.name_and_parameters);
  text += statement_writer(lowered, head).write();
  text += fmt::format("  {} result;\n", head.returns);
  for (std::size_t i = 0; const std::uint32_t position : lowered.results) {
    text += fmt::format("  result.m{} = v{};\n", i++, position);
  }
  return text + "  return result;\n}\n";
}

}  // namespace fusile::gpu
