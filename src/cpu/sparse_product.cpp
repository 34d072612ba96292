#include <algorithm>
#include <bit>

#include "cpu/job.hpp"
#include "runtime/threads.hpp"

// The entries are cut into equal blocks, however uneven the rows are. A block writes the rows that
// start in it, and hands on its share of a row that started earlier.
namespace fusile::cpu {
namespace {

constexpr std::int64_t block_entries = 1 << 13;

/// Loads from the vector miss the cache, and the end of a row is hard to predict.
constexpr std::int64_t prefetch_entries = 48;

struct carried_sum {
  std::int64_t row;
  double sum;
};

template <class T>
const T* input_of(const plan::step& planned, const runtime::launch_arguments& arguments,
                  std::size_t number) {
  return std::bit_cast<const T*>(arguments.address(planned.sources[number].buffer));
}

template <class T>
void multiply(const plan::step& planned, const runtime::launch_arguments& arguments) {
  const T* values = input_of<T>(planned, arguments, 0);
  const auto* columns = input_of<std::int32_t>(planned, arguments, 1);
  const auto* offsets = input_of<std::int32_t>(planned, arguments, 2);
  const T* x = input_of<T>(planned, arguments, 3);
  T* y = std::bit_cast<T*>(arguments.address(planned.targets[0].buffer));
  const std::int64_t rows = planned.lengths[0];
  const std::int64_t entries = offsets[rows];

  // The last block also takes the empty rows at the very end.
  std::vector<carried_sum> carried(entries / block_entries + 1);
  runtime::for_each_block(std::ssize(carried), 2, [&](std::int64_t block) {
    std::int64_t next = block * block_entries;
    const std::int64_t end = next + block_entries;
    const auto sum_up_to = [&](std::int64_t bound) {
      double sum = 0;
      for (; next < std::min(bound, end); ++next) {
        __builtin_prefetch(x + columns[std::min(next + prefetch_entries, entries - 1)]);
        sum += static_cast<double>(values[next] * x[columns[next]]);
      }
      return sum;
    };
    std::int64_t row = std::lower_bound(offsets, offsets + rows, next) - offsets;
    carried[block] = {row - 1, sum_up_to(offsets[row])};
    for (; row < rows && offsets[row] < end; ++row)
      y[row] = static_cast<T>(sum_up_to(offsets[row + 1]));
  });

  for (auto next = carried.begin() + 1; next != carried.end();) {
    const std::int64_t row = next->row;
    double sum = y[row];
    for (; next != carried.end() && next->row == row; ++next) sum += next->sum;
    y[row] = static_cast<T>(sum);
  }
}

}  // namespace

step_runner prepare_sparse_product(const job& work) {
  const auto run = work.planned.sources.front().type == f32 ? multiply<float> : multiply<double>;
  return [run, planned = work.planned](const runtime::launch_arguments& arguments) {
    run(planned, arguments);
  };
}

}  // namespace fusile::cpu
