#include <numeric>

#include <cublas_v2.h>

#include "../product_inputs.hpp"
#include "tables.hpp"

namespace bench::gpu {
namespace {

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
  }
}

std::shared_ptr<cublasContext> cublas_handle() {
  cublasHandle_t made = nullptr;
  check_cublas(cublasCreate(&made));
  return {made, cublasDestroy};
}

// cuBLAS is column-major, so it is asked for the transpose: right times left.
template <class T, auto Gemm, auto Gemv, product_shape (*ShapeFor)(std::int64_t)>
contender multiplying(context& in) {
  const auto handle = cublas_handle();
  const product_shape sizes = ShapeFor(in.size);
  const auto matrix = [](const thrust::device_vector<float>& from, std::int64_t elements) {
    return std::make_shared<thrust::device_vector<T>>(from.begin(), from.begin() + elements);
  };
  const auto left = matrix(in.x, sizes.m * sizes.k);
  const auto right = sizes.reads_x_twice ? left : matrix(in.y, sizes.k * sizes.n);
  return array_contender<T>(sizes.m * sizes.n, [=](T* result) {
    const T one = 1;
    const T zero = 0;
    const T* a = left->data().get();
    const T* b = right->data().get();
    const auto [m, k, n, is_transposed, reads_x_twice] = sizes;
    const int width = is_transposed ? m : k;
    check_cublas(n == 1 ? Gemv(handle.get(), is_transposed ? CUBLAS_OP_N : CUBLAS_OP_T, width,
                               is_transposed ? k : m, &one, a, width, b, 1, &zero, result, 1)
                        : Gemm(handle.get(), CUBLAS_OP_N, is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                               n, m, k, &one, b, n, a, width, &zero, result, n));
  });
}

// One result of 32 by 32 cannot fill the card, so parts of the long axis are multiplied as a batch,
// and then summed.
contender split_tall_product(context& in) {
  const product_shape sizes = tall_product(in.size);
  const int side = sizes.m;
  const int parts = std::gcd(sizes.k, 4096);
  const int rows = sizes.k / parts;
  const auto products = device_buffer<float>(parts * side * side);
  const auto ones = std::make_shared<thrust::device_vector<float>>(parts, 1.F);
  const float* x = in.x.data().get();
  return array_contender(side * side, [=, handle = cublas_handle()](float* result) {
    const float one = 1;
    const float zero = 0;
    check_cublas(cublasSgemmStridedBatched(handle.get(), CUBLAS_OP_N, CUBLAS_OP_T, side, side, rows,
                                           &one, x, side, rows * side, x, side, rows * side, &zero,
                                           address(products), side, side * side, parts));
    check_cublas(cublasSgemv(handle.get(), CUBLAS_OP_N, side * side, parts, &one, address(products),
                             side * side, address(ones), 1, &zero, result, 1));
  });
}

template <product_shape (*ShapeFor)(std::int64_t)>
constexpr auto in_f32 = multiplying<float, cublasSgemm, cublasSgemv, ShapeFor>;

}  // namespace

std::vector<entry> product_peers() {
  return {
      {"product-f32", "cuBLAS", in_f32<square_product<4096>>},
      {"product-small", "cuBLAS", in_f32<square_product<1000>>},
      {"product-f64", "cuBLAS",
       multiplying<double, cublasDgemm, cublasDgemv, square_product<4096>>},
      {"product-vector", "cuBLAS", in_f32<vector_product<false>>},
      {"product-vector-t", "cuBLAS", in_f32<vector_product<true>>},
      {"product-tall", "cuBLAS", in_f32<tall_product>},
      {"product-tall", "cuBLAS, in parts", split_tall_product},
  };
}

}  // namespace bench::gpu
