#include "cuda/compiler.hpp"

#include <algorithm>
#include <clocale>
#include <filesystem>
#include <optional>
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
                                                  .has_own_maths = true,
                                                  .converts_halves = true,
                                                  .has_u64_atomics = true};
  return all_devices;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared.
#define FUSILE_NVRTC_FUNCTION(name) decltype(&::name) name = file.function<decltype(&::name)>(#name)

struct nvrtc_compiler::library {
  explicit library(const std::string& name) : file({name}) {
    // NVRTC loads this by its bare name as it compiles, and would not look beside itself.
    if (const std::filesystem::path path = name; path.is_absolute()) {
      const auto [major, minor] = release();
      builtins.emplace(std::vector<std::string>{
          path.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)});
    }
  }

  /// See the compiler's constructor.
  static std::unique_ptr<const library> choose(int architecture, version driver);

  runtime::shared_library file;
  std::optional<runtime::shared_library> builtins;
  FUSILE_NVRTC_FUNCTION(nvrtcCompileProgram);
  FUSILE_NVRTC_FUNCTION(nvrtcCreateProgram);
  FUSILE_NVRTC_FUNCTION(nvrtcDestroyProgram);
  FUSILE_NVRTC_FUNCTION(nvrtcGetCUBIN);
  FUSILE_NVRTC_FUNCTION(nvrtcGetCUBINSize);
  FUSILE_NVRTC_FUNCTION(nvrtcGetErrorString);
  FUSILE_NVRTC_FUNCTION(nvrtcGetNumSupportedArchs);
  FUSILE_NVRTC_FUNCTION(nvrtcGetPTX);
  FUSILE_NVRTC_FUNCTION(nvrtcGetPTXSize);
  FUSILE_NVRTC_FUNCTION(nvrtcGetProgramLog);
  FUSILE_NVRTC_FUNCTION(nvrtcGetProgramLogSize);
  FUSILE_NVRTC_FUNCTION(nvrtcGetSupportedArchs);
  FUSILE_NVRTC_FUNCTION(nvrtcVersion);

  void check(nvrtcResult result, std::string_view action) const {
    if (result != NVRTC_SUCCESS) fail("NVRTC cannot {}: {}", action, nvrtcGetErrorString(result));
  }

  version release() const {
    int major = 0;
    int minor = 0;
    check(nvrtcVersion(&major, &minor), "give its version");
    return {major, minor};
  }

  std::string title() const { return fmt::format("NVRTC {}.{}", release().major, release().minor); }

  /// The newest architecture that it knows up to `architecture`, or 0.
  int nearest_to(int architecture) const {
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count), "count its architectures");
    std::vector<int> known(count);
    check(nvrtcGetSupportedArchs(known.data()), "list its architectures");
    int nearest = 0;
    for (const int next : known) {
      if (next <= architecture) nearest = std::max(nearest, next);
    }
    return nearest;
  }

  std::string log_of(nvrtcProgram program) const {
    std::size_t size = 0;
    check(nvrtcGetProgramLogSize(program, &size), "measure its log");
    std::vector<char> log(size + 1);
    check(nvrtcGetProgramLog(program, log.data()), "give its log");
    return log.data();
  }

  /// Gives what `take` makes of the compiled program.
  template <class Take>
  auto compile(const std::string& source, const std::vector<std::string>& options,
               const Take& take) const {
    const kept_locale locale;
    nvrtcProgram program = nullptr;
    check(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr),
          "create a program");
    const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)> owner(&program,
                                                                             nvrtcDestroyProgram);
    std::vector<const char*> texts(options.size());
    std::ranges::transform(options, texts.begin(), [](const auto& text) { return text.c_str(); });
    const nvrtcResult result =
        nvrtcCompileProgram(program, static_cast<int>(texts.size()), texts.data());
    if (result != NVRTC_SUCCESS) {
      fail("NVRTC cannot compile a kernel: {}\n{}", nvrtcGetErrorString(result), log_of(program));
    }
    return take(program);
  }
};

std::unique_ptr<const nvrtc_compiler::library> nvrtc_compiler::library::choose(int architecture,
                                                                               version driver) {
  if (driver.major < oldest_major) {
    fail("the NVIDIA driver is for CUDA {}; update it to one for CUDA {} or later", driver.major,
         oldest_major);
  }
  std::unique_ptr<const library> for_ptx;
  std::vector<std::string> unfit;
  std::vector<std::string> unloaded;
  // A driver loads the cubins of its own major version, but no PTX that is newer than itself.
  for (const std::string& name : toolkit_libraries("nvrtc", driver.major)) {
    try {
      auto next = std::make_unique<const library>(name);
      const int nearest = next->nearest_to(architecture);
      if (nearest == architecture) return next;
      if (std::ranges::count(unfit, next->title()) == 0) unfit.push_back(next->title());
      if (!for_ptx && nearest > 0 && next->release() <= driver) for_ptx = std::move(next);
    } catch (const error& problem) {
      unloaded.emplace_back(problem.what());
    }
  }
  if (for_ptx) return for_ptx;
  // NVRTC 13 dropped everything before Turing.
  const int needed_major = architecture < 75 ? oldest_major : driver.major;
  const std::string reason = unfit.empty() ? fmt::format("{}", fmt::join(unloaded, "; "))
                                           : fmt::format("{} cannot compile for sm_{}",
                                                         fmt::join(unfit, " and "), architecture);
  fail("{}; install NVRTC {} and set CUDA_HOME to its prefix, or use this GPU through Vulkan",
       reason, needed_major);
}

nvrtc_compiler::nvrtc_compiler(int architecture, version driver)
    : nvrtc_(library::choose(architecture, driver)),
      architecture_(architecture),
      writes_cubins_(nvrtc_->nearest_to(architecture) == architecture),
      options_{fmt::format("--gpu-architecture={}_{}", writes_cubins_ ? "sm" : "compute",
                           nvrtc_->nearest_to(architecture)),
               "--std=c++17",
               "--fmad=false",
               "--ftz=false",
               "--prec-div=true",
               "--prec-sqrt=true",
               "--disable-warnings"} {
  // From 12.0 to 13.0, NVRTC's inference of address spaces never ends on some kernels, such as a
  // scan that multiplies integers. Its other algorithm gives the same code.
  if (release() <= version{13, 0}) {
    options_.insert(options_.end(), {"-Xnvvm=-Xopt", "-Xnvvm=-mem-space-alg=1"});
  }
  // Leaves out declarations that no kernel uses, which take a fifth of a small one's time.
  if (release() >= version{12, 4}) options_.emplace_back("--minimal");
}

nvrtc_compiler::~nvrtc_compiler() = default;

version nvrtc_compiler::release() const { return nvrtc_->release(); }

std::string nvrtc_compiler::resource_report(const std::string& source) const {
  std::vector<std::string> options = options_;
  options.emplace_back("--ptxas-options=--verbose");
  // A kernel that NVRTC finds in the driver's cache is not assembled again.
  if (release() >= version{12, 9}) options.emplace_back("--no-cache");
  return nvrtc_->compile(source, options,
                         [&](nvrtcProgram program) { return nvrtc_->log_of(program); });
}

std::string nvrtc_compiler::identity() const {
  return fmt::format("{} {}", nvrtc_->title(), fmt::join(options_, " "));
}

std::vector<std::byte> nvrtc_compiler::compile(const std::string& source) {
  const library& nvrtc = *nvrtc_;
  const auto measure = writes_cubins_ ? nvrtc.nvrtcGetCUBINSize : nvrtc.nvrtcGetPTXSize;
  const auto copy = writes_cubins_ ? nvrtc.nvrtcGetCUBIN : nvrtc.nvrtcGetPTX;
  return nvrtc.compile(source, options_, [&](nvrtcProgram program) {
    std::size_t size = 0;
    nvrtc.check(measure(program, &size), "measure a kernel");
    std::vector<std::byte> code(size);
    nvrtc.check(copy(program, reinterpret_cast<char*>(code.data())), "give a kernel");
    return code;
  });
}

bool nvrtc_compiler::outlives_statics() const { return nvrtc_->file.outlives_statics(); }

std::unique_ptr<runtime::kernel> nvrtc_compiler::load(std::span<const std::byte> /*binary*/) {
  fail("load: NVRTC only compiles; load a kernel through an open CUDA device");
}

}  // namespace fusile::cuda
