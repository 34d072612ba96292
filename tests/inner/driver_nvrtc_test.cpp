#include <gmock/gmock.h>

#include "cuda/backend.hpp"
#include "driver_kernels.hpp"
#include "installed_nvrtc.hpp"

namespace fusile {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

#ifdef FUSILE_WITH_CUDA

std::string cubin_of(std::string_view kernel, int architecture = 90) {
  const auto cubin = cuda::nvrtc_compiler(architecture).compile(cuda::prelude().append(kernel));
  return {reinterpret_cast<const char*>(cubin.data()), cubin.size()};
}

TEST(Nvrtc, CompilesTheSampleKernelsWithNoGpu) {
  using namespace sample_kernels;
  const std::string widest = last_parameter();
  for (const std::string_view kernel :
       {mirror, add_group_index, group_sum, every_width, float_rules, double_root, through_f32,
        long_loop, std::string_view(widest)}) {
    EXPECT_THAT(cubin_of(kernel),
                testing::AllOf(testing::StartsWith("\177ELF"), HasSubstr(".text.fusile")));
  }
}

TEST(Nvrtc, CompilesThePreludesAssemblyForOldAndNewGpus) {
  constexpr std::string_view kernel = R"(
struct Params { u64 data; };
KERNEL {
  f32 x = half_to_float(load_u16(params.data));
  store_u16(params.data, float_to_half(maximum(minimum(x, 1.0f), exp(x))));
})";
  EXPECT_NE(cubin_of(kernel, 75), cubin_of(kernel, 90));
}

TEST(Nvrtc, CompilesAtomicsForEveryGeneration) {
  constexpr std::string_view kernel = R"(
struct Params { u64 at; };
KERNEL {
  u64 at = params.at;
  store_fresh_u32(at, load_fresh_u32(at) + atomic_add_u32(at, 1) + atomic_min_u32(at, 1) +
                  atomic_max_u32(at, 1) + atomic_min_i32(at, 1) + atomic_max_i32(at, 1) +
                  compare_exchange_u32(at, 1, 2) + u32(atomic_add_f32(at, 1)));
  store_fresh_u64(at, load_fresh_u64(at) + atomic_add_u64(at, 1) + compare_exchange_u64(at, 1, 2));
  prefetch(at);
#if __CUDA_ARCH__ >= 600
  atomic_add_f64(at, 1);
#endif
})";
  for (const int architecture : {120, 89, 75, 61, 52}) {
    if (!fusile_test::has_nvrtc_for(architecture)) GTEST_SKIP() << "the older ones need NVRTC 12";
    EXPECT_THAT(cubin_of(kernel, architecture), HasSubstr("fusile")) << architecture;
  }
}

TEST(Nvrtc, WritesPtxForAGpuNewerThanItself) {
  const std::string code = cubin_of(sample_kernels::group_sum, 990);
  EXPECT_THAT(code, HasSubstr(".entry fusile"));
  EXPECT_EQ(code.back(), '\0');
}

TEST(Nvrtc, KeysBinariesByArchitecture) {
  EXPECT_NE(cuda::nvrtc_compiler(80).identity(), cuda::nvrtc_compiler(90).identity());
}

TEST(Nvrtc, ReportsTheCompilersLog) {
  EXPECT_THAT([] { cubin_of(sample_kernels::broken); },
              ThrowsMessage<error>(HasSubstr("no_such_name")));
}

TEST(Nvrtc, RefusesAnUnknownArchitectureAndAnOldDriver) {
  EXPECT_THAT([] { cuda::nvrtc_compiler(11); }, ThrowsMessage<error>(HasSubstr("sm_11")));
  EXPECT_THAT([] { cuda::nvrtc_compiler(90, {11, 8}); },
              ThrowsMessage<error>(HasSubstr("CUDA 11")));
}

#else

TEST(Nvrtc, IsReportedAsLeftOutOfTheBuild) {
  EXPECT_THAT(cuda::backend().discover, ThrowsMessage<error>(HasSubstr("built without")));
}

#endif

}  // namespace
}  // namespace fusile
