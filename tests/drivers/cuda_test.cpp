#include <dlfcn.h>

#include <clocale>
#include <cstdlib>

#include "checks.hpp"
#include "child_process.hpp"
#include "fake_cuda.hpp"

// The CUDA back end over fake_cuda.cpp. Each test runs in a process of its own.
namespace fusile_test {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

/// In the parent, runs the test in a child, which must end in silence, and gives true.
bool runs_in_child() {
  if (!child_role().empty()) return false;
  const scratch_folder cache;
  EXPECT_EQ(run_child("faked", {{"LD_LIBRARY_PATH", FUSILE_FAKE_CUDA},
                                {"FUSILE_DEVICE", "cuda0"},
                                {"FUSILE_LOG", ""},
                                {"FUSILE_CACHE_DIR", cache.path()}}),
            "");
  return true;
}

fake_cuda_state& cuda() {
  return *static_cast<fake_cuda_state*>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "fake_cuda"));
}

/// Leaves the driver no room for anything but arrays, unless the pool gives up its reserve.
void fill_the_pool() {
  fu::eval(fu::zeros({64 * mebibyte}, fu::u8));
  cuda().room = 32 * mebibyte;
  ASSERT_GT(cuda().allocated_bytes, cuda().room);
}

TEST(FakeCuda, ALaunchTakesThePoolsReserveAndThenRunsOutOfMemory) {
  if (runs_in_child()) return;
  const fu::array x = stored(fu::ones({1000}));
  fill_the_pool();
  const int before = cuda().launches;
  fu::eval(x + 1);
  EXPECT_EQ(cuda().launches, before + 1);

  cuda().room = 0;
  const fu::array pending = x + 2;
  EXPECT_THROW(fu::eval(pending), fu::out_of_memory);
  cuda().room = UINT64_MAX;
  fu::eval(pending);
  EXPECT_EQ(cuda().launches, before + 2);
}

TEST(FakeCuda, CublasTakesThePoolsReserveToStartAndElseRunsOutOfMemory) {
  if (runs_in_child()) return;
  const fu::array x = stored(fu::ones({100, 100}));
  const fu::array product = matmul(x, x);
  cuda().room = 0;
  EXPECT_THROW(fu::eval(product), fu::out_of_memory);

  cuda().room = UINT64_MAX;
  fill_the_pool();
  fu::eval(product);
  EXPECT_NE(cuda().last_compute_type, 0);
}

TEST(FakeCuda, TheEnvironmentCannotLowerThePrecisionOfProducts) {
  if (runs_in_child()) return;
  constexpr int f32_pedantic = 69;
  constexpr int f64_pedantic = 71;
  setenv("CUBLAS_EMULATE_DOUBLE_PRECISION", "1", 1);
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    const fu::array x = stored(fu::ones({100, 100}, type));
    fu::eval(matmul(x, x));
    EXPECT_EQ(cuda().last_compute_type, type == fu::f32 ? f32_pedantic : f64_pedantic);
  }
}

/// Gives whether cuBLAS took it.
bool multiplies_through_cublas() {
  const fu::array x = stored(fu::ones({100, 100}));
  fu::eval(matmul(x, x));
  return cuda().last_compute_type != 0;
}

TEST(FakeCuda, AGpuNewerThanNvrtcGetsPtxAndOurOwnProduct) {
  if (runs_in_child()) return;
  cuda().architecture = 990;
  EXPECT_FALSE(multiplies_through_cublas());
  EXPECT_EQ(cuda().launches, 2);
  EXPECT_EQ(cuda().last_target, "--gpu-architecture=compute_90");
  EXPECT_EQ(cuda().last_module, "PTX");
}

TEST(FakeCuda, ADriverGetsNoPtxThatIsNewerThanItself) {
  if (runs_in_child()) return;
  cuda().driver_version = 12030;
  cuda().nvrtc_architecture = 10;
  cuda().architecture = 11;
  EXPECT_ERROR(fu::device("cuda0"), "NVRTC 12.4", "cannot compile for sm_11", "CUDA_HOME");
}

TEST(FakeCuda, AGpuOlderThanCuda13GetsNvrtcAndCublas12) {
  if (runs_in_child()) return;
  cuda().driver_version = 13000;
  cuda().architecture = cuda().nvrtc_architecture = 61;
  EXPECT_TRUE(multiplies_through_cublas());
  EXPECT_EQ(cuda().last_target, "--gpu-architecture=sm_61");
  EXPECT_EQ(cuda().last_module, "cubin");
}

TEST(FakeCuda, NvrtcIsFoundInToolkitsThatTheLoaderDoesNotKnow) {
  namespace fs = std::filesystem;
  if (!child_role().empty()) {
    // No real NVRTC knows this one.
    cuda().architecture = cuda().nvrtc_architecture = 11;
    if (child_role() == "found") {
      fu::eval(fu::ones({1000}, fu::device("cuda0")));
      EXPECT_EQ(cuda().last_target, "--gpu-architecture=sm_11");
    } else {
      EXPECT_ERROR(fu::device("cuda0"), "install NVRTC 12");
    }
    return;
  }
  for (const auto& [variable, folder] :
       {std::pair{"CUDA_HOME", "lib64"},
        {"CUDA_PATH", "lib"},
        {"CONDA_PREFIX", "lib"},
        {"VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"},
        {"HOME", ".local/lib/python3.10/site-packages/nvidia/cuda_nvrtc/lib"}}) {
    SCOPED_TRACE(variable);
    const scratch_folder scratch;
    const fs::path prefix = scratch.path() / "prefix";
    const fs::path fake = fs::path(FUSILE_FAKE_CUDA) / "libcuda.so.1";
    fs::create_directories(prefix / folder);
    fs::create_symlink(fake, scratch.path() / "libcuda.so.1");
    const std::map<std::string, std::string> environment{{"LD_LIBRARY_PATH", scratch.path()},
                                                         {"FUSILE_CACHE_DIR", scratch.path()},
                                                         {variable, prefix}};
    run_child("missing", environment);
    fs::create_symlink(fake, prefix / folder / "libnvrtc.so.12");
    run_child("found", environment);
  }
}

TEST(FakeCuda, TheStreamIsQueriedBeforePollingAndNotAtEachLaunch) {
  if (runs_in_child()) return;
  const fu::array total = stored(sum(fu::asarray({1, 2, 3})));
  EXPECT_EQ(cuda().queries, 0);
  std::ignore = total.item<int>();
  EXPECT_EQ(cuda().queries, 1);
}

TEST(FakeCuda, CompilingLeavesTheLocaleAlone) {
  if (runs_in_child()) return;
  ASSERT_NE(std::setlocale(LC_CTYPE, "C.UTF-8"), nullptr);
  const std::string before = std::setlocale(LC_ALL, nullptr);
  fu::eval(fu::ones({1000}));
  ASSERT_EQ(fu::counters().kernels_compiled, 1U);
  EXPECT_EQ(std::setlocale(LC_ALL, nullptr), before);
}

TEST(FakeCuda, AProgramThatResetsTheDeviceEndsCleanly) {
  if (runs_in_child()) return;
  static const fu::array still_running = stored(fu::ones({1000}));
  cuda().reset();
}

TEST(FakeCuda, AResetDeviceSaysSoAtTheFirstKernel) {
  if (runs_in_child()) return;
  const fu::array x = fu::asarray({1, 2, 3});
  cuda().reset();
  EXPECT_ERROR(fu::eval(x + 1), "cuda0 is lost", "cudaDeviceReset");
}

TEST(FakeCuda, AResetDeviceSaysSoForANumberOnItsWayToTheHost) {
  if (runs_in_child()) return;
  const fu::array total = stored(sum(fu::asarray({1, 2, 3})));
  cuda().reset();
  EXPECT_ERROR(total.item<int>(), "cuda0 is lost", "cudaDeviceReset");
}

}  // namespace
}  // namespace fusile_test
