#include "cuda/compiler.hpp"

#include <algorithm>
#include <clocale>
#include <string_view>

#include <fmt/ranges.h>
#include <nvrtc.h>

#include "base/fail.hpp"
#include "runtime/shared_library.hpp"

namespace fusile::cuda {
namespace {

constexpr std::string_view prelude_text =
#include "embedded/prelude.cuh.inc"
    ;

constexpr int oldest_major = 12;

runtime::shared_library load_nvrtc(int newest_major) {
  if (newest_major < oldest_major) {
    fail("the NVIDIA driver is for CUDA {}; update it to one for CUDA {} or later", newest_major,
         oldest_major);
  }
  std::vector<std::string> names;
  for (int major = newest_major; major >= oldest_major; --major) {
    names.push_back(fmt::format("libnvrtc.so.{}", major));
  }
  return runtime::shared_library(names);
}

/// Puts the program's locale back, which NVRTC before 12.6.2 sets to "C" as it compiles.
class kept_locale {
 public:
  kept_locale() = default;
  kept_locale(const kept_locale&) = delete;
  kept_locale& operator=(const kept_locale&) = delete;
  ~kept_locale() {
    // Setting a locale races with other threads, so an unchanged one is left alone.
    if (name_ != std::setlocale(LC_ALL, nullptr)) std::setlocale(LC_ALL, name_.c_str());
  }

 private:
  std::string name_ = std::setlocale(LC_ALL, nullptr);
};

}  // namespace

std::string prelude() { return std::string(prelude_text); }

const gpu::device_traits& traits() {
  // 48 KiB is the most shared memory that a kernel may declare statically.
  static constexpr gpu::device_traits all_devices{.shared_bytes = 48 << 10,
                                                  .merge_rows = 17,
                                                  .warp_size = 32,
                                                  .has_forward_progress = true,
                                                  .conforms_to_ieee = true,
                                                  .has_own_maths = true};
  return all_devices;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared.
#define FUSILE_NVRTC_FUNCTION(name) decltype(&::name) name = file.function<decltype(&::name)>(#name)

struct nvrtc_compiler::library {
  explicit library(int newest_major) : file(load_nvrtc(newest_major)) {}

  runtime::shared_library file;
  FUSILE_NVRTC_FUNCTION(nvrtcCompileProgram);
  FUSILE_NVRTC_FUNCTION(nvrtcCreateProgram);
  FUSILE_NVRTC_FUNCTION(nvrtcDestroyProgram);
  FUSILE_NVRTC_FUNCTION(nvrtcGetCUBIN);
  FUSILE_NVRTC_FUNCTION(nvrtcGetCUBINSize);
  FUSILE_NVRTC_FUNCTION(nvrtcGetErrorString);
  FUSILE_NVRTC_FUNCTION(nvrtcGetNumSupportedArchs);
  FUSILE_NVRTC_FUNCTION(nvrtcGetProgramLog);
  FUSILE_NVRTC_FUNCTION(nvrtcGetProgramLogSize);
  FUSILE_NVRTC_FUNCTION(nvrtcGetSupportedArchs);
  FUSILE_NVRTC_FUNCTION(nvrtcVersion);

  void check(nvrtcResult result, std::string_view action) const {
    if (result != NVRTC_SUCCESS) fail("NVRTC cannot {}: {}", action, nvrtcGetErrorString(result));
  }

  std::pair<int, int> release() const {
    int major = 0;
    int minor = 0;
    check(nvrtcVersion(&major, &minor), "give its version");
    return {major, minor};
  }

  std::string version() const {
    return fmt::format("NVRTC {}.{}", release().first, release().second);
  }

  std::vector<int> architectures() const {
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count), "count its architectures");
    std::vector<int> known(count);
    check(nvrtcGetSupportedArchs(known.data()), "list its architectures");
    return known;
  }

  std::string log_of(nvrtcProgram program) const {
    std::size_t size = 0;
    check(nvrtcGetProgramLogSize(program, &size), "measure its log");
    std::vector<char> log(size + 1);
    check(nvrtcGetProgramLog(program, log.data()), "give its log");
    return log.data();
  }
};

nvrtc_compiler::nvrtc_compiler(int architecture, int newest_major)
    : nvrtc_(std::make_unique<library>(newest_major)),
      options_{fmt::format("--gpu-architecture=sm_{}", architecture),
               "--std=c++17",
               "--fmad=false",
               "--ftz=false",
               "--prec-div=true",
               "--prec-sqrt=true",
               "--disable-warnings"} {
  // From 12.0 to 13.0, NVRTC's inference of address spaces never ends on some kernels, such as a
  // scan that multiplies integers. Its other algorithm gives the same code.
  if (nvrtc_->release() <= std::pair(13, 0)) {
    options_.insert(options_.end(), {"-Xnvvm=-Xopt", "-Xnvvm=-mem-space-alg=1"});
  }
  // Leaves out declarations that no kernel uses, which take a fifth of a small one's time.
  if (nvrtc_->release() >= std::pair(12, 4)) options_.emplace_back("--minimal");
  const std::vector<int> known = nvrtc_->architectures();
  if (std::ranges::find(known, architecture) == known.end()) {
    fail("{} cannot compile for sm_{}, only for sm_{}; use this GPU through Vulkan",
         nvrtc_->version(), architecture, fmt::join(known, ", sm_"));
  }
}

nvrtc_compiler::~nvrtc_compiler() = default;

std::string nvrtc_compiler::identity() const {
  return fmt::format("{} {}", nvrtc_->version(), fmt::join(options_, " "));
}

std::vector<std::byte> nvrtc_compiler::compile(const std::string& source) {
  const kept_locale locale;
  const library& nvrtc = *nvrtc_;
  nvrtcProgram program = nullptr;
  nvrtc.check(nvrtc.nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr),
              "create a program");
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(
      &program, nvrtc.nvrtcDestroyProgram);

  std::vector<const char*> options(options_.size());
  std::ranges::transform(options_, options.begin(), [](const auto& text) { return text.c_str(); });
  const nvrtcResult result =
      nvrtc.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  if (result != NVRTC_SUCCESS) {
    fail("NVRTC cannot compile a kernel: {}\n{}", nvrtc.nvrtcGetErrorString(result),
         nvrtc.log_of(program));
  }

  std::size_t size = 0;
  nvrtc.check(nvrtc.nvrtcGetCUBINSize(program, &size), "measure a cubin");
  std::vector<std::byte> cubin(size);
  nvrtc.check(nvrtc.nvrtcGetCUBIN(program, reinterpret_cast<char*>(cubin.data())), "give a cubin");
  return cubin;
}

bool nvrtc_compiler::outlives_statics() const { return nvrtc_->file.outlives_statics(); }

std::unique_ptr<runtime::kernel> nvrtc_compiler::load(std::span<const std::byte> /*binary*/) {
  fail("load: NVRTC only compiles; load a cubin through an open CUDA device");
}

}  // namespace fusile::cuda
