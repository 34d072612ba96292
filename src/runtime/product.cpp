#include "runtime/product.hpp"

#include <algorithm>
#include <utility>

namespace fusile::runtime {
namespace {

std::optional<blas_factor> as_blas(const factor& side, std::int64_t inner_length) {
  const bool along_inner = side.inner_stride == 1 && side.outer_stride >= inner_length;
  const bool along_outer = side.outer_stride == 1 && side.inner_stride >= side.outer_length;
  const std::int64_t leading = along_inner ? side.outer_stride : side.inner_stride;
  if ((!along_inner && !along_outer) || side.batch_stride < 0 ||
      !std::in_range<int>(std::max(leading, side.outer_length))) {
    return {};
  }
  return blas_factor{along_inner, static_cast<int>(leading)};
}

}  // namespace

std::vector<product_batch> batches_of(const plan::step& planned) {
  // The results' axes are (batch..., m, n).
  const shape& lengths = planned.lengths;
  const std::size_t m = lengths.size() - 2;
  const std::size_t longest =
      std::max_element(lengths.begin(), lengths.begin() + m) - lengths.begin();
  const graph::per_axis& left = planned.sources[0].at.strides;
  const graph::per_axis& right = planned.sources[1].at.strides;
  const graph::per_axis& result = planned.targets[0].at.strides;
  product_batch batch{.type = planned.sources[0].type,
                      .result_type = planned.targets[0].buffer.type,
                      .count = lengths[longest],
                      .inner_length = planned.get<plan::library_call>()->source_lengths[0][m + 1],
                      .left = {0, lengths[m], left[m], left[m + 1], left[longest]},
                      .right = {0, lengths[m + 1], right[m + 1], right[m], right[longest]},
                      .result_stride = result[longest]};

  // Matrices that lie one below the other and share their right factor are one tall matrix.
  if (batch.right.batch_stride == 0 &&
      batch.left.batch_stride == lengths[m] * batch.left.outer_stride &&
      batch.result_stride == lengths[m] * lengths[m + 1]) {
    batch.left.outer_length *= std::exchange(batch.count, 1);
  }

  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < m; ++axis) count *= axis == longest ? 1 : lengths[axis];
  std::vector<product_batch> batches;
  for (std::int64_t number = 0; number < count; ++number) {
    const auto bytes_into = [&](const graph::per_axis& strides, dtype type) {
      std::int64_t position = 0;
      std::int64_t rest = number;
      for (std::size_t axis = m; axis-- > 0;) {
        if (axis == longest) continue;
        position += rest % lengths[axis] * strides[axis];
        rest /= lengths[axis];
      }
      return position * size_of(type);
    };
    batch.left.address = bytes_into(left, batch.type);
    batch.right.address = bytes_into(right, batch.type);
    batch.result = bytes_into(result, batch.result_type);
    batches.push_back(batch);
  }
  return batches;
}

product_batch located(product_batch batch, const plan::step& planned,
                      const launch_arguments& arguments) {
  const auto start_of = [&](const plan::source& input) {
    return arguments.address(input.buffer) + arguments.value(input.at.offset) * size_of(input.type);
  };
  batch.left.address += start_of(planned.sources[0]);
  batch.right.address += start_of(planned.sources[1]);
  batch.result += arguments.address(planned.targets[0].buffer);
  return batch;
}

std::optional<blas_factors> as_blas(const product_batch& batch) {
  const auto left = as_blas(batch.left, batch.inner_length);
  const auto right = as_blas(batch.right, batch.inner_length);
  if (!is_float(batch.type) || !left || !right || !std::in_range<int>(batch.count)) return {};
  return blas_factors{*left, *right};
}

}  // namespace fusile::runtime
