#include "lift/interpreter.hpp"

#include <algorithm>
#include <functional>

#include "lift/library_calls.hpp"
#include "lift/numbers.hpp"

namespace fusile::lift {
namespace {

constexpr value_type word{value_type::kind::integer, 64};

}  // namespace

interpreter::interpreter(const program& code, const detail::lift_request& request,
                         object_table& objects, std::set<detail::vector_storage*>& written,
                         std::size_t value_count)
    : out([this](const datum& address) { return reachable.resolve(address); }),
      reachable(request, objects, out, current, written),
      code_(code),
      request_(request),
      objects_(objects),
      values_(value_count) {}

const datum& interpreter::operator[](value_id id) {
  // A constant writes no instruction, so it can be made anywhere.
  if (id < code_.values.size() && code_.values[id].is_constant && values_[id].is_undefined())
    run(id);
  return values_[id];
}

datum interpreter::evaluate(const instruction& line) {
  small_vector<datum, 3> given;
  for (const value_id operand : line.operands) given.push_back((*this)[operand]);
  switch (line.code) {
    case opcode::refusal: refuse("{}", line.text);
    case opcode::undefined: return {};
    case opcode::constant: {
      const datum number =
          literal({line.type.container(), static_cast<std::uint64_t>(line.immediate)});
      return line.type.is == value_type::kind::pointer ? out.pointer(number) : number;
    }
    case opcode::argument:
      if (line.immediate == 0) return reachable.functor();
      return pointer_to({line.immediate == 1 ? objects_.arguments() : objects_.results()});
    case opcode::allocate: return pointer_to({static_cast<std::size_t>(line.immediate)});
    case opcode::global: return reachable.constant(code_.constants[line.immediate]);
    case opcode::advance: {
      if (given.size() == 1) return reachable.advance(given[0], line, {});
      const value_type narrow = type_of(line.operands[1]);
      const datum index = narrow.bits == 64 && !given[1].is_undefined()
                              ? given[1]
                              : compute(out, {opcode::sign_extend, word}, narrow, {&given[1], 1});
      return reachable.advance(given[0], line, index);
    }
    case opcode::load: return reachable.load(given[0], line.type);
    case opcode::store: reachable.store(given[1], line.type.bytes(), given[0]); return {};
    case opcode::atomic_update:
      return reachable.update(given[0], {line.immediate, line.type, given[1]});
    case opcode::compare_exchange:
      return reachable.update(given[0], {0, line.type, given[2], given[1]});
    case opcode::select: return out.choose(given[0], given[1], given[2]);
    case opcode::pointer_to_integer:
      if (line.type.bits != 64) refuse("uses an address as a number");
      return given[0];
    case opcode::integer_to_pointer: return out.pointer(given[0]);
    case opcode::bit_cast: return reinterpret(line);
    case opcode::call: return call(line, given);
    default: break;
  }
  if (given.size() == 2 && (given[0].is_pointer() || given[1].is_pointer())) {
    return evaluate_on_pointers(line, out.pointer(given[0]), out.pointer(given[1]));
  }
  return compute(out, line, type_of(line.operands[0]), given);
}

datum interpreter::evaluate_on_pointers(const instruction& line, const datum& a, const datum& b) {
  if (line.code != opcode::compare && line.code != opcode::subtract)
    refuse("uses an address as a number");
  // The functor gets a copy of its element, whose address says nothing of where that lies.
  if ((reachable.may_be_in<local_object>(a) && reachable.may_be_in<vector_object>(b)) ||
      (reachable.may_be_in<vector_object>(a) && reachable.may_be_in<local_object>(b))) {
    refuse(
        "compares the address of its argument or of a local with one in a vector; pass it an "
        "index");
  }
  const std::array ordinals{reachable.ordinal(a, b), reachable.ordinal(b, a)};
  // A test for null must be decided here, or the path that it rules out would be lifted too.
  if (line.code == opcode::compare && ordinals[0].is_literal() && ordinals[1].is_literal()) {
    return literal(
        compare(line.immediate, ordinals[0].bits.value_or(0), ordinals[1].bits.value_or(0)));
  }
  return compute(out, line, word, ordinals);
}

datum interpreter::reinterpret(const instruction& line) {
  const auto first = static_cast<std::size_t>(line.immediate);
  const std::size_t bytes = line.type.bytes();
  datum made;
  for (std::size_t start = 0; const value_id operand : line.operands) {
    if (type_of(operand).bits % 8 != 0 || line.type.bits % 8 != 0)
      refuse("has a SIMD vector of bits");
    const std::size_t low = std::max(start, first);
    const std::size_t end = start + type_of(operand).bytes();
    if (const std::size_t high = std::min(end, first + bytes); low < high) {
      made = with_part(out, made, bytes, low - first,
                       part_of(out, (*this)[operand], low - start, high - low));
    }
    start = end;
  }
  return made;
}

datum interpreter::call(const instruction& line, std::span<const datum> arguments) {
  if (line.text == lifted_address_symbol) {
    if (!arguments[1].is_literal()) refuse("reads a vector of tuples that are too long");
    return reachable.elements_of(arguments[0], static_cast<int>(arguments[1].bits.value_or(0)));
  }
  if (print_log::is_printing(line.text)) {
    printed.add_call(line.text, arguments,
                     out.code().repeat({op::argument, i64, {}, request_.arguments.size()}, {}),
                     request_.where, out, current, reachable);
    return literal(0);
  }
  values numbers;
  std::size_t count = 0;
  for (; count < arguments.size() && type_of(line.operands[count]).is != value_type::kind::pointer;
       ++count) {
    numbers.push_back(out.number(arguments[count], type_of(line.operands[count]).container()));
  }
  const values results = call_library(line.text, numbers);
  if (results.empty()) {
    const bool allocates = line.text.starts_with("_Zn") || line.text == "malloc";
    refuse("calls {}, {}", demangled(line.text),
           allocates ? "and a kernel has no heap" : "which has no code for a device");
  }
  for (std::size_t i = count; i < arguments.size(); ++i) {
    const value given = results[results.size() - (arguments.size() - i)];
    reachable.store(arguments[i], size_of(given.type()), computed(given));
  }
  const value result = results[line.immediate];
  return line.type.bits == 0 ? datum() : computed(reinterpreted(result, line.type.container()));
}

}  // namespace fusile::lift
