#include <algorithm>
#include <bit>
#include <numeric>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/matrices.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "matrices/checks.hpp"
#include "ops/nodes.hpp"
#include "ops/operands.hpp"
#include "ops/reducers.hpp"
#include "runtime/device.hpp"
#include "runtime/product.hpp"

namespace fusile::matrices {
namespace {

using graph::layout;

/// A result this small would leave most of a tile idle.
constexpr std::int64_t max_untiled_elements = 64;

/// So would many this small, or one this thin. If the inner axis is short, the planner unrolls it.
constexpr std::int64_t max_unrolled_elements = 256;
constexpr std::int64_t max_thin_side = 8;

/// A device is busy with one tile of this side on each of its multiprocessors, and hides the
/// latency of thin products with eight.
constexpr std::int64_t tile_side = 128;
constexpr std::int64_t tiles_per_multiprocessor = 8;

/// Shorter or fewer parts save less than it costs to add them up.
constexpr std::int64_t min_part_length = 256;
constexpr std::int64_t min_parts = 4;

/// From this side on, a product of f16 gains more from matrix units than it costs to pad its
/// factors.
constexpr std::int64_t min_padded_side = 128;

/// A step has the batch's axes, one for the parts of a split, and three more.
constexpr std::size_t max_batch_rank = max_rank - 4;

/// Views shaped (batch..., m, k) and (batch..., k, n).
struct factors {
  array left;
  array right;

  std::size_t batch_rank() const { return left.ndim() - 2; }
  std::int64_t m() const { return left.shape()[batch_rank()]; }
  std::int64_t k() const { return left.shape()[batch_rank() + 1]; }
  std::int64_t n() const { return right.shape()[batch_rank() + 1]; }

  shape result() const {
    shape lengths = left.shape();
    lengths[batch_rank() + 1] = n();
    return lengths;
  }

  array in_one_step(dtype type) const {
    return ops::add_array("matmul", left.device(),
                          graph::library_call{graph::routine::matrix_product}, result(), type,
                          {left.state().values, right.state().values});
  }

  /// `view(x, axis)` of both, where `axis` is the inner one.
  template <class View>
  factors along_k(const View& view) const {
    return {view(left, batch_rank() + 1), view(right, batch_rank())};
  }
};

/// Both over `batch`, in as few axes as can serve both, and at least one.
factors batched(const array& left, const array& right, const shape& batch) {
  const auto spread = [](const array& x, const shape& leading) {
    return followed_by(leading, {x.shape()[x.ndim() - 2], x.shape()[x.ndim() - 1]});
  };
  const array a = broadcast_to(left, spread(left, batch));
  const array b = broadcast_to(right, spread(right, batch));

  shape merged;
  std::size_t previous = 0;
  for (std::size_t axis = 0; axis < batch.size(); ++axis) {
    if (batch[axis] == 1) continue;
    const auto continues = [&](const array& x) {
      const auto& strides = x.state().values.map.strides;
      return strides[previous] == strides[axis] * batch[axis];
    };
    if (merged.empty() || !continues(a) || !continues(b)) merged.push_back(1);
    merged[merged.size() - 1] *= batch[axis];
    previous = axis;
  }
  if (merged.empty() || merged.size() > max_batch_rank) merged = batch.elements();
  return {a.reshape(spread(a, merged)), b.reshape(spread(b, merged))};
}

/// The length of the parts into which the inner axis is cut, or all of it.
std::int64_t part_length(const factors& both) {
  const std::int64_t m = both.m();
  const std::int64_t n = both.n();
  const std::int64_t k = both.k();
  const std::int64_t tiles =
      both.result().elements() / (m * n) * ((m - 1) / tile_side + 1) * ((n - 1) / tile_side + 1);
  // A power of two, as the parts' lengths are.
  const auto enough_tiles = static_cast<std::int64_t>(
      std::bit_floor<unsigned>(both.left.device().state().facts().multiprocessors));
  const std::int64_t wanted_tiles = tiles_per_multiprocessor * enough_tiles;
  if (tiles >= enough_tiles) return std::min(k, runtime::max_inner_length);

  // The parts' results stay smaller than the factors.
  const auto length = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(
      std::max({k / (wanted_tiles / tiles), min_part_length, 2 * std::min(m, n)})));
  return std::min(k / length < min_parts ? k : length, runtime::max_inner_length);
}

/// A long inner axis becomes a batch of shorter ones, whose results are summed in a tree. That
/// fills the device, and keeps a float total from outgrowing its terms.
array tiled_product(const factors& both, dtype type) {
  const std::int64_t length = part_length(both);
  if (length == both.k()) return both.in_one_step(type);

  const std::int64_t parts = both.k() / length;
  const factors split = both.along_k([&](const array& x, std::size_t inner) {
    const layout& whole = x.state().values.map;
    layout cut{.offset = whole.offset};
    cut.push_back(parts, length * whole.strides[inner]);
    for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
      cut.push_back(axis == inner ? length : whole.lengths[axis], whole.strides[axis]);
    }
    return ops::with_layout(x, cut);
  });
  const dtype working = ops::accumulator_for(type);
  const array total = sum(split.in_one_step(working), {0}).astype(working);
  if (parts * length == both.k()) return total.astype(type);

  const factors rest = both.along_k([&](const array& x, std::size_t inner) {
    std::vector<subscript> part(inner + 1, range());
    part.back() = range(parts * length, {});
    return x.slice(part);
  });
  return (total + tiled_product(rest, working)).astype(type);
}

/// `x` with its last three axes in this order.
array permute_last(const array& x, const std::array<std::size_t, 3>& last) {
  std::vector<std::size_t> order(x.ndim());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = 0; i < last.size(); ++i) order[x.ndim() - 3 + i] = x.ndim() - 3 + last[i];
  return permute_dims(x, order);
}

/// Whether neither of the two axes before the last has its elements closer together.
bool lies_along_last_axis(const array& x) {
  const graph::per_axis& strides = x.state().values.map.strides;
  const std::int64_t last = std::abs(strides[x.ndim() - 1]);
  return std::none_of(strides.end() - 3, strides.end() - 1,
                      [&](std::int64_t stride) { return stride != 0 && std::abs(stride) < last; });
}

/// The first rows and columns of each matrix of `x`.
std::vector<subscript> corner(const array& x, std::int64_t rows, std::int64_t columns) {
  std::vector<subscript> part(x.ndim() - 2, range());
  part.insert(part.end(), {range(0, rows), range(0, columns)});
  return part;
}

/// `x` with as many zeros after its rows and its columns as make their numbers multiples.
array padded(const array& x, std::int64_t multiple) {
  const std::size_t down = x.ndim() - 2;
  shape lengths = x.shape();
  for (const std::size_t axis : {down, down + 1}) lengths[axis] += -lengths[axis] & (multiple - 1);
  if (lengths == x.shape()) return x;
  array larger = zeros(lengths, x.dtype(), x.device());
  larger.set(corner(x, x.shape()[down], x.shape()[down + 1]), x);
  return larger;
}

/// `left` and `right` are matrices of one type, with elements.
array product(const array& left, const array& right, const shape& batch) {
  const std::int64_t m = left.shape()[left.ndim() - 2];
  const std::int64_t k = left.shape()[left.ndim() - 1];
  const std::int64_t n = right.shape()[right.ndim() - 1];
  const bool unrolls =
      plan::is_short_fold(batch.elements() * m * n, k) &&
      (m * n <= max_unrolled_elements || std::max(k, std::min(m, n)) <= max_thin_side);
  if (std::min({m, k, n}) > 1 && m * n > max_untiled_elements && !unrolls) {
    const runtime::found_device& facts = left.device().state().facts();
    const dtype type = left.dtype();
    const bool is_half = type == f16 || type == bf16;
    const bool pads = is_half && std::min({m, k, n}) >= min_padded_side;
    const auto prepared = [&](const array& x) {
      if (is_half && !facts.multiplies_halves) return x.astype(f32);
      return ops::worth_storing("matmul", padded(x, pads ? facts.half_product_multiple : 1));
    };
    const factors both = batched(prepared(left), prepared(right), batch);
    array whole = tiled_product(both, both.left.dtype()).astype(type);
    if (both.m() == m && both.n() == n) return whole;
    return ascontiguousarray(whole.slice(corner(whole, m, n)));
  }

  // With a vector each element is read once, so a fused multiply and sum is as fast as memory.
  const factors both = batched(left, right, batch);
  if (k == 1) return both.left * both.right;
  // A float sum goes fastest if its shape has the axes in the order in which they lie in memory.
  const array rows = expand_dims(both.left, -2);
  const array columns = expand_dims(permute_last(both.right, {0, 2, 1}), -3);
  if (lies_along_last_axis(m >= n ? rows : columns)) return vecdot(rows, columns, -1);
  return vecdot(permute_last(rows, {2, 0, 1}), permute_last(columns, {2, 0, 1}), -3);
}

/// By four real products, or two if one factor is real. Three would lose small parts to rounding.
array complex_product(const array& a, const array& b, dtype part) {
  const auto times = [&](const array& x, const array& y) {
    return matmul(x.astype(part), y.astype(part));
  };
  if (!is_complex(a.dtype())) return make_complex(times(a, real(b)), times(a, imag(b)));
  if (!is_complex(b.dtype())) return make_complex(times(real(a), b), times(imag(a), b));
  return make_complex(times(real(a), real(b)) - times(imag(a), imag(b)),
                      times(real(a), imag(b)) + times(imag(a), real(b)));
}

}  // namespace
}  // namespace fusile::matrices

namespace fusile::core {

array matmul(const array& a, const array& b) {
  ops::check_same_device("matmul", a.device(), b.device());
  if (a.ndim() == 0 || b.ndim() == 0) {
    fail("matmul: both need an axis: left is {}, right is {}; scale with * instead", a.shape(),
         b.shape());
  }
  const array left = a.ndim() == 1 ? expand_dims(a, 0) : a;
  const array right = b.ndim() == 1 ? expand_dims(b, 1) : b;
  const std::int64_t inner = left.shape()[left.ndim() - 1];
  if (inner != right.shape()[right.ndim() - 2]) {
    fail("matmul: inner sizes differ: left is {}, right is {}", a.shape(), b.shape());
  }
  const dtype type = ops::common_type("matmul", a, b);
  if (type == boolean) fail("matmul: not defined for {}; convert with astype first", type);

  const core::shape batch = matrices::common_batch("matmul", a.shape(), b.shape());
  core::shape lengths = batch;
  if (a.ndim() > 1) lengths.push_back(a.shape()[a.ndim() - 2]);
  if (b.ndim() > 1) lengths.push_back(b.shape()[b.ndim() - 1]);
  ops::check_shape("matmul", lengths);
  if (inner == 0 || lengths.elements() == 0) {
    return detail::fill("matmul", lengths, 0, detail::placement(type, a.device()));
  }
  if (is_complex(type)) return matrices::complex_product(a, b, component_type(type));
  return matrices::product(ops::converted("matmul", left, type),
                           ops::converted("matmul", right, type), batch)
      .reshape(lengths);
}

}  // namespace fusile::core
