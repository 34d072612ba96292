#include <pthread.h>

#include <mutex>

#include "cpu/product.hpp"
#include "graph/fail.hpp"
#include "runtime/optional_library.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

// The values of cblas.h.
constexpr int row_major = 101;
constexpr int as_stored = 111;
constexpr int transposed = 112;

template <class T>
using gemm = void (*)(int order, int left_form, int right_form, int m, int n, int k, T alpha,
                      const T* left, int left_stride, const T* right, int right_stride, T beta,
                      T* result, int result_stride);

/// Held through a product, and through a fork. OpenBLAS stops its threads before a fork, and the
/// parent hangs if a product is using them.
std::mutex in_use;

struct openblas {
  /// The last handler to be registered runs first, so this one comes before the library's.
  openblas() {
    const auto release = [] { in_use.unlock(); };
    const int status = pthread_atfork([] { in_use.lock(); }, release, release);
    if (status != 0) fail("pthread_atfork failed with error {}", status);
  }

  runtime::shared_library file{std::vector<std::string>{"libopenblas.so.0"}};
  gemm<float> sgemm = file.function<gemm<float>>("cblas_sgemm");
  gemm<double> dgemm = file.function<gemm<double>>("cblas_dgemm");
};

template <class T>
void multiply(gemm<T> routine, const runtime::product_batch& batch,
              const runtime::blas_factors& forms) {
  const int n = static_cast<int>(batch.right.outer_length);
  for (std::int64_t i = 0; i < batch.count; ++i) {
    routine(row_major, forms.left.runs_along_inner ? as_stored : transposed,
            forms.right.runs_along_inner ? transposed : as_stored,
            static_cast<int>(batch.left.outer_length), n, static_cast<int>(batch.inner_length), 1,
            reinterpret_cast<const T*>(batch.left.address) + i * batch.left.batch_stride,
            forms.left.leading_stride,
            reinterpret_cast<const T*>(batch.right.address) + i * batch.right.batch_stride,
            forms.right.leading_stride, 0,
            reinterpret_cast<T*>(batch.result) + i * batch.result_stride, n);
  }
}

}  // namespace

bool multiply_with_openblas(const runtime::product_batch& batch) {
  const auto forms = runtime::as_blas(batch);
  if (!forms || batch.type == f16) return false;

  const openblas* library = nullptr;
  // One block, for its float environment, which OpenBLAS's threads inherit when it loads.
  runtime::for_each_block(1, 1, [&](std::int64_t /*block*/) {
    library = runtime::optional_library<openblas>();
    if (library == nullptr) return;
    const std::scoped_lock lock(in_use);
    if (batch.type == f32) {
      multiply(library->sgemm, batch, *forms);
    } else {
      multiply(library->dgemm, batch, *forms);
    }
  });
  return library != nullptr;
}

}  // namespace fusile::cpu
