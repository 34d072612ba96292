#include "cuda/cublas.hpp"

#include <cstdlib>

#include "base/fail.hpp"
#include "runtime/counters.hpp"
#include "runtime/optional_library.hpp"

namespace fusile::cuda {
namespace {

using status = library_status;
constexpr status not_initialized = 1;
constexpr status allocation_failed = 3;

enum class form : int { as_stored = 0, transposed = 1 };
enum class data_type : int { single = 0, twice = 1, half = 2, brain_half = 14 };
enum class compute_type : int {
  single = 68,
  single_pedantic = 69,
  twice = 70,
  twice_pedantic = 71
};

constexpr int no_reduced_precision_sums = 16;
constexpr int default_algorithm = -1;
constexpr int first_with_bf16 = 80;

/// So many right-hand sides are solved for sooner one by one.
constexpr int few_columns = 3;

data_type data_type_of(dtype type) {
  if (type == f16) return data_type::half;
  if (type == bf16) return data_type::brain_half;
  return type == f32 ? data_type::single : data_type::twice;
}

/// A pedantic type overrules the environment variables that turn on TF32 and emulation.
compute_type compute_type_of(dtype type) {
  if (type == f64) {
    const bool may_emulate = std::getenv("CUBLAS_EMULATE_DOUBLE_PRECISION") != nullptr;
    return may_emulate ? compute_type::twice_pedantic : compute_type::twice;
  }
  return type == f32 ? compute_type::single_pedantic : compute_type::single;
}

}  // namespace

struct cublas::library {
  explicit library(int newest_major) : file(toolkit_libraries("cublas", newest_major)) {}

  runtime::shared_library file;

  status (*create)(void** handle) = symbol{file, "cublasCreate_v2"};
  status (*destroy)(void* handle) = symbol{file, "cublasDestroy_v2"};
  status (*set_stream)(void* handle, CUstream stream) = symbol{file, "cublasSetStream_v2"};
  status (*set_math_mode)(void* handle, int mode) = symbol{file, "cublasSetMathMode"};
  const char* (*describe)(status) = symbol{file, "cublasGetStatusString"};
  status (*gemm)(void* handle, form a_form, form b_form, int m, int n, int k, const void* alpha,
                 CUdeviceptr a, data_type, int a_leading, long long a_batch_stride, CUdeviceptr b,
                 data_type, int b_leading, long long b_batch_stride, const void* beta,
                 CUdeviceptr c, data_type, int c_leading, long long c_batch_stride, int count,
                 compute_type, int algorithm) = symbol{file, "cublasGemmStridedBatchedEx"};

  using trsm_function = status(void* handle, int side, int fill, form, int diagonal, int m, int n,
                               const void* alpha, CUdeviceptr a, int a_leading, CUdeviceptr b,
                               int b_leading);
  trsm_function* trsm(dtype type) const {
    return symbol{file, fmt::format("cublas{}trsm_v2", blas_letter(type))};
  }

  using trsv_function = status(void* handle, int fill, form, int diagonal, int n, CUdeviceptr a,
                               int a_leading, CUdeviceptr x, int step);
  trsv_function* trsv(dtype type) const {
    return symbol{file, fmt::format("cublas{}trsv_v2", blas_letter(type))};
  }

  void check(status result, std::string_view action) const {
    if (result == 0) return;
    const std::string message = fmt::format("cuBLAS cannot {}: {}", action, describe(result));
    // With a working context, cuBLAS fails to initialise only when it finds no memory to do so.
    if (result == allocation_failed || result == not_initialized) {
      throw out_of_memory("out of memory: " + message);
    }
    throw error(message);
  }

  /// cuBLAS is column-major, so it is asked for the transpose: right times left.
  void queue(void* handle, const runtime::product_batch& batch,
             const runtime::blas_factors& forms) const {
    static constexpr std::array singles{0.F, 1.F};
    static constexpr std::array doubles{0., 1.};
    const auto number = [&](std::size_t value) {
      return batch.type == f64 ? static_cast<const void*>(&doubles[value]) : &singles[value];
    };
    const data_type type = data_type_of(batch.type);
    const int n = static_cast<int>(batch.right.outer_length);
    check(gemm(handle, forms.right.runs_along_inner ? form::transposed : form::as_stored,
               forms.left.runs_along_inner ? form::as_stored : form::transposed, n,
               static_cast<int>(batch.left.outer_length), static_cast<int>(batch.inner_length),
               number(1), batch.right.address, type, forms.right.leading_stride,
               batch.right.batch_stride, batch.left.address, type, forms.left.leading_stride,
               batch.left.batch_stride, number(0), batch.result, data_type_of(batch.result_type), n,
               batch.result_stride, static_cast<int>(batch.count), compute_type_of(batch.type),
               default_algorithm),
          "multiply matrices");
    runtime::count_launch();
  }
};

cublas::cublas(std::shared_ptr<const context> owner, CUstream stream,
               const nvrtc_compiler& compiler)
    : owner_(std::move(owner)), stream_(stream), compiler_(compiler) {}

cublas::~cublas() = default;

gpu::vendor_launch cublas::prepare_product(const plan::step& planned) {
  std::vector<runtime::product_batch> batches = runtime::batches_of(planned);
  const auto forms = runtime::as_blas(batches.front());
  const bool lacks_type =
      batches.front().type == bf16 && compiler_.architecture() < first_with_bf16;
  if (!forms || lacks_type || loaded() == nullptr) return {};
  return [this, &planned, forms = *forms,
          batches = std::move(batches)](const runtime::launch_arguments& arguments) {
    const context::scope current(*owner_);
    for (const runtime::product_batch& batch : batches)
      functions_->queue(handle(), located(batch, planned, arguments), forms);
  };
}

void cublas::solve_triangular(dtype type, bool is_upper, bool has_unit_diagonal, int order,
                              int columns, CUdeviceptr triangle, CUdeviceptr sides) {
  if (loaded() == nullptr) fail("cuSOLVER was loaded, but cuBLAS cannot be; install both");
  const int fill = is_upper ? 1 : 0;
  const int diagonal = has_unit_diagonal ? 1 : 0;
  if (columns <= few_columns) {
    for (int column = 0; column < columns; ++column) {
      functions_->check(
          functions_->trsv(type)(handle(), fill, form::as_stored, diagonal, order, triangle, order,
                                 sides + size_of(type) * order * column, 1),
          "solve a triangular system");
    }
    return;
  }
  alignas(16) static constexpr std::array single_one{1.F, 0.F};
  alignas(16) static constexpr std::array double_one{1., 0.};
  const void* one =
      component_type(type) == f64 ? static_cast<const void*>(&double_one) : &single_one;
  constexpr int on_the_left = 0;
  functions_->check(functions_->trsm(type)(handle(), on_the_left, fill, form::as_stored, diagonal,
                                           order, columns, one, triangle, order, sides, order),
                    "solve a triangular system");
}

const cublas::library* cublas::loaded() {
  if (!compiler_.writes_cubins()) return nullptr;
  std::call_once(loading_,
                 [&] { functions_ = runtime::load_optional<library>(compiler_.release().major); });
  return functions_.get();
}

void* cublas::handle() {
  const library& blas = *functions_;
  const auto create = [&] {
    void* made = nullptr;
    blas.check(blas.create(&made), "start");
    return made;
  };
  return handle_.get(owner_, create, blas.destroy, [&](void* made) {
    blas.check(blas.set_stream(made, stream_), "take a stream");
    blas.check(blas.set_math_mode(made, no_reduced_precision_sums), "keep full precision");
  });
}

}  // namespace fusile::cuda
