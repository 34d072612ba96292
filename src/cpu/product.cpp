#include <algorithm>
#include <array>
#include <memory>

#include "cpu/job.hpp"
#include "cpu/openblas.hpp"
#include "runtime/threads.hpp"

// Products that OpenBLAS does not take. Each task copies blocks of both factors into a form that
// the compiler vectorises, whatever their strides.
namespace fusile::cpu {
namespace {

using runtime::factor;
using runtime::product_batch;

/// Three blocks fit the second-level cache.
constexpr std::int64_t block_side = 64;

/// A patch of totals fills half of sixteen 16-byte registers.
constexpr std::int64_t patch_rows = 4;
constexpr std::size_t patch_row_bytes = 32;

template <class Total>
using block = std::array<std::array<Total, block_side>, block_side>;

/// Which part of a factor a block holds.
struct extent {
  std::int64_t first;
  std::int64_t count;
};

extent block_from(std::int64_t first, std::int64_t length) {
  return {first, std::min(block_side, length - first)};
}

/// Fills `packed[inner][outer]`.
template <class Element, class Total>
void pack(const factor& side, std::int64_t matrix, extent outer, extent inner,
          block<Total>& packed) {
  const Element* corner = reinterpret_cast<const Element*>(side.address) +
                          matrix * side.batch_stride + outer.first * side.outer_stride +
                          inner.first * side.inner_stride;
  for (std::int64_t k = 0; k < inner.count; ++k) {
    for (std::int64_t i = 0; i < outer.count; ++i) {
      packed[k][i] = corner[k * side.inner_stride + i * side.outer_stride];
    }
  }
}

template <class Total>
struct workspace {
  static constexpr std::int64_t patch_columns = patch_row_bytes / sizeof(Total);

  void add_patch(std::int64_t row, std::int64_t column, std::int64_t depth) {
    std::array<std::array<Total, patch_columns>, patch_rows> patch{};
    for (std::int64_t k = 0; k < depth; ++k) {
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < patch_rows; ++i) {
        // Times 1u, as C++ would promote 16-bit factors to int, which overflows.
        const auto scale = left[k][row + i] * 1U;
#pragma GCC unroll 16
        for (std::int64_t j = 0; j < patch_columns; ++j)
          patch[i][j] += scale * right[k][column + j];
      }
    }
    for (std::int64_t i = 0; i < patch_rows; ++i) {
      for (std::int64_t j = 0; j < patch_columns; ++j) totals[row + i][column + j] += patch[i][j];
    }
  }

  block<Total> left;
  block<Total> right;
  block<Total> totals;
};

template <class Element, class Total = Element>
void multiply_block(const product_batch& batch, std::int64_t matrix, extent rows, extent columns) {
  const auto work = std::make_unique<workspace<Total>>();
  for (std::int64_t k = 0; k < batch.inner_length; k += block_side) {
    const extent inner = block_from(k, batch.inner_length);
    pack<Element>(batch.left, matrix, rows, inner, work->left);
    pack<Element>(batch.right, matrix, columns, inner, work->right);
    for (std::int64_t i = 0; i < rows.count; i += patch_rows) {
      for (std::int64_t j = 0; j < columns.count; j += workspace<Total>::patch_columns) {
        work->add_patch(i, j, inner.count);
      }
    }
  }
  Element* result = reinterpret_cast<Element*>(batch.result) + matrix * batch.result_stride;
  for (std::int64_t i = 0; i < rows.count; ++i) {
    std::copy_n(work->totals[i].begin(), columns.count,
                result + (rows.first + i) * batch.right.outer_length + columns.first);
  }
}

/// Signed integers wrap as unsigned ones do.
auto block_multiplier(dtype type) {
  if (type == f32) return multiply_block<float>;
  if (type == f64) return multiply_block<double>;
  switch (size_of(type)) {
    case 1: return multiply_block<std::uint8_t, std::uint16_t>;
    case 2: return multiply_block<std::uint16_t>;
    case 4: return multiply_block<std::uint32_t>;
    default: return multiply_block<std::uint64_t>;
  }
}

void multiply_in_blocks(const product_batch& batch) {
  const auto multiply = block_multiplier(batch.type);
  const std::int64_t m = batch.left.outer_length;
  const std::int64_t n = batch.right.outer_length;
  const std::int64_t down = (m - 1) / block_side + 1;
  const std::int64_t across = (n - 1) / block_side + 1;
  runtime::for_each_block(batch.count * down * across, 1, [&](std::int64_t number) {
    multiply(batch, number / across / down, block_from(number / across % down * block_side, m),
             block_from(number % across * block_side, n));
  });
}

}  // namespace

step_runner prepare_product(const job& work) {
  return [planned = work.planned,
          batches = runtime::batches_of(work.planned)](const runtime::launch_arguments& arguments) {
    for (const product_batch& relative : batches) {
      const product_batch batch = located(relative, planned, arguments);
      if (!multiply_with_openblas(batch)) multiply_in_blocks(batch);
    }
  };
}

}  // namespace fusile::cpu
