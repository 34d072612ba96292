#include <algorithm>
#include <limits>

#include <fusile/creation.hpp>
#include <fusile/joining.hpp>
#include <fusile/views.hpp>

#include "base/fail.hpp"
#include "ops/blocks.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"

namespace fusile::core {
namespace {

constexpr std::int64_t longest = std::numeric_limits<std::int64_t>::max();

std::vector<subscript> along(std::size_t axis, std::int64_t start, std::int64_t length) {
  std::vector<subscript> part(axis + 1, range());
  part.back() = range(start, start + length);
  return part;
}

/// The promoted type of the pieces, which must exist and share a device.
dtype joint_type(const char* call, const std::vector<array>& pieces) {
  if (pieces.empty()) fail("{}: there are no arrays to join", call);
  dtype type = pieces.front().dtype();
  for (const array& piece : pieces) {
    ops::check_same_device(call, pieces.front().device(), piece.device());
    try {
      type = result_type(type, piece.dtype());
    } catch (const error& problem) {
      fail("{}: {}", call, problem.what());
    }
  }
  return type;
}

/// Many pieces are each written in place into the one result, so the time is linear in their
/// number.
array join(const char* call, const std::vector<array>& pieces, std::size_t axis, dtype type) {
  if (is_complex(type)) {
    const auto joined = [&](array (*part_of)(const array&)) {
      std::vector<array> parts;
      std::ranges::transform(pieces, std::back_inserter(parts), part_of);
      return join(call, parts, axis, component_type(type));
    };
    return make_complex(joined(real), joined(imag));
  }
  shape lengths = pieces.front().shape();
  lengths[axis] = 0;
  std::vector<ops::block> blocks;
  for (const array& piece : pieces) {
    graph::per_axis corner(lengths.size());
    corner[axis] = lengths[axis];
    if (piece.size() > 0) blocks.push_back({ops::converted(call, piece, type), corner});
    lengths[axis] += std::min(piece.shape()[axis], longest - lengths[axis]);
  }
  ops::check_shape(call, lengths);
  if (blocks.size() > 1) {
    if (std::optional<array> fused = ops::assembled(call, lengths, blocks)) return *fused;
  }
  array joined = detail::fill(call, lengths, 0, detail::placement(type, pieces.front().device()));
  for (const auto& [piece, corner] : blocks) {
    joined.set(along(axis, corner[axis], piece.shape()[axis]), piece);
  }
  return joined;
}

enum class unit : bool { whole_axis, each_slice };

/// A broadcast axis beside `axis`, merged into it.
array repeated(const char* call, const array& x, std::size_t axis, std::int64_t copies, unit what) {
  if (copies < 0) fail("{}: the number of copies, {}, is negative", call, copies);
  shape lengths = x.shape();
  if (copies > 0 && lengths[axis] > longest / copies) {
    fail("{}: {} copies of shape {} are too many elements", call, copies, lengths);
  }
  lengths[axis] *= copies;
  ops::check_shape(call, lengths);
  if (lengths.elements() == 0) return zeros(lengths, x.dtype(), x.device());
  if (copies == 1) return x;

  if (x.ndim() == max_rank) {
    std::int64_t before = 1;
    for (std::size_t outer = 0; outer < axis; ++outer) before *= lengths[outer];
    return repeated(call, x.reshape({before, x.shape()[axis], -1}), 1, copies, what)
        .reshape(lengths);
  }
  const std::size_t added = what == unit::whole_axis ? axis : axis + 1;
  const array wider = expand_dims(x, static_cast<int>(added));
  shape spread = wider.shape();
  spread[added] = copies;
  return broadcast_to(wider, spread).reshape(lengths);
}

shape with_leading_ones(const shape& lengths, std::size_t rank) {
  shape longer;
  while (longer.size() + lengths.size() < rank) longer.push_back(1);
  for (const std::int64_t length : lengths) longer.push_back(length);
  return longer;
}

}  // namespace

array concat(const std::vector<array>& pieces, int axis) {
  const dtype type = joint_type("concat", pieces);
  const shape first = pieces.front().shape();
  const std::size_t joined = ops::resolve_axis("concat", axis, first);
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    shape rest = pieces[i].shape();
    if (joined < rest.size()) rest[joined] = first[joined];
    if (rest != first) {
      fail("concat: array {} has shape {} and array 0 has {}; they may differ only along axis {}",
           i, pieces[i].shape(), first, axis);
    }
  }
  return join("concat", pieces, joined, type);
}

array stack(const std::vector<array>& pieces, int axis) {
  const dtype type = joint_type("stack", pieces);
  const shape first = pieces.front().shape();
  const int rank = static_cast<int>(first.size()) + 1;
  if (first.size() == max_rank) {
    fail("stack: shape {} already has the most axes, {}", first, max_rank);
  }
  if (axis < -rank || axis >= rank) {
    fail("stack: axis {} is out of range for shape {}: it must be from {} to {}", axis, first,
         -rank, rank - 1);
  }
  std::vector<array> slices;
  slices.reserve(pieces.size());
  for (const array& piece : pieces) {
    if (piece.shape() != first) {
      fail("stack: array {} has shape {} and array 0 has {}; they must be the same", slices.size(),
           piece.shape(), first);
    }
    slices.push_back(expand_dims(piece, axis));
  }
  return join("stack", slices, axis < 0 ? axis + rank : axis, type);
}

array tile(const array& x, const shape& copies) {
  const shape counts = with_leading_ones(copies, x.ndim());
  array tiled = x.reshape(with_leading_ones(x.shape(), counts.size()));
  for (std::size_t axis = counts.size(); axis-- > 0;) {
    tiled = repeated("tile", tiled, axis, counts[axis], unit::whole_axis);
  }
  return tiled;
}

array repeat(const array& x, detail::integer copies) {
  return repeat(x.reshape(x.size()), copies, 0);
}

array repeat(const array& x, detail::integer copies, int axis) {
  return repeated("repeat", x, ops::resolve_axis("repeat", axis, x.shape()), copies.value,
                  unit::each_slice);
}

array roll(const array& x, detail::integer shift) {
  return roll(x.reshape(x.size()), shift, 0).reshape(x.shape());
}

array roll(const array& x, detail::integer shift, int axis) {
  if (is_complex(x.dtype()))
    return ops::by_parts(x, [&](const array& part) { return roll(part, shift, axis); });
  const std::size_t rolled = ops::resolve_axis("roll", axis, x.shape());
  if (x.size() == 0) return x;
  const std::int64_t length = x.shape()[rolled];
  const std::int64_t start = (length - shift.value % length) % length;
  if (start == 0) return x;
  if (std::optional<array> fused = ops::rotated("roll", x, rolled, start)) return *fused;
  // A window on two copies, as a node of its own so that a reader never stores both.
  const array twice = repeated("roll", x, rolled, 2, unit::whole_axis);
  return ops::as_whole_node("roll", twice.slice(along(rolled, start, length)));
}

array roll(const array& x, const std::vector<std::int64_t>& shifts, const axes& along) {
  const std::size_t count = along.list() ? along.list()->size() : x.ndim();
  if (shifts.size() != count)
    fail("roll: there are {} shifts for {} axes; give one for each", shifts.size(), count);
  array rolled = x;
  for (std::size_t i = 0; i < count; ++i)
    rolled = roll(rolled, shifts[i], static_cast<int>(along.list() ? (*along.list())[i] : i));
  return rolled;
}

}  // namespace fusile::core
