#include "lift/extract.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "lift/argument_uses.hpp"
#include "lift/library_calls.hpp"
#include "lift/llvm_api.hpp"
#include "lift/reader.hpp"
#include "runtime/log.hpp"

namespace fusile::lift {
namespace {

constexpr const char* entry_name = "fusile.lifted";

// The usual pipelines would also make up vectors, intrinsics and integers of odd widths, and would
// rewrite calls of libm. The device's compiler optimises anyway.
constexpr const char* inlining =
    "function(simplifycfg,sroa),always-inline,function(sroa,early-cse,simplifycfg),"
    "always-inline,globaldce";
constexpr const char* simplifying =
    "function(lower-constant-intrinsics,simplifycfg,sroa,early-cse<memssa>,sccp,instsimplify,"
    "simplifycfg,loop(loop-rotate,loop-unroll-full),sroa,early-cse<memssa>,sccp,instsimplify,"
    "simplifycfg,adce)";

/// A kernel holds no reference, so these only balance each other. Without them, iterators and
/// whatever else has a `shared_ptr` are plain data.
bool counts_references(std::string_view symbol) {
  const bool is_of_counter = symbol.starts_with("_ZNSt16_Sp_counted_base") ||
                             symbol.starts_with("_ZNSt3__119__shared_weak_count");
  const auto has = [&](std::string_view name) { return symbol.find(name) != std::string::npos; };
  return is_of_counter && (has("15_M_add_ref_copy") || has("10_M_release") ||
                           has("12__add_shared") || has("16__release_shared"));
}

class extractor {
 public:
  extractor() {
    // Without a handler, LLVM would end the process.
    api_.ContextSetDiagnosticHandler(
        context_.get(),
        [](llvm::diagnostic* told, void* self) {
          const llvm::api& calls = llvm::api::get();
          static_cast<extractor*>(self)->problem_ = calls.take(calls.GetDiagInfoDescription(told));
        },
        this);
  }

  program run(const embedded_bitcode& code, std::string_view prefix) {
    llvm::module* const own = open_lazily(code.own);
    const std::vector<llvm::value*> all = functions_of(own);
    const auto thunk = std::ranges::find_if(
        all, [&](llvm::value* next) { return api_.name_of(next).starts_with(prefix); });
    if (thunk == all.end()) refuse("is missing from the bitcode of its file");
    api_.SetLinkage(*thunk, llvm::linkage::external);
    api_.SetValueName2(*thunk, entry_name, std::string_view(entry_name).size());
    link(own);
    link_definitions(code.others);

    llvm::value* const entry = api_.GetNamedFunction(module_, entry_name);
    api_.StripModuleDebugInfo(module_);
    prepare_to_inline(entry);
    run_passes(inlining);
    if (can_catch(entry)) refuse("catches an exception");
    // From here on a throw only ends the functor, and needs no cleaning up.
    for (llvm::value* function : functions_of(module_)) add_attribute(function, "nounwind");
    simplify();
    // Once the arguments are plain locals, LLVM drops an access outside them without a word.
    const bool assigns_to_argument = check_argument_uses(read_program(module_, entry));
    for (llvm::block* owner : llvm::blocks_of(entry)) {
      for (llvm::value* line : llvm::instructions_of(owner)) fold_call(line);
    }
    simplify();
    run_passes("function(fix-irreducible)");
    if (runtime::is_logging(runtime::log_level::source)) {
      runtime::log("a functor to lift:\n" + api_.take(api_.PrintValueToString(entry)));
    }
    program made = read_program(module_, entry);
    made.assigns_to_argument = assigns_to_argument;
    return made;
  }

 private:
  void simplify() {
    run_passes(simplifying);
    // The pass was renamed in LLVM 19.
    if (!try_passes("function(lower-switch)")) run_passes("function(lowerswitch)");
  }

  /// Takes the mark off an argument. Also works out the logarithm of a constant `long double`,
  /// which LLVM does not, and with which libstdc++'s distributions count an engine's bits.
  void fold_call(llvm::value* line) {
    const std::string_view callee = llvm::callee_of(line);
    const bool is_logarithm = callee == "logl" || callee.starts_with("llvm.log.f80");
    if (callee != lifted_argument_symbol && !is_logarithm) return;
    llvm::value* result = api_.GetOperand(line, 0);
    if (is_logarithm) {
      if (api_.kind_of(result) != llvm::value_kind::real) return;
      int loses_digits = 0;
      const long double given = api_.ConstRealGetDouble(result, &loses_digits);
      result =
          api_.ConstRealOfString(api_.TypeOf(line), fmt::format("{}", std::log(given)).c_str());
    }
    api_.ReplaceAllUsesWith(line, result);
    api_.InstructionEraseFromParent(line);
  }

  std::vector<llvm::value*> functions_of(llvm::module* owner) const {
    return llvm::list(api_.GetFirstFunction(owner), api_.GetNextFunction);
  }

  /// No body is read yet. Everything is made discardable, so that linking reads only what it needs.
  llvm::module* open_lazily(embedded_bitcode::module code) {
    llvm::module* opened = nullptr;
    llvm::memory_buffer* const consumed =
        api_.CreateMemoryBufferWithMemoryRange(code.data(), code.size(), "", 0);
    if (api_.GetBitcodeModuleInContext2(context_.get(), consumed, &opened) != 0) fail_to_read();
    for (const char* name : {"llvm.global_ctors", "llvm.global_dtors", "llvm.used",
                             "llvm.compiler.used", "llvm.global.annotations"}) {
      if (llvm::value* const list = api_.GetNamedGlobal(opened, name)) api_.DeleteGlobal(list);
    }
    for (const auto& globals :
         {functions_of(opened), llvm::list(api_.GetFirstGlobal(opened), api_.GetNextGlobal),
          aliases_of(opened)}) {
      for (llvm::value* global : globals) {
        const llvm::linkage own = api_.GetLinkage(global);
        if (api_.IsDeclaration(global) == 0 && own != llvm::linkage::internal &&
            own != llvm::linkage::unnamed) {
          api_.SetLinkage(global, llvm::linkage::link_once);
        }
      }
    }
    return opened;
  }

  std::vector<llvm::value*> aliases_of(llvm::module* owner) const {
    return llvm::list(api_.GetFirstGlobalAlias(owner), api_.GetNextGlobalAlias);
  }

  [[noreturn]] void fail_to_read() const {
    refuse("has bitcode that {} cannot read ({}); install a libLLVM as new as the compiler",
           api_.name_of_library(), problem_);
  }

  void link(llvm::module* consumed) {
    if (api_.LinkModules2(module_, consumed) != 0) fail_to_read();
  }

  /// The functions and constants that another file of the program might define.
  std::set<std::string> missing_symbols() const {
    std::set<std::string> missing;
    for (const auto& globals :
         {functions_of(module_), llvm::list(api_.GetFirstGlobal(module_), api_.GetNextGlobal)}) {
      for (llvm::value* global : globals) {
        const std::string_view name = api_.name_of(global);
        const bool is_library = name.starts_with("llvm.") || name.starts_with("__") ||
                                name.starts_with("_ZSt") || name.starts_with("_ZNSt") ||
                                name.starts_with("_ZNKSt") || name.starts_with("_ZT") ||
                                name.starts_with("_Zn") || name.starts_with("_Zd") ||
                                name.find("6fusile") != std::string::npos;
        if (api_.IsDeclaration(global) != 0 && !is_library) missing.emplace(name);
      }
    }
    return missing;
  }

  void link_definitions(std::span<const embedded_bitcode::module> others) {
    std::set<std::string> sought;
    for (std::set<std::string> missing = missing_symbols(); missing != sought;
         missing = missing_symbols()) {
      sought = missing;
      for (const embedded_bitcode::module other : others) {
        // A module's string table holds its symbols as they are.
        const std::string_view text(reinterpret_cast<const char*>(other.data()), other.size());
        const auto is_named = [&](const std::string& name) {
          return text.rfind(name) != std::string::npos;
        };
        if (std::ranges::any_of(missing, is_named)) link(open_lazily(other));
      }
    }
  }

  unsigned attribute_kind(std::string_view name) const {
    return api_.GetEnumAttributeKindForName(name.data(), name.size());
  }

  void add_attribute(llvm::value* function, std::string_view name,
                     unsigned index = llvm::whole_function) {
    api_.AddAttributeAtIndex(function, index,
                             api_.CreateEnumAttribute(context_.get(), attribute_kind(name), 0));
  }

  void prepare_to_inline(llvm::value* entry) {
    for (llvm::value* alias : aliases_of(module_)) {
      api_.ReplaceAllUsesWith(alias, api_.AliasGetAliasee(alias));
    }
    for (llvm::value* function : functions_of(module_)) {
      if (api_.IsDeclaration(function) != 0) continue;
      for (const char* name : {"optnone", "noinline"}) {
        api_.RemoveEnumAttributeAtIndex(function, llvm::whole_function, attribute_kind(name));
      }
      if (counts_references(api_.name_of(function))) add_attribute(function, "nounwind");
    }
    // This makes plain calls, which can be erased, of those that were prepared for an exception.
    run_passes("function(lower-expect,simplifycfg)");
    for (llvm::value* function : functions_of(module_)) {
      if (api_.IsDeclaration(function) != 0) continue;
      for (llvm::block* owner : llvm::blocks_of(function)) {
        for (llvm::value* line : llvm::instructions_of(owner)) prepare_call(line);
      }
      if (function == entry) continue;
      api_.SetLinkage(function, llvm::linkage::internal);
      add_attribute(function, "alwaysinline");
    }
    for (const unsigned parameter : {1, 2, 3}) add_attribute(entry, "noalias", parameter);
  }

  void prepare_call(llvm::value* line) {
    const std::string_view callee = llvm::callee_of(line);
    if (callee.empty()) return;
    api_.RemoveCallSiteEnumAttribute(line, llvm::whole_function, attribute_kind("noinline"));
    if (static_cast<opcode>(api_.GetInstructionOpcode(line)) != opcode::call) return;
    if (callee == is_lifted_symbol) {
      api_.ReplaceAllUsesWith(line, api_.ConstInt(api_.TypeOf(line), 1, 0));
      api_.InstructionEraseFromParent(line);
    } else if (counts_references(callee)) {
      api_.InstructionEraseFromParent(line);
    }
  }

  /// Whether the functor may go on after a throw. Its own code may still catch one on the way to
  /// another, as `std::string` does.
  bool can_catch(llvm::value* entry) const {
    const std::set<llvm::block*> returning = returning_blocks(entry);
    return std::ranges::any_of(returning, [&](llvm::block* owner) {
      return std::ranges::any_of(llvm::instructions_of(owner), [](llvm::value* line) {
        return llvm::callee_of(line) == "__cxa_begin_catch";
      });
    });
  }

  bool try_passes(const char* passes) {
    const std::unique_ptr<llvm::pass_options, void (*)(llvm::pass_options*)> options(
        api_.CreatePassBuilderOptions(), api_.DisposePassBuilderOptions);
    llvm::error* const failure = api_.RunPasses(module_, passes, nullptr, options.get());
    if (failure == nullptr) return true;
    const std::unique_ptr<char, void (*)(char*)> message(api_.GetErrorMessage(failure),
                                                         api_.DisposeErrorMessage);
    problem_ = message.get();
    return false;
  }

  void run_passes(const char* passes) {
    if (!try_passes(passes))
      refuse("cannot be simplified by {}: {}", api_.name_of_library(), problem_);
  }

  const llvm::api& api_ = llvm::api::get();
  std::string problem_;
  /// It owns the modules.
  std::unique_ptr<llvm::context, void (*)(llvm::context*)> context_{api_.ContextCreate(),
                                                                    api_.ContextDispose};
  llvm::module* module_ = api_.ModuleCreateWithNameInContext("", context_.get());
};

}  // namespace

program extract(const embedded_bitcode& code, std::string_view prefix) {
  return extractor().run(code, prefix);
}

}  // namespace fusile::lift
