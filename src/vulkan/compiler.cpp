#include "vulkan/compiler.hpp"

#include <string_view>

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include "base/fail.hpp"

namespace fusile::vulkan {
namespace {

constexpr std::string_view prelude_text =
#include "embedded/prelude.glsl.inc"
    ;

constexpr int glsl_version = 460;

std::vector<std::uint32_t> translate(const std::string& source) {
  static const bool started = glslang::InitializeProcess();
  if (!started) fail("glslang cannot start");

  glslang::TShader shader(EShLangCompute);
  const char* text = source.c_str();
  shader.setStrings(&text, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  if (!shader.parse(GetDefaultResources(), glsl_version, /*forwardCompatible=*/false, rules)) {
    fail("glslang cannot compile a kernel:\n{}", shader.getInfoLog());
  }

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) fail("glslang cannot link a kernel:\n{}", program.getInfoLog());

  std::vector<std::uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words);
  return words;
}

}  // namespace

std::string prelude(const gpu::device_traits& assumed, bool uses_f64) {
  return fmt::format(
      "#version {}\n#define USES_F64 {:d}\n#define WARP_SIZE {}\n#define SPLITS_SUBGROUPS {:d}\n"
      "#define CONVERTS_HALVES {:d}\n#define HAS_MATRIX_UNITS {:d}\n{}",
      glsl_version, uses_f64, assumed.warp_size, assumed.splits_subgroups, assumed.converts_halves,
      assumed.has_matrix_units, prelude_text);
}

std::string compiler_identity(std::span<const float_mode> modes) {
  const glslang::Version version = glslang::GetVersion();
  std::string identity = fmt::format("glslang {}.{}.{} SPIR-V 1.5, exact conversions,",
                                     version.major, version.minor, version.patch);
  for (const auto [rule, bits] : modes) {
    identity += fmt::format(" {}:{}", static_cast<std::uint32_t>(rule), bits);
  }
  return identity;
}

std::vector<std::byte> compile_glsl(const std::string& source, std::span<const float_mode> modes) {
  std::vector<std::uint32_t> words = translate(source);
  add_float_modes(words, modes);
  keep_conversions(words);
  const auto bytes = std::as_bytes(std::span(words));
  return {bytes.begin(), bytes.end()};
}

}  // namespace fusile::vulkan
