#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fusile/fusile.hpp>

#include "../support/child_process.hpp"
#include "cuda/backend.hpp"
#include "dry_device.hpp"
#include "installed_nvrtc.hpp"
#include "ops/primitives.hpp"
#include "vulkan/compiler.hpp"

// Every skeleton, operation and type goes through the compilers of GPUs that need not be here.
namespace fusile_test {
namespace {

namespace fu = fusile;

constexpr std::array all_types{fu::boolean, fu::i8,  fu::i16, fu::i32, fu::i64, fu::u8,
                               fu::u16,     fu::u32, fu::u64, fu::f16, fu::f32, fu::f64};

// These drivers return no binary, so that the disk cache never spares the compiler.

#ifdef FUSILE_WITH_CUDA
class cuda_driver final : public dry_driver {
 public:
  explicit cuda_driver(int architecture) : nvrtc_(architecture) {}

  fu::gpu::device_traits traits() const override { return fu::cuda::traits(); }
  std::string prelude(const fusile::gpu::device_traits& /*assumed*/,
                      bool /*uses_f64*/) const override {
    return fu::cuda::prelude();
  }

  std::vector<std::byte> compile(const std::string& source) override {
    EXPECT_FALSE(nvrtc_.compile(source).empty());
    return {};
  }

 private:
  fu::cuda::nvrtc_compiler nvrtc_;
};
#endif

/// What a program prints for a module, which must be valid.
std::string translated(std::string_view program, const std::vector<std::byte>& spirv) {
  const scratch_folder folder;
  const std::string file = folder.path() / "kernel.spv";
  std::ofstream(file, std::ios::binary)
      .write(reinterpret_cast<const char*>(spirv.data()), std::ssize(spirv));
  const std::string command =
      fmt::format("spirv-val --target-env vulkan1.2 '{0}' && {1} '{0}' > '{0}.txt'", file, program);
  EXPECT_EQ(std::system(command.c_str()), 0);
  std::ostringstream text;
  text << std::ifstream(file + ".txt").rdbuf();
  return text.str();
}

std::string disassembled(const std::vector<std::byte>& spirv) {
  return translated("spirv-dis", spirv);
}

/// Vulkan with no fast path and no f64, as on an Apple GPU. Each kernel must be valid SPIR-V, and
/// translate to Metal.
class portable_driver final : public dry_driver {
 public:
  fu::gpu::device_traits traits() const override { return {.has_f64 = false}; }
  std::string prelude(const fusile::gpu::device_traits& assumed, bool uses_f64) const override {
    return fu::vulkan::prelude(assumed, uses_f64);
  }

  std::vector<std::byte> compile(const std::string& source) override {
    using enum fu::vulkan::float_rule;
    constexpr std::array<fu::vulkan::float_mode, 2> modes{
        {{keep_signed_zero_infinity_and_nan, 32}, {round_to_nearest_even, 32}}};
    const std::vector<std::byte> spirv = fu::vulkan::compile_glsl(source, modes);
    EXPECT_THAT(disassembled(spirv), testing::Not(testing::HasSubstr("Float64")));
    const std::string metal = translated("spirv-cross --msl --msl-version 30000", spirv);
    // SPIRV-Cross passes on what Metal lacks, without complaint.
    EXPECT_NE(metal.find("kernel void main0"), std::string::npos);
    for (const char* missing :
         {"double", "atomic_ulong", "atomic_long", "thread atomic", "simd_"}) {
      EXPECT_EQ(metal.find(missing), std::string::npos) << missing;
    }
    return {};
  }
};

/// Vulkan as on NVIDIA's GPUs.
class matrix_driver final : public dry_driver {
 public:
  fu::gpu::device_traits traits() const override {
    return {.shared_bytes = 48 << 10, .warp_size = 32, .has_matrix_units = true};
  }
  std::string prelude(const fusile::gpu::device_traits& assumed, bool uses_f64) const override {
    return fu::vulkan::prelude(assumed, uses_f64);
  }

  std::vector<std::byte> compile(const std::string& source) override {
    EXPECT_THAT(disassembled(fu::vulkan::compile_glsl(source, {})),
                testing::HasSubstr("OpCooperativeMatrixMulAddNV"));
    return {};
  }
};

std::unique_ptr<dry_driver> driver_for(std::string_view dialect) {
#ifdef FUSILE_WITH_CUDA
  if (dialect == "Cuda") return std::make_unique<cuda_driver>(90);
  if (dialect == "Maxwell" && has_nvrtc_for(52)) return std::make_unique<cuda_driver>(52);
#endif
  return dialect == "Portable" ? std::make_unique<portable_driver>() : nullptr;
}

class Kernels : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    std::unique_ptr<dry_driver> driver = driver_for(GetParam());
    if (!driver) GTEST_SKIP() << "the build found no CUDA headers, or no NVRTC knows this GPU";
    where = dry_device(std::move(driver));
    fu::reset_counters();
  }
  void TearDown() override { EXPECT_TRUE(IsSkipped() || fu::counters().kernels_compiled > 0); }

  fu::array data(const fu::shape& lengths, fu::dtype type = fu::f32) const {
    const std::vector<std::byte> bytes(lengths.elements() * size_of(type));
    return fu::from_bytes(bytes, lengths, type, where);
  }

  fu::device where = dry_device();
};

INSTANTIATE_TEST_SUITE_P(, Kernels, testing::Values("Cuda", "Maxwell", "Portable"),
                         [](const auto& row) { return row.param; });

TEST_P(Kernels, PacksAndConversionsOfEveryType) {
  for (const fu::dtype from : all_types) {
    const fu::array x = data({64}, from);
    fu::eval(maximum(x, x) * x);
    std::vector<fu::array> converted;
    converted.reserve(all_types.size());
    for (const fu::dtype to : all_types) converted.push_back(x.astype(to));
    fu::eval(converted);
  }
}

TEST_P(Kernels, IntegerOperations) {
  for (const fu::dtype type : {fu::i8, fu::u16, fu::i32, fu::u64}) {
    const fu::array a = data({64}, type);
    const fu::array b = data({64}, type);
    fu::eval(a + b, a - b, -a, a / b, a % b, floor_divide(a, b), remainder(a, b), pow(a, b), a << b,
             a >> b, (a & b) | (a ^ ~b), abs(a), sign(a), minimum(a, b), a < b && !(a == b));
  }
}

TEST_P(Kernels, FloatFunctions) {
  for (const fu::dtype type : {fu::f16, fu::f32, fu::f64}) {
    const fu::array a = data({64}, type);
    const fu::array b = data({64}, type);
    fu::eval(a / b, fmod(a, b), a % b, floor_divide(a, b), pow(a, b), hypot(a, b), atan2(a, b),
             logaddexp(a, b), copysign(a, b), nextafter(a, b), minimum(a, b), sign(a), abs(a),
             floor(a) + ceil(a) + trunc(a) + round(a), isnan(a) || isinf(a) || signbit(a));
    fu::eval(sqrt(a), exp(a), expm1(a), log(a), log1p(a), log2(a), log10(a), sin(a), cos(a), tan(a),
             asin(a), acos(a), atan(a), sinh(a), cosh(a), tanh(a), asinh(a), acosh(a), atanh(a),
             erf(a));
  }
}

TEST_P(Kernels, Views) {
  const fu::array x = data({128, 128});
  fu::eval(transpose(x) + x);
  fu::eval(flip(x) + data({128, 1}) + data({128}));
  fu::eval(transpose(x).reshape({-1}) * 2);
  fu::eval(fu::eye(100, where));
  fu::eval(sum(data({4096, 3}, fu::u8), {1}), max(data({64, 2, 64, 2}), {1, 3}));
}

TEST_P(Kernels, Reductions) {
  for (const fu::dtype type : {fu::boolean, fu::i8, fu::f32, fu::f64}) {
    const fu::array x = data({256, 64}, type);
    for (const fu::axes& along : {fu::axes(fu::all_axes), fu::axes{0}}) {
      fu::eval(sum(x, along), stddev(x, along), max(x, along), argmin(x, along), any(x, along));
    }
  }
}

TEST_P(Kernels, PhiloxAndWideIndices) {
  fu::random::philox generator(1);
  const fu::array x = fu::random::uniform(generator, {1LL << 33}, where);
  fu::eval(count_nonzero(x < 0.5));
  fu::eval(x.slice({fu::range({}, {}, 3)}) + 1);
  fu::eval(fu::random::uniform(generator, {1000}, -1, 1, fu::f64, where));
}

TEST_P(Kernels, NormalsAndMtgp32) {
  fu::random::philox counting;
  fu::eval(fu::random::normal(counting, {1 << 20}, where));
  fu::random::mtgp32 twisting;
  fu::random::normal(twisting, {1000}, where);
  fu::random::bernoulli(twisting, {1000}, where);
}

TEST_P(Kernels, TracedLoopsAndTables) {
  const auto table = data({16}).view<float>();
  const auto weigh = [&](auto x) {
    return fu::for_loop(0, 16, x, [&](auto i, auto total) { return total + table[i] * x; });
  };
  fu::eval(fu::map<float>(weigh, data({64})));
}

TEST_P(Kernels, BranchesAndChecks) {
  const auto table = data({16}).view<float>();
  const auto look_up = [&](auto x) {
    return fu::if_else(
        x > 0.F, [&] { return table[fu::cast<int>(x)]; }, [&] { return fu::exp(x); });
  };
  fu::eval(sum(fu::map<float>(look_up, take(data({64}), data({100}, fu::i64)))));
}

TEST_P(Kernels, RowStages) {
  for (const fu::dtype type : {fu::f16, fu::f32}) {
    const fu::array x = data({100, 64}, type);
    const fu::array powers = exp(x - max(x, {1}, fu::keepdims));
    fu::eval(powers / sum(powers, {1}, fu::keepdims));
    fu::eval(sum(powers, {1}));
  }
}

TEST_P(Kernels, Products) {
  for (const fu::dtype type : {fu::i8, fu::u16, fu::i64, fu::f16, fu::f32}) {
    const fu::array odd = data({33, 35}, type);
    fu::eval(matmul(odd, transpose(odd)));
  }
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    fu::eval(matmul(data({4096, 16}, type), data({16, 4096}, type)));
  }
  const fu::array tall = data({4096, 32});
  fu::eval(matmul(transpose(tall), tall));
}

TEST_P(Kernels, ScansAndScatters) {
  namespace ops = fu::ops;
  using affine = std::tuple<unsigned, unsigned, bool>;
  const auto compose = fu::detail::trace<affine, affine>("scan", [](auto first, auto second) {
    const auto [a, b, flag] = first;
    const auto [c, d, other_flag] = second;
    return std::make_tuple(a * c, b * c + d, flag != other_flag);
  });
  const fu::array x = data({100000}, fu::u32);
  const ops::scan_inputs steps{{x, x / 2, x > 5}, compose.function.get()};
  fu::detail::evaluate(ops::scan("scan", steps));
  fu::detail::evaluate(ops::scan_total("scan", steps));
  ops::partition("scan", steps, x > 7);
  ops::compact("scan", {.payload = {x.astype(fu::f64)}}, x > 7);

  fu::detail::evaluate(ops::scan("scan", {steps.state, steps.combine, {}, nullptr, 100}));

  using enum fu::graph::scatter_mode;
  fu::eval(
      ops::scatter("scatter", data({100}, fu::u32), x.astype(fu::i64), x, add),
      ops::scatter("scatter", data({9999}, fu::u64), x.astype(fu::i64), x.astype(fu::u64), add),
      ops::scatter("scatter", x, x.astype(fu::i64), x, maximum),
      ops::scatter("scatter", x, x.astype(fu::i64), x, assign));
}

TEST(MatrixUnits, TakeHalvesInEitherOrder) {
  const fu::array x = fu::from_bytes(std::vector<std::byte>(8192), {64, 64}, fu::f16,
                                     dry_device(std::make_unique<matrix_driver>()));
  fu::reset_counters();
  fu::eval(matmul(x, x), matmul(transpose(x), transpose(x)));
  EXPECT_EQ(fu::counters().kernels_compiled, 2U);
}

// Lifted functors use these, and so does no other kernel here.
TEST(Metal, TakesEveryAtomicOfIntegers) {
  portable_driver driver;
  driver.compile(driver.prelude(driver.traits(), /*uses_f64=*/false) + R"(
struct Params { u64 at; };
KERNEL {
  u32 seen = atomic_min_u32(params.at, 1u) + compare_exchange_u32(params.at, 2u, 3u);
  atomic_max_i32(params.at, atomic_min_i32(params.at, i32(seen)));
})");
}

TEST_P(Kernels, Sorts) {
  fu::eval(fu::sort(data({100})));
  fu::eval(fu::sort(data({100000}, fu::i64)));
  fu::eval(argsort(data({100, 50})), fu::sort(data({100, 50}, fu::i64)));
  fu::device_vector<int> keys(data({100000}, fu::i32));
  fu::sort(keys.begin(), keys.end(), [](auto a, auto b) { return a % 7 < b % 7; });
  fu::eval(keys);
}

}  // namespace
}  // namespace fusile_test
