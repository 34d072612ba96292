#include <numbers>

#include "everyday/workloads.hpp"

// Element-wise work, reductions and joins, whose speed is a matter of fusion.
namespace bench::everyday {
namespace {

using fu::array;
using fu::keepdims;
using fu::range;

array softmax(const array& x) {
  const array powers = exp(x - max(x, {1}, keepdims));
  return powers / sum(powers, {1}, keepdims);
}

job softmax_of_rows(inputs& in) {
  return [x = in.uniform({in.length(17), 1024})] { return softmax(x); };
}

job softmax_of_short_rows(inputs& in) {
  return [x = in.uniform({in.length(23), 10})] { return softmax(x); };
}

job layer_norm(inputs& in) {
  const array x = in.uniform({in.length(17), 768});
  const array gain = in.uniform(768);
  const array bias = in.uniform(768);
  return [=] {
    return (x - mean(x, {1}, keepdims)) / sqrt(var(x, {1}, keepdims) + 1e-5) * gain + bias;
  };
}

job log_sum_exp(inputs& in) {
  return [x = in.uniform({in.length(15), 4000})] {
    const array top = max(x, {1}, keepdims);
    return log(sum(exp(x - top), {1}, keepdims)) + top;
  };
}

job cosine_similarity(inputs& in) {
  const array a = in.uniform({in.length(19), 128});
  const array b = in.uniform({in.length(19), 128});
  return [=] { return sum(a * b, {1}) / sqrt(sum(a * a, {1}) * sum(b * b, {1})); };
}

job standardise(inputs& in) {
  return [x = in.uniform({in.length(19), 256})] { return (x - mean(x, {0})) / stddev(x, {0}); };
}

job nearest_centre(inputs& in) {
  const array x = in.uniform({in.length(20), 1, 16});
  const array centres = in.uniform({256, 16});
  return [=] { return argmin(sum(square(x - centres), {2}), {1}); };
}

job n_body(inputs& in) {
  const array places = in.uniform({in.side(14), 3});
  const array masses = in.uniform({in.side(14), 1});
  return [=] {
    const array apart = places - expand_dims(places, 1);
    const array squared = sum(apart * apart, {2}, keepdims) + 0.01;
    return sum(apart * masses / (squared * sqrt(squared)), {1});
  };
}

job kernel_density(inputs& in) {
  const array at = in.uniform({in.side(14), 1});
  const array samples = in.uniform(in.side(16));
  return [=] { return mean(exp(-50 * square(at - samples)), {1}); };
}

job grey(inputs& in) {
  const array image = in.integers({in.side(13), in.side(13), 3}, 256, fu::u8);
  const array weights = in.uniform(3);
  return [=] { return sum(image * weights, {2}); };
}

job unit_vectors(inputs& in) {
  return [x = in.uniform({in.length(25), 3})] { return x / sqrt(sum(x * x, {1}, keepdims)); };
}

job max_pool(inputs& in) {
  const std::int64_t side = in.side(13);
  return [side, x = in.uniform({side, side})] {
    return max(x.reshape({side / 2, 2, side / 2, 2}), {1, 3});
  };
}

job stack_columns(inputs& in) {
  const array a = in.uniform(in.length(25));
  const array b = in.uniform(in.length(25));
  const array c = in.uniform(in.length(25));
  return [=] { return fu::stack({a + b, b * c, c - a}, 1); };
}

job concat_columns(inputs& in) {
  const array a = in.uniform({in.length(18), 192});
  const array b = in.uniform({in.length(18), 64});
  return [=] { return fu::concat({a * 2, b + 1}, 1); };
}

job pad(inputs& in) {
  const std::int64_t side = in.side(13);
  return [side, x = in.uniform({side, side})] {
    array padded = fu::zeros({side + 4, side + 4});
    padded.set({range(2, -2), range(2, -2)}, x);
    return padded;
  };
}

job blur(inputs& in) {
  const std::int64_t side = in.side(13);
  return [side, x = in.uniform({side, side})] {
    array total = fu::zeros({side - 4, side - 4});
    for (int i = 0; i < 5; ++i) {
      for (int j = 0; j < 5; ++j)
        total += x.slice({range(i, side - 4 + i), range(j, side - 4 + j)});
    }
    return total / 25;
  };
}

job laplacian_by_roll(inputs& in) {
  return [u = in.uniform({in.side(13), in.side(13)})] {
    return roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u;
  };
}

job black_scholes(inputs& in) {
  const array spot = stored(in.uniform(in.length(26), fu::f64) * 25 + 5);
  const array strike = stored(in.uniform(in.length(26), fu::f64) * 99 + 1);
  const array years = stored(in.uniform(in.length(26), fu::f64) * 9 + 0.25);
  return [=] {
    const auto normal = [](const array& d) { return 0.5 * (1 + erf(d / std::numbers::sqrt2)); };
    const array spread = 0.3 * sqrt(years);
    const array d = (log(spot / strike) + 0.065 * years) / spread;
    return spot * normal(d) - strike * exp(-0.02 * years) * normal(d - spread);
  };
}

job gelu(inputs& in) {
  const array x = in.uniform({in.length(15), 4096});
  const array bias = in.uniform(4096);
  return [=] {
    const array y = x - bias;
    return 0.5 * y * (1 + tanh(0.79788456 * (y + 0.044715 * y * y * y)));
  };
}

job masked_mean(inputs& in) {
  const array x = in.uniform(in.length(26));
  const array y = in.uniform(in.length(26));
  return [=] { return sum(where(y > 0.5, x, 0)) / sum((y > 0.5).astype(fu::f32)); };
}

job add_transposed(inputs& in) {
  return [x = in.uniform({in.side(13), in.side(13)})] { return x + transpose(x); };
}

job small_products(inputs& in) {
  const array a = in.uniform({in.length(20), 8, 8});
  const array b = in.uniform({in.length(20), 8, 8});
  return [=] { return matmul(a, b); };
}

job rotate_points(inputs& in) {
  const array points = in.uniform({in.length(25), 3});
  const array rotation = in.uniform({3, 3});
  return [=] { return matmul(points, rotation); };
}

job half_product(inputs& in) {
  const array a = in.uniform({in.side(13), in.side(13)}, fu::f16);
  const array b = in.uniform({in.side(13), in.side(13)}, fu::f16);
  return [=] { return matmul(a, b); };
}

}  // namespace

std::vector<workload> fusion_workloads() {
  return {{"softmax", softmax_of_rows},
          {"softmax-short", softmax_of_short_rows},
          {"layer-norm", layer_norm},
          {"log-sum-exp", log_sum_exp},
          {"cosine-similarity", cosine_similarity},
          {"standardise", standardise},
          {"nearest-centre", nearest_centre},
          {"n-body", n_body},
          {"kernel-density", kernel_density},
          {"grey", grey},
          {"unit-vectors", unit_vectors},
          {"max-pool", max_pool},
          {"stack", stack_columns},
          {"concat", concat_columns},
          {"pad", pad},
          {"blur", blur},
          {"laplacian-by-roll", laplacian_by_roll},
          {"black-scholes", black_scholes},
          {"gelu", gelu},
          {"masked-mean", masked_mean},
          {"add-transposed", add_transposed},
          {"small-products", small_products},
          {"rotate-points", rotate_points},
          {"half-product", half_product}};
}

}  // namespace bench::everyday
