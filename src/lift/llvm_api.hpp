#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/llvm_library.hpp"

// The part of LLVM's C API that lifting uses. As for the CPU back end, it is declared here, so that
// the build needs no LLVM. Its enumerations are as in versions 19 to 23.
namespace fusile::lift::llvm {

struct attribute;
struct block;
struct context;
struct data_layout;
struct diagnostic;
struct error;
struct memory_buffer;
struct module;
struct pass_options;
struct type;
struct value;

enum class type_kind : int {
  none = 0,
  single = 2,
  twice = 3,
  integer = 8,
  structure = 10,
  array = 11,
  pointer = 12,
  vector = 13,
};

/// LLVM has renumbered its own enumeration of these, so `api::kind_of` asks for each.
enum class value_kind : std::uint8_t {
  function,
  global_variable,
  constant_expression,
  undefined,
  integer,
  real,
  null_pointer,
  inline_assembly,
  instruction,
  other,
};

enum class linkage : int { external = 0, link_once = 3, internal = 8, unnamed = 9 };

/// The index of the attributes of a function as a whole.
inline constexpr unsigned whole_function = ~0U;

class api {
 public:
  /// Loaded on first use. Throws if there is no libLLVM.
  static const api& get();

  const std::string& name_of_library() const { return library_.name(); }

  std::string_view name_of(value* named) const;
  value_kind kind_of(value* any) const;

  /// The text of a message that LLVM has allocated, which this frees.
  std::string take(char* message) const;

 private:
  runtime::shared_library library_ = runtime::load_llvm();

  template <class Signature>
  using pointer = Signature*;

 public:
#define FUSILE_LLVM_FUNCTION(name, ...) \
  const pointer<__VA_ARGS__> name = library_.function<pointer<__VA_ARGS__>>("LLVM" #name)

  FUSILE_LLVM_FUNCTION(DisposeMessage, void(char*));
  FUSILE_LLVM_FUNCTION(GetErrorMessage, char*(error*));
  FUSILE_LLVM_FUNCTION(DisposeErrorMessage, void(char*));
  FUSILE_LLVM_FUNCTION(ContextCreate, context*());
  FUSILE_LLVM_FUNCTION(ContextDispose, void(context*));
  FUSILE_LLVM_FUNCTION(ContextSetDiagnosticHandler,
                       void(context*, void (*)(diagnostic*, void*), void*));
  FUSILE_LLVM_FUNCTION(GetDiagInfoDescription, char*(diagnostic*));

  FUSILE_LLVM_FUNCTION(CreateMemoryBufferWithMemoryRange,
                       memory_buffer*(const void*, std::size_t, const char*, int));
  FUSILE_LLVM_FUNCTION(GetBitcodeModuleInContext2, int(context*, memory_buffer*, module**));
  FUSILE_LLVM_FUNCTION(ModuleCreateWithNameInContext, module*(const char*, context*));
  FUSILE_LLVM_FUNCTION(LinkModules2, int(module*, module*));
  FUSILE_LLVM_FUNCTION(StripModuleDebugInfo, int(module*));
  FUSILE_LLVM_FUNCTION(CreatePassBuilderOptions, pass_options*());
  FUSILE_LLVM_FUNCTION(DisposePassBuilderOptions, void(pass_options*));
  FUSILE_LLVM_FUNCTION(RunPasses, error*(module*, const char*, void*, pass_options*));
  FUSILE_LLVM_FUNCTION(PrintValueToString, char*(value*));

  FUSILE_LLVM_FUNCTION(GetFirstFunction, value*(module*));
  FUSILE_LLVM_FUNCTION(GetNextFunction, value*(value*));
  FUSILE_LLVM_FUNCTION(GetFirstGlobal, value*(module*));
  FUSILE_LLVM_FUNCTION(GetNextGlobal, value*(value*));
  FUSILE_LLVM_FUNCTION(GetFirstGlobalAlias, value*(module*));
  FUSILE_LLVM_FUNCTION(GetNextGlobalAlias, value*(value*));
  FUSILE_LLVM_FUNCTION(GetNamedFunction, value*(module*, const char*));
  FUSILE_LLVM_FUNCTION(GetNamedGlobal, value*(module*, const char*));
  FUSILE_LLVM_FUNCTION(DeleteGlobal, void(value*));
  FUSILE_LLVM_FUNCTION(AliasGetAliasee, value*(value*));
  FUSILE_LLVM_FUNCTION(IsDeclaration, int(value*));
  FUSILE_LLVM_FUNCTION(IsGlobalConstant, int(value*));
  FUSILE_LLVM_FUNCTION(GetInitializer, value*(value*));
  FUSILE_LLVM_FUNCTION(GetLinkage, linkage(value*));
  FUSILE_LLVM_FUNCTION(SetLinkage, void(value*, linkage));
  FUSILE_LLVM_FUNCTION(GetValueName2, const char*(value*, std::size_t*));
  FUSILE_LLVM_FUNCTION(SetValueName2, void(value*, const char*, std::size_t));

  FUSILE_LLVM_FUNCTION(GetEnumAttributeKindForName, unsigned(const char*, std::size_t));
  FUSILE_LLVM_FUNCTION(CreateEnumAttribute, attribute*(context*, unsigned, std::uint64_t));
  FUSILE_LLVM_FUNCTION(AddAttributeAtIndex, void(value*, unsigned, attribute*));
  FUSILE_LLVM_FUNCTION(RemoveEnumAttributeAtIndex, void(value*, unsigned, unsigned));
  FUSILE_LLVM_FUNCTION(RemoveCallSiteEnumAttribute, void(value*, unsigned, unsigned));

  FUSILE_LLVM_FUNCTION(GetParam, value*(value*, unsigned));
  FUSILE_LLVM_FUNCTION(GetFirstBasicBlock, block*(value*));
  FUSILE_LLVM_FUNCTION(GetNextBasicBlock, block*(block*));
  FUSILE_LLVM_FUNCTION(GetFirstInstruction, value*(block*));
  FUSILE_LLVM_FUNCTION(GetNextInstruction, value*(value*));
  FUSILE_LLVM_FUNCTION(GetBasicBlockTerminator, value*(block*));
  FUSILE_LLVM_FUNCTION(GetNumSuccessors, unsigned(value*));
  FUSILE_LLVM_FUNCTION(GetSuccessor, block*(value*, unsigned));
  FUSILE_LLVM_FUNCTION(GetCondition, value*(value*));
  FUSILE_LLVM_FUNCTION(ReplaceAllUsesWith, void(value*, value*));
  FUSILE_LLVM_FUNCTION(InstructionEraseFromParent, void(value*));

  FUSILE_LLVM_FUNCTION(IsAFunction, value*(value*));
  FUSILE_LLVM_FUNCTION(IsAGlobalVariable, value*(value*));
  FUSILE_LLVM_FUNCTION(IsAConstantExpr, value*(value*));
  FUSILE_LLVM_FUNCTION(IsAUndefValue, value*(value*));
  FUSILE_LLVM_FUNCTION(IsAConstantInt, value*(value*));
  FUSILE_LLVM_FUNCTION(IsAConstantFP, value*(value*));
  FUSILE_LLVM_FUNCTION(IsAConstantPointerNull, value*(value*));
  FUSILE_LLVM_FUNCTION(IsAInlineAsm, value*(value*));
  FUSILE_LLVM_FUNCTION(IsAInstruction, value*(value*));
  FUSILE_LLVM_FUNCTION(GetInstructionOpcode, int(value*));
  FUSILE_LLVM_FUNCTION(GetConstOpcode, int(value*));
  FUSILE_LLVM_FUNCTION(GetNumOperands, int(value*));
  FUSILE_LLVM_FUNCTION(GetOperand, value*(value*, unsigned));
  FUSILE_LLVM_FUNCTION(GetNumArgOperands, unsigned(value*));
  FUSILE_LLVM_FUNCTION(GetCalledValue, value*(value*));
  FUSILE_LLVM_FUNCTION(GetICmpPredicate, int(value*));
  FUSILE_LLVM_FUNCTION(GetFCmpPredicate, int(value*));
  FUSILE_LLVM_FUNCTION(GetAtomicRMWBinOp, int(value*));
  FUSILE_LLVM_FUNCTION(CountIncoming, unsigned(value*));
  FUSILE_LLVM_FUNCTION(GetIncomingValue, value*(value*, unsigned));
  FUSILE_LLVM_FUNCTION(GetIncomingBlock, block*(value*, unsigned));
  FUSILE_LLVM_FUNCTION(GetNumIndices, unsigned(value*));
  FUSILE_LLVM_FUNCTION(GetIndices, const unsigned*(value*));
  FUSILE_LLVM_FUNCTION(GetMaskValue, int(value*, unsigned));
  FUSILE_LLVM_FUNCTION(GetAllocatedType, type*(value*));
  FUSILE_LLVM_FUNCTION(GetGEPSourceElementType, type*(value*));

  FUSILE_LLVM_FUNCTION(ConstInt, value*(type*, unsigned long long, int));
  FUSILE_LLVM_FUNCTION(ConstIntGetZExtValue, unsigned long long(value*));
  FUSILE_LLVM_FUNCTION(ConstIntGetSExtValue, long long(value*));
  FUSILE_LLVM_FUNCTION(ConstRealOfString, value*(type*, const char*));
  FUSILE_LLVM_FUNCTION(ConstRealGetDouble, double(value*, int*));
  FUSILE_LLVM_FUNCTION(GetAggregateElement, value*(value*, unsigned));

  FUSILE_LLVM_FUNCTION(TypeOf, type*(value*));
  FUSILE_LLVM_FUNCTION(GetTypeKind, type_kind(type*));
  FUSILE_LLVM_FUNCTION(GetIntTypeWidth, unsigned(type*));
  FUSILE_LLVM_FUNCTION(GetElementType, type*(type*));
  FUSILE_LLVM_FUNCTION(GetArrayLength, unsigned(type*));
  FUSILE_LLVM_FUNCTION(GetVectorSize, unsigned(type*));
  FUSILE_LLVM_FUNCTION(CountStructElementTypes, unsigned(type*));
  FUSILE_LLVM_FUNCTION(StructGetTypeAtIndex, type*(type*, unsigned));
  FUSILE_LLVM_FUNCTION(GetModuleDataLayout, data_layout*(module*));
  FUSILE_LLVM_FUNCTION(ABISizeOfType, unsigned long long(data_layout*, type*));
  FUSILE_LLVM_FUNCTION(ABIAlignmentOfType, unsigned(data_layout*, type*));
  FUSILE_LLVM_FUNCTION(OffsetOfElement, unsigned long long(data_layout*, type*, unsigned));

#undef FUSILE_LLVM_FUNCTION
};

/// One of LLVM's linked lists as a vector, so that it may change while it is walked.
template <class Item>
std::vector<Item*> list(Item* first, Item* (*next)(Item*)) {
  std::vector<Item*> items;
  for (Item* item = first; item != nullptr; item = next(item)) items.push_back(item);
  return items;
}

std::vector<block*> blocks_of(value* function);
std::vector<value*> instructions_of(block* owner);
std::vector<block*> successors_of(block* owner);

/// The name of the function that an instruction calls directly, or nothing.
std::string_view callee_of(value* instruction);

}  // namespace fusile::lift::llvm
