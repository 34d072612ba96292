#include "lift/llvm_api.hpp"

#include "lift/program.hpp"

namespace fusile::lift::llvm {

const api& api::get() {
  // Never destroyed, as the destructor of a user's static object may still lift a functor.
  static const api* const loaded = new api;
  return *loaded;
}

std::string_view api::name_of(value* named) const {
  std::size_t length = 0;
  const char* const first = GetValueName2(named, &length);
  return {first, length};
}

value_kind api::kind_of(value* any) const {
  if (IsAFunction(any) != nullptr) return value_kind::function;
  if (IsAGlobalVariable(any) != nullptr) return value_kind::global_variable;
  if (IsAConstantExpr(any) != nullptr) return value_kind::constant_expression;
  if (IsAUndefValue(any) != nullptr) return value_kind::undefined;
  if (IsAConstantInt(any) != nullptr) return value_kind::integer;
  if (IsAConstantFP(any) != nullptr) return value_kind::real;
  if (IsAConstantPointerNull(any) != nullptr) return value_kind::null_pointer;
  if (IsAInlineAsm(any) != nullptr) return value_kind::inline_assembly;
  if (IsAInstruction(any) != nullptr) return value_kind::instruction;
  return value_kind::other;
}

std::string api::take(char* message) const {
  const std::unique_ptr<char, void (*)(char*)> owned(message, DisposeMessage);
  return message;
}

std::vector<block*> blocks_of(value* function) {
  return list(api::get().GetFirstBasicBlock(function), api::get().GetNextBasicBlock);
}

std::vector<value*> instructions_of(block* owner) {
  return list(api::get().GetFirstInstruction(owner), api::get().GetNextInstruction);
}

std::vector<block*> successors_of(block* owner) {
  const api& calls = api::get();
  value* const last = calls.GetBasicBlockTerminator(owner);
  std::vector<block*> successors(calls.GetNumSuccessors(last));
  for (unsigned i = 0; i < successors.size(); ++i) successors[i] = calls.GetSuccessor(last, i);
  return successors;
}

std::string_view callee_of(value* instruction) {
  const api& calls = api::get();
  const auto code = static_cast<opcode>(calls.GetInstructionOpcode(instruction));
  if (code != opcode::call && code != opcode::invoke) return {};
  value* const called = calls.GetCalledValue(instruction);
  return calls.kind_of(called) == value_kind::function ? calls.name_of(called) : "";
}

}  // namespace fusile::lift::llvm
