#include "graph/layout.hpp"

#include <cstdlib>

namespace fusile::graph {
namespace {

using coordinates = std::array<std::int64_t, max_rank>;

coordinates coordinates_of(std::int64_t position, const shape& lengths) {
  coordinates found{};
  for (std::size_t axis = lengths.size(); axis-- > 0;) {
    found[axis] = position % lengths[axis];
    position /= lengths[axis];
  }
  return found;
}

}  // namespace

layout layout::row_major(const shape& lengths) {
  layout made{lengths};
  if (lengths.elements() == 0) return made;
  std::int64_t stride = 1;
  for (std::size_t axis = lengths.size(); axis-- > 0;) {
    made.strides[axis] = lengths[axis] == 1 ? 0 : stride;
    stride *= lengths[axis];
  }
  return made;
}

void layout::push_back(std::int64_t length, std::int64_t stride) {
  lengths.push_back(length);
  strides.push_back(length == 1 ? 0 : stride);
}

bool layout::is_contiguous() const {
  if (lengths.elements() == 0) return true;
  std::int64_t stride = 1;
  for (std::size_t axis = rank(); axis-- > 0; stride *= lengths[axis]) {
    if (strides[axis] != (lengths[axis] == 1 ? 0 : stride)) return false;
  }
  return true;
}

bool layout::is_identity(std::int64_t elements) const {
  return offset == 0 && lengths.elements() == elements && is_contiguous();
}

std::pair<std::int64_t, std::int64_t> layout::bounds() const {
  std::pair ends(offset, offset);
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    (strides[axis] < 0 ? ends.first : ends.second) += strides[axis] * (lengths[axis] - 1);
  }
  return ends;
}

bool layout::is_broadcast() const {
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    if (lengths[axis] > 1 && strides[axis] == 0) return true;
  }
  return false;
}

layout layout::merged() const {
  layout made{.offset = offset};
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    if (lengths[axis] == 1) continue;
    const std::size_t kept = made.rank();
    if (kept > 0 && made.strides[kept - 1] == strides[axis] * lengths[axis]) {
      made.lengths[kept - 1] *= lengths[axis];
      made.strides[kept - 1] = strides[axis];
    } else {
      made.push_back(lengths[axis], strides[axis]);
    }
  }
  return made;
}

std::optional<layout> layout::reshaped(const shape& target) const {
  if (target.elements() == 0) return layout{target};
  return compose(row_major(target), *this);
}

std::optional<layout> compose(const layout& outer, const layout& inner) {
  // A step along an outer axis moves each inner coordinate by a fixed amount, as long as no
  // coordinate runs off its axis and carries into the next.
  const layout target = inner.merged();
  const coordinates start = coordinates_of(outer.offset, target.lengths);
  coordinates lowest = start;
  coordinates highest = start;

  layout made{.lengths = outer.lengths, .offset = target.offset};
  for (std::size_t axis = 0; axis < outer.rank(); ++axis) {
    if (outer.strides[axis] == 0) continue;
    const coordinates next = coordinates_of(outer.offset + outer.strides[axis], target.lengths);
    for (std::size_t moved = 0; moved < target.rank(); ++moved) {
      const std::int64_t step = next[moved] - start[moved];
      if (std::abs(step) > (target.lengths[moved] - 1) / (outer.lengths[axis] - 1)) return {};
      (step < 0 ? lowest : highest)[moved] += step * (outer.lengths[axis] - 1);
      made.strides[axis] += step * target.strides[moved];
    }
  }
  for (std::size_t axis = 0; axis < target.rank(); ++axis) {
    if (lowest[axis] < 0 || highest[axis] >= target.lengths[axis]) return {};
    made.offset += start[axis] * target.strides[axis];
  }
  return made;
}

}  // namespace fusile::graph
