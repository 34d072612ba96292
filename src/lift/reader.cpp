#include "lift/reader.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "lift/types.hpp"

namespace fusile::lift {
namespace {

using llvm::value_kind;
using value_ids = small_vector<value_id, 2>;

constexpr value_type pointer_type{value_type::kind::pointer, 64};

/// `memcpy` and `memset` are written out word by word, up to this size.
constexpr std::int64_t max_copied_bytes = 4096;

bool is_annotation(std::string_view callee) {
  constexpr std::array prefixes{"llvm.lifetime.",
                                "llvm.dbg.",
                                "llvm.assume",
                                "llvm.invariant.",
                                "llvm.instrprof.",
                                "llvm.prefetch",
                                "llvm.experimental.noalias",
                                "llvm.fake.use"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return callee.starts_with(prefix); });
}

class reader {
 public:
  reader(llvm::module* owner, llvm::value* function)
      : types_(owner, made_.strings), returning_(returning_blocks(function)) {
    for (std::int64_t number = 0; number < 3; ++number) {
      ids_[api_.GetParam(function, number)] = {
          add_constant({opcode::argument, pointer_type, {}, number})};
    }
    visit(api_.GetFirstBasicBlock(function));
    std::ranges::reverse(order_);
    for (block_id number = 0; number < order_.size(); ++number) numbers_[order_[number]] = number;
  }

  program read() {
    made_.blocks.resize(order_.size());
    for (llvm::block* next : order_) read_block(next);
    for (llvm::value* phi : phis_) complete_phi(phi);
    return std::move(made_);
  }

 private:
  opcode opcode_of(llvm::value* line) const {
    return static_cast<opcode>(api_.GetInstructionOpcode(line));
  }

  /// Lists blocks in post-order. What follows a failure is of no interest.
  void visit(llvm::block* start) {
    if (!numbers_.emplace(start, 0).second) return;
    if (returning_.contains(start)) {
      for (llvm::block* next : llvm::successors_of(start)) visit(next);
    }
    order_.push_back(start);
  }

  void read_block(llvm::block* source) {
    current_ = &made_.blocks[numbers_[source]];
    if (!returning_.contains(source)) {
      current_->failure = failure_in(source);
      return;
    }
    llvm::value* const last = api_.GetBasicBlockTerminator(source);
    for (llvm::value* line : llvm::instructions_of(source)) {
      if (line == last && opcode_of(line) != opcode::invoke) break;
      try {
        ids_[line] = read_instruction(line);
      } catch (const refusal& met) {
        add({.code = opcode::refusal, .text = met.reason});
      }
    }
    std::vector<llvm::block*> successors = llvm::successors_of(source);
    if (opcode_of(last) == opcode::invoke) successors.pop_back();
    constexpr int indirect_branch = 4;
    constexpr int assembly_branch = 67;
    if (const int code = api_.GetInstructionOpcode(last);
        code == indirect_branch || code == assembly_branch) {
      refuse("has a computed goto");
    }
    if (successors.size() == 2 && successors[0] == successors[1]) successors.pop_back();
    if (successors.size() == 2) current_->condition = id_or_refusal(api_.GetCondition(last), 0);
    for (llvm::block* next : successors) current_->successors.push_back(numbers_[next]);
  }

  /// The constant text that a pointer leads to, or nothing.
  std::string text_at(llvm::value* pointer) const {
    if (api_.kind_of(pointer) != value_kind::global_variable ||
        !api_.name_of(pointer).starts_with(".str") || api_.IsDeclaration(pointer) != 0) {
      return {};
    }
    return types_.bytes_of(api_.GetInitializer(pointer)).c_str();
  }

  /// Describes the assertion or the throw that a block leads to.
  std::string failure_in(llvm::block* start) const {
    std::string text;
    std::vector<llvm::block*> reached{start};
    for (std::size_t next = 0; next < reached.size();
         ++next) {  // NOLINT(*-loop-convert): it grows.
      for (llvm::value* line : llvm::instructions_of(reached[next])) {
        const std::string_view callee = llvm::callee_of(line);
        if (callee.empty()) continue;
        const auto operand = [&](unsigned number) { return api_.GetOperand(line, number); };
        if (callee == "__assert_fail" && api_.kind_of(operand(2)) == value_kind::integer) {
          return fmt::format("failed the assertion `{}` at {}:{}", text_at(operand(0)),
                             text_at(operand(1)), api_.ConstIntGetZExtValue(operand(2)));
        }
        for (unsigned number = 0; text.empty() && number < api_.GetNumArgOperands(line); ++number) {
          text = text_at(operand(number));
        }
        const std::string detail = text.empty() ? "" : ": " + text;
        if (callee == "__cxa_throw") {
          const std::string type = demangled(api_.name_of(operand(1)));
          return fmt::format("threw {}{}", type.substr(type.rfind(' ') + 1), detail);
        }
        if (callee.find("__throw_") != std::string::npos) {
          return fmt::format("threw from {}{}", demangled(callee), detail);
        }
        if (callee == "abort" || callee == "exit") return fmt::format("called {}", callee);
      }
      for (llvm::block* later : llvm::successors_of(reached[next])) {
        if (std::ranges::count(reached, later) == 0) reached.push_back(later);
      }
    }
    return "reached code from which it cannot return";
  }

  value_id add_constant(instruction line) {
    line.is_constant = true;
    made_.values.push_back(std::move(line));
    return made_.values.size() - 1;
  }

  value_id add(instruction line) {
    (line.code == opcode::phi ? current_->phis : current_->body).push_back(made_.values.size());
    made_.values.push_back(std::move(line));
    return made_.values.size() - 1;
  }

  value_id advanced(value_id pointer, std::int64_t bytes) {
    return bytes == 0 ? pointer : add({opcode::advance, pointer_type, {pointer}, bytes});
  }

  value_ids ids_of(llvm::value* used) {
    if (const auto known = ids_.find(used); known != ids_.end()) return known->second;
    return ids_[used] = read_constant(used);
  }

  value_id operand(llvm::value* user, unsigned number) {
    return ids_of(api_.GetOperand(user, number)).front();
  }

  value_id id_or_refusal(llvm::value* used, std::size_t part) {
    try {
      return ids_of(used)[part];
    } catch (const refusal& met) {
      return add_constant({.code = opcode::refusal, .text = met.reason});
    }
  }

  value_ids read_constant(llvm::value* used) {
    llvm::type* const type = api_.TypeOf(used);
    // A vector of equal numbers may pass for one number.
    const bool is_splat =
        types_.member_count(type) > 0 &&
        (api_.kind_of(used) == value_kind::integer || api_.kind_of(used) == value_kind::real);
    const value_kind kind = is_splat ? value_kind::other : api_.kind_of(used);
    value_ids ids;
    const auto add_each = [&](opcode code, std::int64_t immediate) {
      for (const auto& part : types_.parts_of(type))
        ids.push_back(add_constant({code, part.type, {}, immediate}));
      return ids;
    };
    switch (kind) {
      // An instruction without a value was refused, and so is never reached.
      case value_kind::instruction:
      case value_kind::undefined: return add_each(opcode::undefined, 0);
      case value_kind::null_pointer: return add_each(opcode::constant, 0);
      case value_kind::integer:
      case value_kind::real: return add_each(opcode::constant, std::int64_t(types_.bits_of(used)));
      case value_kind::global_variable: return add_each(opcode::global, add_bytes_of(used));
      case value_kind::function: refuse("takes the address of {}", demangled(api_.name_of(used)));
      case value_kind::constant_expression: return read_address(used);
      default: break;
    }
    for (unsigned number = 0; number < types_.member_count(type); ++number) {
      llvm::value* const member = api_.GetAggregateElement(used, number);
      if (member == nullptr) refuse_constant(used);
      ids.append(ids_of(member));
    }
    if (ids.size() != types_.parts_of(type).size()) refuse_constant(used);
    return ids;
  }

  [[noreturn]] void refuse_constant(llvm::value* used) const {
    refuse("has the constant `{}`", api_.take(api_.PrintValueToString(used)));
  }

  std::int64_t add_bytes_of(llvm::value* global) {
    const std::string name = demangled(api_.name_of(global));
    if (name.starts_with("vtable for ")) refuse("makes an object with virtual functions");
    if (api_.IsGlobalConstant(global) == 0 || api_.IsDeclaration(global) != 0) {
      refuse("uses the global variable {}; make that constexpr, or capture it", name);
    }
    made_.constants.push_back(types_.bytes_of(api_.GetInitializer(global)));
    return std::ssize(made_.constants) - 1;
  }

  /// A constant that points into a global.
  value_ids read_address(llvm::value* expression) {
    if (static_cast<opcode>(api_.GetConstOpcode(expression)) != opcode::element_pointer) {
      refuse("computes with the address of a global variable");
    }
    return {read_element_pointer(expression, &reader::add_constant)};
  }

  value_id read_element_pointer(llvm::value* line, value_id (reader::*append)(instruction)) {
    value_id pointer = operand(line, 0);
    llvm::type* type = api_.GetGEPSourceElementType(line);
    for (int number = 1; number < api_.GetNumOperands(line); ++number) {
      llvm::value* const index = api_.GetOperand(line, number);
      const bool is_fixed = api_.kind_of(index) == value_kind::integer;
      instruction step{opcode::advance, pointer_type, {pointer}};
      if (number > 1 && api_.GetTypeKind(type) == llvm::type_kind::structure) {
        const type_reader::member field = types_.member_of(type, api_.ConstIntGetZExtValue(index));
        step.immediate = field.offset;
        type = field.type;
      } else {
        if (number > 1)
          step.extent = types_.size_of(std::exchange(type, api_.GetElementType(type)));
        step.immediate = types_.size_of(type) * (is_fixed ? api_.ConstIntGetSExtValue(index) : 1);
        if (!is_fixed) step.operands.push_back(ids_of(index).front());
      }
      if (step.immediate != 0) pointer = (this->*append)(std::move(step));
    }
    return pointer;
  }

  value_ids read_instruction(llvm::value* line) {
    const opcode code = opcode_of(line);
    if (code == opcode::call || code == opcode::invoke) return read_call(line);
    const std::vector<type_reader::part> parts = types_.parts_of(api_.TypeOf(line));
    value_ids ids;
    switch (code) {
      case opcode::phi:
        phis_.push_back(line);
        for (const auto& part : parts) ids.push_back(add({code, part.type}));
        return ids;
      case opcode::allocate: return {read_local(line)};
      case opcode::element_pointer: return {read_element_pointer(line, &reader::add)};
      case opcode::load:
        for (const auto& [type, offset] : parts)
          ids.push_back(add({code, type, {advanced(operand(line, 0), offset)}}));
        return ids;
      case opcode::store: return read_store(line);
      case opcode::bit_cast: {
        const value_ids source = ids_of(api_.GetOperand(line, 0));
        for (const auto& [type, offset] : parts)
          ids.push_back(add({code, type, {source.begin(), source.end()}, offset}));
        return ids;
      }
      case opcode::freeze: return ids_of(api_.GetOperand(line, 0));
      case opcode::fence: refuse("has a memory fence");
      case opcode::compare_exchange: {
        const value_id old =
            add({code, parts[0].type, {operand(line, 0), operand(line, 1), operand(line, 2)}});
        constexpr int equal = 32;
        return {old, add({opcode::compare, parts[1].type, {old, operand(line, 1)}, equal})};
      }
      case opcode::extract_element:
      case opcode::insert_element:
      case opcode::shuffle:
      case opcode::extract_value:
      case opcode::insert_value: return read_rearrangement(line, parts.size());
      default: return read_arithmetic(line, parts);
    }
  }

  value_id read_local(llvm::value* line) {
    llvm::value* const count = api_.GetOperand(line, 0);
    if (api_.kind_of(count) != value_kind::integer) refuse("has an array of varying length");
    llvm::type* const type = api_.GetAllocatedType(line);
    made_.locals.push_back(
        {types_.size_of(type) * api_.ConstIntGetSExtValue(count), types_.alignment_of(type)});
    return add_constant({opcode::allocate, pointer_type, {}, std::ssize(made_.locals) - 1});
  }

  value_ids read_store(llvm::value* line) {
    llvm::value* const stored = api_.GetOperand(line, 0);
    const value_ids ids = ids_of(stored);
    for (std::size_t part = 0; const auto& [type, offset] : types_.parts_of(api_.TypeOf(stored))) {
      add({opcode::store, type, {ids[part++], advanced(operand(line, 1), offset)}});
    }
    return {};
  }

  value_ids read_arithmetic(llvm::value* line, const std::vector<type_reader::part>& parts) {
    const opcode code = opcode_of(line);
    if ((code < opcode::add || code > opcode::select) && code != opcode::float_negate &&
        code != opcode::atomic_update) {
      refuse("has the instruction `{}`", api_.take(api_.PrintValueToString(line)));
    }
    value_ids ids;
    for (std::size_t part = 0; part < parts.size(); ++part) {
      instruction next{code, parts[part].type};
      for (int number = 0; number < api_.GetNumOperands(line); ++number) {
        const value_ids used = ids_of(api_.GetOperand(line, number));
        next.operands.push_back(used[used.size() == 1 ? 0 : part]);
      }
      if (code == opcode::compare) next.immediate = api_.GetICmpPredicate(line);
      if (code == opcode::float_compare) next.immediate = api_.GetFCmpPredicate(line);
      if (code == opcode::atomic_update) next.immediate = api_.GetAtomicRMWBinOp(line);
      ids.push_back(add(std::move(next)));
    }
    return ids;
  }

  /// These only pick parts, and so become no instruction.
  value_ids read_rearrangement(llvm::value* line, std::size_t count) {
    const opcode code = opcode_of(line);
    value_ids whole = ids_of(api_.GetOperand(line, 0));
    if (code == opcode::shuffle) {
      whole.append(ids_of(api_.GetOperand(line, 1)));
      value_ids picked;
      for (unsigned lane = 0; lane < count; ++lane)
        picked.push_back(whole[std::max(api_.GetMaskValue(line, lane), 0)]);
      return picked;
    }
    const bool inserts = code == opcode::insert_element || code == opcode::insert_value;
    std::size_t first = 0;
    if (code == opcode::extract_element || code == opcode::insert_element) {
      llvm::value* const lane = api_.GetOperand(line, inserts ? 2 : 1);
      if (api_.kind_of(lane) != value_kind::integer) refuse("indexes a SIMD vector by a variable");
      first = api_.ConstIntGetZExtValue(lane);
    } else {
      llvm::type* type = api_.TypeOf(api_.GetOperand(line, 0));
      for (const unsigned index : std::span(api_.GetIndices(line), api_.GetNumIndices(line))) {
        for (unsigned before = 0; before < index; ++before) {
          first += types_.parts_of(types_.member_of(type, before).type).size();
        }
        type = types_.member_of(type, index).type;
      }
    }
    if (!inserts) return {whole.begin() + first, whole.begin() + first + count};
    std::ranges::copy(ids_of(api_.GetOperand(line, 1)), whole.begin() + first);
    return whole;
  }

  value_ids read_call(llvm::value* line) {
    const std::string_view callee = llvm::callee_of(line);
    llvm::value* const called = api_.GetCalledValue(line);
    if (api_.kind_of(called) == value_kind::inline_assembly) refuse("has inline assembly");
    if (callee.empty()) refuse("makes a virtual call, or one through a pointer to a function");
    if (api_.IsDeclaration(called) == 0) refuse("calls {}, which is recursive", demangled(callee));
    if (is_annotation(callee)) return {};
    if (callee.starts_with("llvm.mem"))
      return read_bulk_access(line, callee.starts_with("llvm.memset"));

    instruction call{.code = opcode::call, .text = std::string(callee)};
    try {
      for (unsigned number = 0; number < api_.GetNumArgOperands(line); ++number) {
        call.operands.append(ids_of(api_.GetOperand(line, number)));
      }
    } catch (const refusal& met) {
      refuse("calls {}, and {}", demangled(callee), met.reason);
    }
    value_ids ids;
    for (const auto& part : types_.parts_of(api_.TypeOf(line))) {
      call.type = part.type;
      call.immediate = std::ssize(ids);
      ids.push_back(add(call));
    }
    if (ids.empty()) add(call);
    return ids;
  }

  value_ids read_bulk_access(llvm::value* line, bool fills) {
    llvm::value* const count = api_.GetOperand(line, 2);
    llvm::value* const source = api_.GetOperand(line, 1);
    if (api_.kind_of(count) != value_kind::integer ||
        api_.ConstIntGetSExtValue(count) > max_copied_bytes ||
        (fills && api_.kind_of(source) != value_kind::integer)) {
      refuse("copies or fills memory of a varying size, or of over {} bytes", max_copied_bytes);
    }
    const std::int64_t bytes = api_.ConstIntGetSExtValue(count);
    const std::int64_t step = std::gcd(bytes, 8);
    const value_type word{value_type::kind::integer, static_cast<std::uint8_t>(8 * step)};
    // All loads come first, as the two may overlap.
    std::vector<value_id> words;
    for (std::int64_t offset = 0; offset < bytes; offset += step) {
      const std::uint64_t pattern = fills ? types_.bits_of(source) * (UINT64_MAX / 0xFF) : 0;
      words.push_back(
          fills ? add_constant(
                      {opcode::constant, word, {}, std::int64_t(pattern >> (64 - word.bits))})
                : add({opcode::load, word, {advanced(operand(line, 1), offset)}}));
    }
    for (std::int64_t offset = 0; offset < bytes; offset += step) {
      add({opcode::store, word, {words[offset / step], advanced(operand(line, 0), offset)}});
    }
    return {};
  }

  void complete_phi(llvm::value* phi) {
    const value_ids own = ids_[phi];
    for (unsigned number = 0; number < api_.CountIncoming(phi); ++number) {
      const auto from = numbers_.find(api_.GetIncomingBlock(phi, number));
      if (from == numbers_.end()) continue;
      for (std::size_t part = 0; part < own.size(); ++part) {
        const value_id incoming = id_or_refusal(api_.GetIncomingValue(phi, number), part);
        made_.values[own[part]].operands.append(std::array{incoming, from->second});
      }
    }
  }

  const llvm::api& api_ = llvm::api::get();
  program made_;
  type_reader types_;
  std::set<llvm::block*> returning_;
  std::vector<llvm::block*> order_;
  std::map<llvm::block*, block_id> numbers_;
  std::map<llvm::value*, value_ids> ids_;
  std::vector<llvm::value*> phis_;
  block* current_ = nullptr;
};

}  // namespace

std::set<llvm::block*> returning_blocks(llvm::value* function) {
  const llvm::api& calls = llvm::api::get();
  std::multimap<llvm::block*, llvm::block*> predecessors;
  std::vector<llvm::block*> waiting;
  for (llvm::block* next : llvm::blocks_of(function)) {
    for (llvm::block* later : llvm::successors_of(next)) predecessors.emplace(later, next);
    const int code = calls.GetInstructionOpcode(calls.GetBasicBlockTerminator(next));
    if (static_cast<opcode>(code) == opcode::leave) waiting.push_back(next);
  }
  std::set<llvm::block*> returning;
  while (!waiting.empty()) {
    llvm::block* const next = waiting.back();
    waiting.pop_back();
    if (!returning.insert(next).second) continue;
    for (auto [edge, end] = predecessors.equal_range(next); edge != end; ++edge)
      waiting.push_back(edge->second);
  }
  return returning;
}

program read_program(llvm::module* owner, llvm::value* function) {
  return reader(owner, function).read();
}

}  // namespace fusile::lift
