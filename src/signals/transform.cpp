#include "signals/transform.hpp"

#include <algorithm>
#include <numbers>
#include <ranges>

#include <fusile/padding.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/writing.hpp"
#include "base/fail.hpp"
#include "math/fourier.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "runtime/device.hpp"
#include "runtime/fourier_pass.hpp"

// Here an array is shaped (outer, length, inner), and transformed along its middle axis.
namespace fusile::signals {
namespace {

using namespace algorithms;
using runtime::fourier_pass;

/// So few lines would leave most lanes or workgroups idle. Shorter passes make more of them.
constexpr std::int64_t few_lines = 4;
constexpr std::int64_t longest_of_few_lines = 512;

math::complex_value root_of_unity(composer& f, value exponent, std::int64_t order, dtype part) {
  const scalar step = std::numbers::pi / 2 / static_cast<double>(order);
  return math::root_of_unity(exponent, f.parameter(order), f.parameter(step.astype(part)));
}

/// The inputs of a pass from `real_roots` on. One kernel makes them for every length.
columns tables_for(const char* call, const fourier_pass& pass, const device& where) {
  return map_columns(
      call, {counting(call, pass.root_count(), where)}, [&](composer& f, const values& given) {
        const value past_own = given[0] - f.parameter(pass.length);
        const value fine_roots = f.parameter(pass.fine_roots());
        const value exponent =
            select(past_own < 0, given[0] * f.parameter(pass.rest),
                   select(past_own < fine_roots, past_own, (past_own - fine_roots) * fine_roots));
        values results = root_of_unity(f, exponent, pass.length * pass.rest, pass.type).parts();

        // The stages reverse the digits of a frequency.
        std::vector<int> radices = pass.radices();
        radices.resize(fourier_pass::max_stages, 1);
        value left = cast(u32, given[0]);
        value position = as_type_of(left, 0);
        for (const int stage : radices) {
          const value radix = f.parameter(static_cast<std::uint32_t>(stage));
          position = (position - left / radix) * radix + left;
          left = left / radix;
        }
        results.push_back(position);
        return results;
      });
}

array after_pass(const char* call, const array& z, const fourier_pass& pass, double scale) {
  const array whole =
      ops::as_whole_node(call, z).reshape({pass.outer, pass.length, pass.rest, pass.inner});
  std::vector<graph::view> inputs;
  for (const array& input : joined(ops::parts_of(whole), tables_for(call, pass, z.device()))) {
    inputs.push_back(input.state().values);
  }
  const graph::node_ptr made = ops::add_node(
      call, z.device(),
      graph::library_call{graph::routine::fourier_pass, {scalar(scale).astype(pass.type)}},
      graph::outputs_like(z.shape(), std::array{pass.type, pass.type}), std::move(inputs));
  const auto part = [&](std::size_t output) {
    return ops::to_array(graph::view::whole(made, output), z.device());
  };
  return make_complex(part(0), part(1));
}

/// The fewest lengths, about equal and none above `longest`, whose product is `n`. None if it has a
/// prime factor that no kernel takes.
std::vector<std::int64_t> pass_lengths(std::int64_t n, std::int64_t longest) {
  std::vector<int> primes;
  for (const int prime : runtime::fourier_primes) {
    for (; n % prime == 0; n /= prime) primes.push_back(prime);
  }
  if (n > 1) return {};
  for (std::size_t count = 1;; ++count) {
    std::vector<std::int64_t> lengths(count, 1);
    for (std::size_t i = primes.size(); i-- > 0;) *std::ranges::min_element(lengths) *= primes[i];
    if (std::ranges::max(lengths) <= longest) return lengths;
  }
}

std::int64_t longest_pass(const array& z) {
  const runtime::found_device& facts = z.device().state().facts();
  const std::int64_t n = z.shape()[1];
  const auto in_elements = [&](std::size_t bytes) {
    return static_cast<std::int64_t>(bytes / size_of(z.dtype()));
  };
  const std::int64_t strided = in_elements(facts.strided_fourier_line_bytes);
  if (z.size() / n < few_lines) return std::min(strided, longest_of_few_lines);
  return z.shape()[2] == 1 && n <= in_elements(facts.fourier_line_bytes) ? n : strided;
}

/// Bluestein's method, for any length: a convolution with a chirp, by transforms of a fast length.
array by_convolution(const char* call, const array& z, double scale) {
  const std::int64_t n = z.shape()[1];
  if (n > UINT32_MAX)
    fail("{}: the length {} has a large prime factor and is past 2^32; pad it", call, n);
  const std::int64_t padded = fast_length(2 * n - 1);
  const auto chirp_at = [&](const array& places) {
    return ops::from_parts(map_columns(call, {places}, [&](composer& f, const values& given) {
      const value square = cast(u64, given[0] * given[0]);
      const value exponent = emit(op::fmod, square, f.parameter(static_cast<std::uint64_t>(2 * n)));
      return root_of_unity(f, cast(i64, exponent), 2 * n, component_type(z.dtype())).parts();
    }));
  };
  const array chirp = chirp_at(counting(call, {1, n, 1}, z.device()));
  const array places = counting(call, {1, padded, 1}, z.device());
  const array distances = minimum(places, padded - places);
  const array response = transformed(call, where(distances < n, conj(chirp_at(distances)), 0), 1,
                                     direction::forward, 1 / static_cast<double>(padded));
  const array spectrum = transformed(call, resized(z * chirp, 1, padded), 1, direction::forward, 1);
  return resized(transformed(call, spectrum * response, 1, direction::inverse, scale), 1, n) *
         chirp;
}

array forward(const char* call, array z, double scale) {
  if (z.shape()[1] == 1) return z * scale;
  const std::vector<std::int64_t> lengths = pass_lengths(z.shape()[1], longest_pass(z));
  if (lengths.empty()) return by_convolution(call, z, scale);
  fourier_pass pass{component_type(z.dtype()), z.shape()[0], 1, z.shape()[1], z.shape()[2]};
  for (const std::int64_t length : lengths) {
    pass.inner *= std::exchange(pass.length, length);
    pass.rest /= length;
    z = after_pass(call, z, pass, pass.twiddles() ? 1 : scale);
  }
  return z;
}

}  // namespace

array transformed(const char* call, const array& z, std::size_t axis, direction way, double scale) {
  if (z.size() == 0) return z;
  const shape lengths = z.shape();
  shape three_axes{1, lengths[axis], 1};
  for (std::size_t other = 0; other < lengths.size(); ++other) {
    if (other != axis) three_axes[other < axis ? 0 : 2] *= lengths[other];
  }
  // The inverse is the forward transform with the parts swapped before and after.
  const auto oriented = [&](const array& x) {
    return way == direction::forward ? x : make_complex(imag(x), real(x));
  };
  return oriented(forward(call, oriented(z.reshape(three_axes)), scale)).reshape(lengths);
}

array resized(const array& x, std::size_t axis, std::int64_t length) {
  if (length == x.shape()[axis]) return x;
  if (length < x.shape()[axis]) return slice_axis(x, axis, range(0, length));
  std::vector<pad_width> margins(x.ndim(), {0, 0});
  margins[axis].after = length - x.shape()[axis];
  return pad(x, margins);
}

std::int64_t fast_length(std::int64_t wanted) {
  std::int64_t best = INT64_MAX;
  for (std::int64_t fives = 1; fives / 5 < wanted; fives *= 5) {
    for (std::int64_t odd = fives; odd / 3 < wanted; odd *= 3) {
      std::int64_t length = odd;
      while (length < wanted) length *= 2;
      best = std::min(best, length);
    }
  }
  return best;
}

}  // namespace fusile::signals
