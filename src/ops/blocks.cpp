#include "ops/blocks.hpp"

#include <algorithm>

#include "graph/arithmetic.hpp"
#include "ops/composer.hpp"
#include "ops/deferred_checks.hpp"
#include "ops/nodes.hpp"
#include "ops/primitives.hpp"

namespace fusile::ops {
namespace {

using graph::layout;
using graph::value;

/// Each element computes every block, and keeps one.
constexpr std::size_t max_blocks = 4;
constexpr std::size_t max_interleaved_blocks = 8;

/// Whether it is a single element thick along the last axes, so that its neighbours in memory are
/// other blocks' and a broadcast of it loads nothing twice.
bool is_interleaved(const block& part, const shape& lengths) {
  const shape own = part.values.shape();
  const auto [differs, along] = std::ranges::mismatch(own, lengths);
  return differs != own.end() &&
         std::all_of(differs, own.end(), [](std::int64_t length) { return length == 1; }) &&
         std::all_of(along + 1, lengths.end(), [](std::int64_t length) { return length == 1; });
}

bool suits_table(const array& x) {
  // A bad index spoils only its own piece's region of an update, but all that a table leads to.
  return x.state().values.source_elements() <= INT32_MAX && x.size() <= INT32_MAX &&
         !has_open_checks(x);
}

bool suits_one_function(const shape& lengths, std::span<const block> blocks) {
  const bool interleaves =
      std::ranges::all_of(blocks, [&](const block& part) { return is_interleaved(part, lengths); });
  return blocks.size() <= (interleaves ? max_interleaved_blocks : max_blocks) &&
         lengths.elements() <= INT32_MAX &&
         std::ranges::all_of(blocks, suits_table, &block::values);
}

class assembler {
 public:
  assembler(const char* call, const shape& lengths, const device& where)
      : call_(call), lengths_(lengths), where_(where) {
    f_.allow_inlined_tables();
  }

  value is_inside(const block& part) {
    value inside = f_.code().literal(true);
    for (std::size_t axis = 0; axis < lengths_.size(); ++axis) {
      const std::int64_t length = part.values.shape()[axis];
      if (length == lengths_[axis]) continue;
      layout coordinate{lengths_};
      coordinate.strides[axis] = 1;
      inside = inside & (position(coordinate) - number(part.corner[axis]) < number(length));
    }
    return inside;
  }

  /// Outside the block, it gives one of the block's elements.
  value element_of(const block& part, value is_inside) {
    if (is_interleaved(part, lengths_)) return argument(part.values);
    const array table = worth_storing(call_, part.values);
    const layout& own = table.state().values.map;
    layout extended{lengths_, own.strides, own.offset};
    for (std::size_t axis = 0; axis < lengths_.size(); ++axis) {
      extended.offset -= part.corner[axis] * own.strides[axis];
    }
    return read(table, select(is_inside, position(extended), number(own.offset)));
  }

  value rotated_element(const array& x, std::size_t axis, std::int64_t start) {
    const array table = worth_storing(call_, x);
    const layout& own = table.state().values.map;
    // Unlike the coordinate, this position needs no division along the first axis of a table.
    layout within = layout::row_major(lengths_);
    std::fill_n(within.strides.begin(), axis, 0);
    const std::int64_t rest = lengths_[axis] - start;
    const value wraps = position(within) >= number(rest * within.strides[axis]);
    return read(table, position(own) + select(wraps, number(-rest * own.strides[axis]),
                                              number(start * own.strides[axis])));
  }

  value argument(const array& input) {
    inputs_.push_back(input);
    return f_.code().argument(input.dtype());
  }

  array finish(value element) { return map(call_, f_.finish({element}), inputs_).front(); }

 private:
  value read(const array& table, value index) {
    return f_.code().read(table.dtype(), f_.table_number(table), cast(i64, index));
  }

  value number(std::int64_t wrapped) { return f_.parameter(scalar(wrapped).astype(u32)); }

  /// The low 32 bits of the positions of a layout, which may lie anywhere.
  value position(layout walk) {
    const auto [least, greatest] = walk.bounds();
    walk.offset -= least;
    // Blocks of one shape share a counter.
    auto known = std::ranges::find(counters_, walk, &counter::first);
    if (known == counters_.end()) {
      const array all = add_array(call_, where_, graph::counter{}, greatest - least + 1, i64);
      known = counters_.emplace(known, walk, cast(u32, argument(with_layout(all, walk))));
    }
    return known->second + number(least);
  }

  using counter = std::pair<layout, value>;

  const char* call_;
  shape lengths_;
  device where_;
  composer f_;
  columns inputs_;
  std::vector<counter> counters_;
};

}  // namespace

std::optional<array> assembled(const char* call, const shape& lengths,
                               std::span<const block> blocks,
                               const std::optional<array>& background) {
  if (!suits_one_function(lengths, blocks)) return {};
  assembler whole(call, lengths, blocks.front().values.device());
  std::optional<value> element;
  if (background) element = whole.argument(*background);
  for (const block& part : blocks) {
    const value is_inside = whole.is_inside(part);
    const value own = whole.element_of(part, is_inside);
    element = element ? select(is_inside, own, *element) : own;
  }
  return whole.finish(element.value());
}

std::optional<array> rotated(const char* call, const array& x, std::size_t axis,
                             std::int64_t start) {
  if (!suits_table(x)) return {};
  assembler whole(call, x.shape(), x.device());
  return whole.finish(whole.rotated_element(x, axis, start));
}

}  // namespace fusile::ops
