#include "cpu/jit.hpp"

#include "base/fail.hpp"
#include "base/host_memory.hpp"

namespace fusile::cpu {
namespace {

/// The IR is in vectors already, so it needs only registers, folded constants and hoisted
/// invariants. The code generator does the rest.
constexpr const char* passes = "function(mem2reg,early-cse,loop-mssa(licm),adce)";

/// LLVM aborts when an allocation fails, so it is given work only with `bytes` to spare, and half
/// of the reserve for its fixed costs.
void require_room(std::uint64_t bytes, std::string_view action) {
  if (!base::host_has_room(bytes + base::host_memory_reserve / 2)) {
    fail<out_of_memory>("out of memory: the limits on this process leave no room to {}", action);
  }
}

std::string take_message(char* text) {
  const llvm_handle<char> owned(text, llvm::api::get().DisposeMessage);
  return text == nullptr ? "" : text;
}

void check(llvm::error* problem, std::string_view action) {
  if (problem == nullptr) return;
  const llvm::api& api = llvm::api::get();
  const llvm_handle<char> text(api.GetErrorMessage(problem), api.DisposeErrorMessage);
  fail("cpu: {} could not {}: {}", api.name(), action, text.get());
}

/// For the calls that return a status, and leave their message in an argument.
template <class Call>
void check_status(std::string_view action, Call call) {
  char* text = nullptr;
  const int status = call(&text);
  const std::string message = take_message(text);
  if (status != 0) fail("cpu: {} could not {}: {}", llvm::api::get().name(), action, message);
}

/// LLVM 17's default linker looks for LLVM's own symbols in the process, where they are hidden.
llvm::linking_layer* make_linker(void* /*context*/, llvm::execution_session* session,
                                 const char* /*triple*/) {
  return llvm::api::get().OrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
}

void dispose_jit(llvm::jit* jit) {
  const llvm::api& api = llvm::api::get();
  api.ConsumeError(api.OrcDisposeLLJIT(jit));
}

}  // namespace

loaded_module::loaded_module(std::span<const std::byte> object) : jit_(nullptr, dispose_jit) {
  const llvm::api& api = llvm::api::get();
  llvm::jit* jit = nullptr;
  llvm::jit_builder* settings = api.OrcCreateLLJITBuilder();  // consumed by OrcCreateLLJIT
  api.OrcLLJITBuilderSetObjectLinkingLayerCreator(settings, make_linker, nullptr);
  check(api.OrcCreateLLJIT(&jit, settings), "start its JIT");
  jit_.reset(jit);
  llvm::dylib* library = api.OrcLLJITGetMainJITDylib(jit);

  // On older processors the code calls the C library, for instance to round.
  llvm::definition_generator* process_symbols = nullptr;
  check(api.OrcCreateDynamicLibrarySearchGeneratorForProcess(
            &process_symbols, api.OrcLLJITGetGlobalPrefix(jit), nullptr, nullptr),
        "list the symbols of this process");
  api.OrcJITDylibAddGenerator(library, process_symbols);

  llvm::memory_buffer* consumed =
      api.CreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "kernel");
  check(api.OrcLLJITAddObjectFile(jit, library, consumed), "load a kernel");
  address_of(anchor_name);
}

std::uint64_t loaded_module::address_of(std::string_view name) {
  if (const auto known = addresses_.find(name); known != addresses_.end()) return known->second;
  const std::string symbol(name);
  std::uint64_t address = 0;
  check(llvm::api::get().OrcLLJITLookup(jit_.get(), &address, symbol.c_str()), "link a kernel");
  return addresses_[symbol] = address;
}

jit_compiler::jit_compiler() {
  require_room(0, "start LLVM");
  api_.initialize_host_target();
  triple_ = take_message(api_.GetDefaultTargetTriple());
  processor_ = take_message(api_.GetHostCPUName());
  features_ = take_message(api_.GetHostCPUFeatures());
  identity_ = fmt::format("{} {} {} {} {} {}", api_.name(), triple_, processor_, features_, passes,
                          anchor_name);
  check_status("target " + triple_, [&](char** message) {
    return api_.GetTargetFromTriple(triple_.c_str(), &target_, message);
  });
}

std::vector<std::byte> jit_compiler::compile(const std::string& source) {
  constexpr std::uint64_t bytes_per_character = 128;
  require_room(source.size() * bytes_per_character, "compile a kernel");
  // One for each compile, since a target machine is not safe from several threads.
  const llvm_handle<llvm::target_machine> machine(
      api_.CreateTargetMachine(target_, triple_.c_str(), processor_.c_str(), features_.c_str(),
                               llvm::default_optimisation, llvm::default_relocation,
                               llvm::jit_code_model),
      api_.DisposeTargetMachine);
  if (!machine) fail("cpu: {} has no code generator for {}", api_.name(), triple_);
  const std::string text =
      fmt::format("{}define void @{}() nounwind {{\n  ret void\n}}\n", source, anchor_name);

  // The context owns the module.
  const llvm_handle<llvm::context> context(api_.ContextCreate(), api_.ContextDispose);
  llvm::module* parsed = nullptr;
  check_status("parse a kernel", [&](char** message) {
    llvm::memory_buffer* consumed =
        api_.CreateMemoryBufferWithMemoryRangeCopy(text.data(), text.size(), "kernel");
    return api_.ParseIRInContext(context.get(), consumed, &parsed, message);
  });
  check_status("verify a kernel", [&](char** message) {
    return api_.VerifyModule(parsed, llvm::return_status, message);
  });

  const llvm_handle<llvm::pass_options> options(api_.CreatePassBuilderOptions(),
                                                api_.DisposePassBuilderOptions);
  check(api_.RunPasses(parsed, passes, machine.get(), options.get()), "optimise a kernel");

  llvm::memory_buffer* emitted = nullptr;
  check_status("compile a kernel", [&](char** message) {
    return api_.TargetMachineEmitToMemoryBuffer(machine.get(), parsed, llvm::object_file, message,
                                                &emitted);
  });
  const llvm_handle<llvm::memory_buffer> object(emitted, api_.DisposeMemoryBuffer);
  const std::byte* first = api_.GetBufferStart(emitted);
  return {first, first + api_.GetBufferSize(emitted)};
}

std::unique_ptr<runtime::kernel> jit_compiler::load(std::span<const std::byte> binary) {
  require_room(binary.size(), "load a kernel");
  return std::make_unique<loaded_module>(binary);
}

}  // namespace fusile::cpu
