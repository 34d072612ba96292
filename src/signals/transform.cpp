#include "signals/transform.hpp"

#include <algorithm>
#include <numbers>
#include <ranges>

#include <fusile/joining.hpp>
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

shape three_axes_of(const shape& lengths, std::size_t axis) {
  shape merged{1, lengths[axis], 1};
  for (std::size_t other = 0; other < lengths.size(); ++other) {
    if (other != axis) merged[other < axis ? 0 : 2] *= lengths[other];
  }
  return merged;
}

math::complex_value root_of_unity(composer& f, value exponent, std::int64_t order, dtype part) {
  const scalar step = std::numbers::pi / 2 / static_cast<double>(order);
  return math::root_of_unity(exponent, f.parameter(order), f.parameter(step.astype(part)));
}

array after_pass(const char* call, const array& z, const fourier_pass& pass, double scale) {
  const array whole =
      ops::as_whole_node(call, z).reshape({pass.outer, pass.length, pass.rest, pass.inner});
  std::vector<graph::view> inputs;
  for (const array& input : ops::parts_of(whole)) {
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
  const std::vector<std::int64_t> lengths =
      runtime::balanced_factors(z.shape()[1], longest_pass(z));
  if (lengths.empty()) return by_convolution(call, z, scale);
  fourier_pass pass{component_type(z.dtype()), z.shape()[0], 1, z.shape()[1], z.shape()[2]};
  for (const std::int64_t length : lengths) {
    pass.inner *= std::exchange(pass.length, length);
    pass.rest /= length;
    z = after_pass(call, z, pass, pass.twiddles() ? 1 : scale);
  }
  return z;
}

/// Lets a real transform of the even length `n` be a complex one of half that length, whose parts
/// are the even and the odd elements: `a + conj(b)` plus `a - conj(b)` turned by its place's share
/// of a turn in `n`, and by a quarter turn. It serves in either direction.
array untangled(const char* call, const array& a, const array& b, std::size_t axis, std::int64_t n,
                direction way) {
  const array roots = ops::from_parts(map_columns(
      call, {counting(call, a.shape()[axis], a.device())}, [&](composer& f, const values& given) {
        return root_of_unity(f, given[0], n, component_type(a.dtype())).parts();
      }));
  const columns inputs = joined(joined(ops::parts_of(a), ops::parts_of(b)),
                                ops::parts_of(lay_along(roots, axis, a.ndim())));
  return ops::from_parts(map_columns(call, inputs, [&](composer& /*f*/, const values& given) {
    const math::complex_value own(given[0], given[1]);
    const math::complex_value mirrored(given[2], -given[3]);
    const math::complex_value turn(given[5], way == direction::forward ? -given[4] : given[4]);
    return plus_product(own + mirrored, turn, own - mirrored).parts();
  }));
}

}  // namespace

array from_real(const char* call, const array& x, std::size_t axis, direction way, double scale) {
  const std::int64_t n = x.shape()[axis];
  const std::int64_t half = n / 2;
  if (n % 2 == 1 || x.size() == 0)
    return resized(transformed(call, make_complex(x, 0), axis, way, scale), axis, half + 1);

  const array pairs =
      make_complex(slice_axis(x, axis, range(0, {}, 2)), slice_axis(x, axis, range(1, {}, 2)));
  const array z = transformed(call, pairs, axis, direction::forward, scale / 2);
  const array k = lay_along(counting(call, half + 1, x.device()), axis, x.ndim());
  const auto at = [&](const array& places) {
    return gather_along(call, z, where(places == half, 0, places), axis, reach::within);
  };
  const array found = untangled(call, at(k), at(half - k), axis, n, direction::forward);
  return way == direction::forward ? found : conj(found);
}

array to_real(const char* call, const array& z, std::size_t axis, std::int64_t n, direction way,
              double scale) {
  const std::int64_t half = n / 2;
  const array given = resized(z, axis, half + 1);
  const array k = lay_along(counting(call, half + 1, z.device()), axis, z.ndim());
  const array is_real = (k == 0) | (2 * k == n);
  if (n % 2 == 1 || z.size() == 0) {
    // A frequency and its conjugate add up to twice the real part of either.
    const array doubled = where(is_real, real(given), 2 * given);
    return real(transformed(call, resized(doubled, axis, n), axis, way, scale));
  }
  const array x = where(is_real, real(given), way == direction::inverse ? given : conj(given));
  const array tangled =
      untangled(call, slice_axis(x, axis, range(0, half)), slice_axis(x, axis, range(half, 0, -1)),
                axis, n, direction::inverse);
  const array pairs = transformed(call, tangled, axis, direction::inverse, scale);
  const shape lines = three_axes_of(pairs.shape(), axis);
  return stack({real(pairs).reshape(lines), imag(pairs).reshape(lines)}, 2)
      .reshape(replace_axes(z.shape(), axis, axis + 1, n));
}

array transformed(const char* call, const array& z, std::size_t axis, direction way, double scale) {
  if (z.size() == 0) return z;
  // The inverse is the forward transform with the parts swapped before and after.
  const auto oriented = [&](const array& x) {
    return way == direction::forward ? x : make_complex(imag(x), real(x));
  };
  return oriented(forward(call, oriented(z.reshape(three_axes_of(z.shape(), axis))), scale))
      .reshape(z.shape());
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
