#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "runtime/shared_library.hpp"

// The part of LLVM's C API that Fusile uses. It is the same in every version from 15 on, so it is
// declared here and the build needs no LLVM.
namespace fusile::cpu::llvm {

struct context;
struct definition_generator;
struct dylib;
struct error;
struct execution_session;
struct jit;
struct jit_builder;
struct linking_layer;
struct memory_buffer;
struct module;
struct pass_options;
struct target;
struct target_machine;

using linking_layer_maker = linking_layer*(void*, execution_session*, const char*);

// Values of the API's enumerations.
inline constexpr int default_optimisation = 2;
inline constexpr int default_relocation = 0;
inline constexpr int jit_code_model = 1;
inline constexpr int object_file = 1;
inline constexpr int return_status = 2;

/// Functions that return an `int` give 0 on success, and those that return an `error` give null.
class api {
 public:
  /// The newest libLLVM that is installed, loaded on first use. Throws if there is none.
  static const api& get();

  /// The library's file name and its major version.
  const std::string& name() const { return library_.name(); }
  int version() const;

  bool outlives_statics() const { return library_.outlives_statics(); }

  /// Registers the code generator for this processor.
  void initialize_host_target() const;

 private:
  api();

  runtime::shared_library library_;

  template <class Signature>
  using pointer = Signature*;

 public:
#define FUSILE_LLVM_FUNCTION(name, ...) \
  const pointer<__VA_ARGS__> name = library_.function<pointer<__VA_ARGS__>>("LLVM" #name)

  FUSILE_LLVM_FUNCTION(DisposeMessage, void(char*));
  FUSILE_LLVM_FUNCTION(GetErrorMessage, char*(error*));
  FUSILE_LLVM_FUNCTION(DisposeErrorMessage, void(char*));

  FUSILE_LLVM_FUNCTION(GetDefaultTargetTriple, char*());
  FUSILE_LLVM_FUNCTION(GetHostCPUName, char*());
  FUSILE_LLVM_FUNCTION(GetHostCPUFeatures, char*());
  FUSILE_LLVM_FUNCTION(GetTargetFromTriple, int(const char*, target**, char**));
  FUSILE_LLVM_FUNCTION(CreateTargetMachine, target_machine*(target*, const char*, const char*,
                                                            const char*, int, int, int));
  FUSILE_LLVM_FUNCTION(DisposeTargetMachine, void(target_machine*));
  FUSILE_LLVM_FUNCTION(TargetMachineEmitToMemoryBuffer,
                       int(target_machine*, module*, int, char**, memory_buffer**));

  FUSILE_LLVM_FUNCTION(CreateMemoryBufferWithMemoryRangeCopy,
                       memory_buffer*(const void*, std::size_t, const char*));
  FUSILE_LLVM_FUNCTION(GetBufferStart, const std::byte*(memory_buffer*));
  FUSILE_LLVM_FUNCTION(GetBufferSize, std::size_t(memory_buffer*));
  FUSILE_LLVM_FUNCTION(DisposeMemoryBuffer, void(memory_buffer*));

  FUSILE_LLVM_FUNCTION(ContextCreate, context*());
  FUSILE_LLVM_FUNCTION(ContextDispose, void(context*));
  FUSILE_LLVM_FUNCTION(ParseIRInContext, int(context*, memory_buffer*, module**, char**));
  FUSILE_LLVM_FUNCTION(VerifyModule, int(module*, int, char**));
  FUSILE_LLVM_FUNCTION(CreatePassBuilderOptions, pass_options*());
  FUSILE_LLVM_FUNCTION(DisposePassBuilderOptions, void(pass_options*));
  FUSILE_LLVM_FUNCTION(RunPasses, error*(module*, const char*, target_machine*, pass_options*));

  FUSILE_LLVM_FUNCTION(OrcCreateLLJITBuilder, jit_builder*());
  FUSILE_LLVM_FUNCTION(OrcLLJITBuilderSetObjectLinkingLayerCreator,
                       void(jit_builder*, linking_layer_maker*, void*));
  FUSILE_LLVM_FUNCTION(OrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager,
                       linking_layer*(execution_session*));
  FUSILE_LLVM_FUNCTION(OrcCreateLLJIT, error*(jit**, jit_builder*));
  FUSILE_LLVM_FUNCTION(OrcDisposeLLJIT, error*(jit*));
  FUSILE_LLVM_FUNCTION(OrcLLJITGetMainJITDylib, dylib*(jit*));
  FUSILE_LLVM_FUNCTION(OrcLLJITGetGlobalPrefix, char(jit*));
  FUSILE_LLVM_FUNCTION(OrcCreateDynamicLibrarySearchGeneratorForProcess,
                       error*(definition_generator**, char, void*, void*));
  FUSILE_LLVM_FUNCTION(OrcJITDylibAddGenerator, void(dylib*, definition_generator*));
  FUSILE_LLVM_FUNCTION(OrcLLJITAddObjectFile, error*(jit*, dylib*, memory_buffer*));
  FUSILE_LLVM_FUNCTION(OrcLLJITLookup, error*(jit*, std::uint64_t*, const char*));
  FUSILE_LLVM_FUNCTION(ConsumeError, void(error*));

#undef FUSILE_LLVM_FUNCTION
};

}  // namespace fusile::cpu::llvm
