#include "everyday/workloads.hpp"

// FFTs, factorisations, convolutions and sparse products.
namespace bench::everyday {
namespace {

using fu::array;

array centred(inputs& in, const fu::shape& lengths) { return stored(in.uniform(lengths) - 0.5); }

array complex_noise(inputs& in, const fu::shape& lengths) {
  const array first = centred(in, lengths);
  return make_complex(first, centred(in, lengths));
}

/// Symmetric, with a diagonal that keeps it positive definite and well conditioned.
array definite(inputs& in, std::int64_t count, std::int64_t n) {
  const array x = centred(in, {count, n, n});
  return stored(squeeze(x + fu::linalg::matrix_transpose(x) + fu::eye(n) * n));
}

job long_fft(inputs& in) {
  return [z = complex_noise(in, in.length(24))] { return fu::fft::fft(z); };
}

job square_fft(inputs& in) {
  return [z = complex_noise(in, {in.side(12), in.side(12)})] { return fu::fft::fft2(z); };
}

job batched_fft(inputs& in) {
  return [z = complex_noise(in, {in.length(14), 1000})] { return fu::fft::fft(z); };
}

job prime_fft(inputs& in) {
  return [z = complex_noise(in, {in.length(12), 1009})] { return fu::fft::fft(z); };
}

job real_fft(inputs& in) {
  return [x = centred(in, {in.length(14), 1024})] { return fu::fft::rfft(x); };
}

job cholesky(inputs& in) {
  return [a = definite(in, 1, in.side(12))] { return fu::linalg::cholesky(a); };
}

job solve_system(inputs& in) {
  const array a = definite(in, 1, in.side(12));
  return [a, b = in.uniform({in.side(12), 1})] { return solve(a, b); };
}

job qr(inputs& in) {
  return [a = definite(in, 1, in.side(12))] {
    const auto [q, r] = fu::linalg::qr(a);
    fu::eval(q, r);
    return r;
  };
}

array eigenvalues_with_vectors(const array& a) {
  const auto [values, vectors] = fu::linalg::eigh(a);
  fu::eval(values, vectors);
  return values;
}

job eigh(inputs& in) {
  return [a = definite(in, 1, in.side(10))] { return eigenvalues_with_vectors(a); };
}

job svd(inputs& in) {
  return [a = centred(in, {in.side(10), in.side(10)})] {
    const auto [u, s, vh] = fu::linalg::svd(a);
    fu::eval(u, s, vh);
    return s;
  };
}

job small_systems(inputs& in) {
  const array a = definite(in, in.length(16), 8);
  return [a, b = in.uniform({in.length(16), 8, 1})] { return solve(a, b); };
}

job small_eigenproblems(inputs& in) {
  return [a = definite(in, in.length(16), 8)] { return eigenvalues_with_vectors(a); };
}

job filter_signal(inputs& in) {
  const array x = centred(in, in.length(22));
  return [x, weights = centred(in, 255)] { return convolve(x, weights); };
}

/// Row `i` of `n` ends at the share `(i / n)^power` of the entries.
job sparse_product(inputs& in, int power) {
  const std::int64_t rows = in.length(22);
  const array columns = in.integers(16 * rows, rows);
  const array entries = in.uniform(16 * rows);
  const array shares = pow(fu::arange(rows + 1).astype(fu::f64) / rows, 1.0 / power);
  const fu::sparse::csr matrix(entries, columns, round(shares * (16 * rows)).astype(fu::i32),
                               {rows, rows});
  return [matrix, x = in.uniform(rows)] { return matmul(matrix, x); };
}

}  // namespace

std::vector<workload> toolbox_workloads() {
  return {{"fft", long_fft},
          {"fft-square", square_fft},
          {"fft-batched", batched_fft},
          {"fft-prime", prime_fft},
          {"fft-real", real_fft},
          {"cholesky", cholesky},
          {"solve", solve_system},
          {"qr", qr},
          {"eigh", eigh},
          {"svd", svd},
          {"small-systems", small_systems},
          {"small-eigh", small_eigenproblems},
          {"convolve", filter_signal},
          {"csr-even", [](inputs& in) { return sparse_product(in, 1); }},
          {"csr-power-law", [](inputs& in) { return sparse_product(in, 4); }}};
}

}  // namespace bench::everyday
