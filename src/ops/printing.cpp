#include <algorithm>
#include <cstring>
#include <ostream>

#include "base/fail.hpp"
#include "ops/nodes.hpp"

namespace fusile::core {
namespace {

constexpr std::int64_t max_shown_in_full = 1000;
constexpr std::int64_t shown_at_each_end = 3;

/// Six of each of four axes.
constexpr std::int64_t max_shown_of_summary = 1296;

/// The elements that get shown, as text in row-major order, and where others were left out. A gap
/// lies in the middle of its axis, or after the only element.
struct excerpt {
  shape lengths;
  graph::axis_set has_gap;
  std::vector<std::string> cells;
};

/// How many elements of each axis to show. If both ends of all axes are too many, the outer axes
/// give up all but their first and last, and then their last too.
shape summary_lengths(shape lengths) {
  if (lengths.elements() <= max_shown_in_full) return lengths;
  // NOLINTNEXTLINE(modernize-loop-convert): the iterators of a shape are read-only.
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    lengths[axis] = std::min(lengths[axis], 2 * shown_at_each_end);
  }
  for (const std::int64_t most : {2, 1}) {
    for (std::size_t axis = 0; lengths.elements() > max_shown_of_summary && axis < lengths.size();
         ++axis) {
      lengths[axis] = std::min(lengths[axis], most);
    }
  }
  return lengths;
}

/// A view of what is shown, in which an extra axis of length two chooses between the ends of a long
/// one. With no axes of length one, so few elements cannot have too many axes.
graph::layout ends_of(const graph::layout& whole, excerpt& shown) {
  shown.lengths = summary_lengths(whole.lengths);
  graph::layout ends{.offset = whole.offset};
  for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
    std::int64_t run = shown.lengths[axis];
    shown.has_gap[axis] = run < whole.lengths[axis];
    if (shown.has_gap[axis] && run > 1) {
      run /= 2;
      ends.push_back(2, (whole.lengths[axis] - run) * whole.strides[axis]);
    }
    if (run > 1) ends.push_back(run, whole.strides[axis]);
  }
  return ends;
}

excerpt fetch(const array& values) {
  excerpt shown;
  const array ends = ops::with_layout(values, ends_of(ops::layout_of(values), shown));
  const dtype part = component_type(values.dtype());
  std::vector<std::byte> bytes(ends.size() * size_of(values.dtype()));
  ends.copy_to(bytes, values.dtype());
  const auto number_at = [&](std::size_t byte) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[byte], size_of(part));
    return to_string(scalar(part, bits));
  };

  std::size_t width = 0;
  for (std::size_t at = 0; at < bytes.size(); at += size_of(values.dtype())) {
    std::string& cell = shown.cells.emplace_back(number_at(at));
    if (is_complex(values.dtype())) {
      const std::string imaginary = number_at(at + size_of(part));
      cell += (imaginary.starts_with('-') ? "" : "+") + imaginary + 'i';
    }
    width = std::max(width, cell.size());
  }
  if (values.ndim() > 1) {
    for (std::string& cell : shown.cells) cell.insert(0, width - cell.size(), ' ');
  }
  return shown;
}

void write_axis(const excerpt& shown, std::size_t axis, std::size_t& next_cell, std::string& text) {
  if (axis == shown.lengths.size()) {
    text += shown.cells[next_cell++];
    return;
  }
  const std::size_t inner_axes = shown.lengths.size() - axis - 1;
  const std::string separator =
      "," + std::string(inner_axes, '\n') + std::string(inner_axes == 0 ? 1 : axis + 1, ' ');
  text += '[';
  for (std::int64_t i = 0; i < shown.lengths[axis]; ++i) {
    if (i > 0) text += separator;
    write_axis(shown, axis + 1, next_cell, text);
    if (shown.has_gap[axis] && i == (shown.lengths[axis] - 1) / 2) text += separator + "...";
  }
  text += ']';
}

}  // namespace

std::string to_string(const array& values) {
  if (values.size() == 0) return "[]";
  std::string text;
  std::size_t next_cell = 0;
  write_axis(fetch(values), 0, next_cell, text);
  return text;
}

std::ostream& operator<<(std::ostream& out, const array& values) {
  return out << to_string(values);
}

}  // namespace fusile::core
