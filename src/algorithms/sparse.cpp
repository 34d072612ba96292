#include <mutex>
#include <optional>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/grouping.hpp>
#include <fusile/ordering.hpp>
#include <fusile/reductions.hpp>
#include <fusile/sparse.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/totals.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "ops/operands.hpp"
#include "ops/reducers.hpp"

// A matrix is checked once, when it is made, so that its products check no index.
namespace fusile::sparse {
namespace {

using algorithms::check_one_axis;
using algorithms::counting;
using algorithms::gather_along;
using algorithms::lay_along;
using ops::first_set;

dtype index_type(std::int64_t greatest) { return greatest <= INT32_MAX ? i32 : i64; }

void check_matrix(const char* call, const array& values, const shape& lengths) {
  check_one_axis(call, "the values", values);
  if (lengths.size() != 2) fail("{}: shape {} is not that of a matrix", call, lengths);
  // Only the sides need fit an array.
  for (const std::int64_t length : lengths) ops::check_shape(call, length);
}

void check_integers(const char* call, const char* name, const array& given, std::int64_t count,
                    const device& home) {
  check_one_axis(call, name, given);
  ops::check_same_device(call, home, given.device());
  if (!is_integer(given.dtype())) {
    fail("{}: {} are {}, not integers; convert them with astype", call, name, given.dtype());
  }
  if (given.size() != count)
    fail("{}: {} should number {}, not {}", call, name, count, given.size());
}

/// `name` is "rows" or "columns".
void check_coordinates(const char* call, const char* name, const array& given, const array& values,
                       std::int64_t length) {
  check_integers(call, fmt::format("the {}", name).c_str(), given, values.size(), values.device());
  if (const auto bad = first_set((given < 0) | (given >= length))) {
    fail("{}: index {} of entry {} is out of range for {} {}", call, given.slice({*bad}).item(),
         *bad, length, name);
  }
}

void check_offsets(const char* call, const array& offsets, const array& values, std::int64_t rows) {
  check_integers(call, "the row offsets", offsets, rows + 1, values.device());
  const auto offset = [&](std::int64_t row) { return offsets.slice({row}); };
  if (const auto row = first_set(offsets.slice({range(0, -1)}) > offsets.slice({range(1, {})}))) {
    fail("{}: the row offsets are out of order: row {} starts at {} and ends at {}", call, *row,
         offset(*row).item(), offset(*row + 1).item());
  }
  if (((offset(0) != 0) | (offset(rows) != values.size())).item<bool>()) {
    fail("{}: the row offsets go from {} to {}, and must go from 0 to the number of values, {}",
         call, offset(0).item(), offset(rows).item(), values.size());
  }
}

array rows_of_entries(const char* call, const csr& matrix) {
  const array entries = counting(call, matrix.values().size(), matrix.device());
  return searchsorted(matrix.row_offsets().slice({range(1, {})}),
                      entries.astype(matrix.row_offsets().dtype()), side::right);
}

void check_factors(const shape& left, const shape& right, const array& dense) {
  if (dense.ndim() != 1 && dense.ndim() != 2) {
    fail("matmul: a sparse matrix takes a vector or a matrix, not shape {}", dense.shape());
  }
  if (left[left.size() - 1] != right[0]) {
    fail("matmul: inner sizes differ: left is {}, right is {}", left, right);
  }
}

bool suits_routine(const csr& left, const array& right, dtype type) {
  return right.ndim() == 1 && (type == f32 || type == f64) && left.dtype() == type &&
         left.columns().dtype() == i32 && left.row_offsets().dtype() == i32 &&
         left.shape()[0] <= INT32_MAX;
}

array by_routine(const char* call, const csr& left, const array& right) {
  std::vector<graph::view> inputs;
  for (const array& input : {left.values(), left.columns(), left.row_offsets(), right}) {
    inputs.push_back(ops::as_whole_node(call, input).state().values);
  }
  return ops::add_array(call, left.device(), graph::library_call{graph::routine::sparse_product},
                        left.shape()[0], left.dtype(), std::move(inputs));
}

struct compressed_rows {
  array values;
  array columns;
  array row_offsets;
};

/// A stable sort by row, so that sums take a row's entries in the order in which they came.
compressed_rows by_sorting(const char* call, const array& values, const array& rows,
                           const array& columns, const shape& lengths) {
  const dtype row_type = index_type(lengths[0]);
  const ops::columns sorted = ops::sort_by_first(
      call, detail::joined({rows.astype(row_type), columns.astype(index_type(lengths[1]))},
                           ops::parts_of(values)));
  const array each_row = counting(call, lengths[0] + 1, values.device()).astype(row_type);
  return {ops::from_parts(std::span(sorted).subspan(2)), sorted[1],
          searchsorted(sorted[0], each_row)};
}

}  // namespace

struct csr::parts {
  parts(const compressed_rows& given, core::shape its_lengths)
      : lengths(std::move(its_lengths)),
        values(given.values.copy()),
        columns(given.columns.astype(index_type(lengths[1])).copy()),
        row_offsets(given.row_offsets.astype(index_type(values.size())).copy()) {
    eval(values, columns, row_offsets);
  }

  core::shape lengths;
  array values;
  array columns;
  array row_offsets;

  std::mutex transposing;
  std::shared_ptr<parts> transposed;
};

csr::csr(const array& values, const array& columns, const array& row_offsets,
         const core::shape& lengths) {
  const char* call = "csr";
  check_matrix(call, values, lengths);
  check_coordinates(call, "columns", columns, values, lengths[1]);
  check_offsets(call, row_offsets, values, lengths[0]);
  parts_ = std::make_shared<parts>(compressed_rows{values, columns, row_offsets}, lengths);
}

csr csr::from_triplets(const array& values, const array& rows, const array& columns,
                       const core::shape& lengths) {
  const char* call = "from_triplets";
  check_matrix(call, values, lengths);
  check_coordinates(call, "rows", rows, values, lengths[0]);
  check_coordinates(call, "columns", columns, values, lengths[1]);
  return csr(std::make_shared<parts>(by_sorting(call, values, rows, columns, lengths), lengths));
}

const shape& csr::shape() const { return parts_->lengths; }
const array& csr::values() const { return parts_->values; }
const array& csr::columns() const { return parts_->columns; }
const array& csr::row_offsets() const { return parts_->row_offsets; }

array csr::to_dense() const {
  const char* call = "to_dense";
  ops::check_shape(call, shape());
  const array positions = rows_of_entries(call, *this) * shape()[1] + columns();
  return scatter_reduce(zeros(shape().elements(), dtype(), device()), positions, values(),
                        reduction::sum)
      .reshape(shape());
}

csr transpose(const csr& matrix) {
  const char* call = "transpose";
  csr::parts& own = *matrix.parts_;
  const std::scoped_lock lock(own.transposing);
  if (!own.transposed) {
    const shape lengths{own.lengths[1], own.lengths[0]};
    own.transposed = std::make_shared<csr::parts>(
        by_sorting(call, own.values, own.columns, rows_of_entries(call, matrix), lengths), lengths);
  }
  return csr(own.transposed);
}

array matmul(const csr& left, const array& right) {
  const char* call = "matmul";
  ops::check_same_device(call, left.device(), right.device());
  check_factors(left.shape(), right.shape(), right);
  const dtype type = ops::common_type(call, left.values(), right);
  if (type == boolean) fail("{}: not defined for {}; convert with astype first", call, type);
  const shape lengths = algorithms::replace_axes(right.shape(), 0, 1, left.shape()[0]);
  ops::check_shape(call, lengths);
  if (left.values().size() == 0 || right.size() == 0) return zeros(lengths, type, right.device());
  if (suits_routine(left, right, type)) return by_routine(call, left, right.astype(type));

  const dtype working = ops::accumulator_for(type);
  const array met =
      gather_along(call, right, lay_along(left.columns().astype(i64), 0, right.ndim()), 0,
                   algorithms::reach::within);
  const array terms =
      lay_along(left.values(), 0, right.ndim()).astype(working) * met.astype(working);
  const auto summed = [&](const array& x) {
    return algorithms::segment_totals(
        call, x, left.row_offsets(), algorithms::fold_for(graph::op::add, x.dtype(), x.dtype()))[0];
  };
  const array totals = is_complex(type) ? ops::by_parts(terms, summed) : summed(terms);
  return where(algorithms::is_filled(left.row_offsets(), right.ndim()), totals, 0).astype(type);
}

array matmul(const array& left, const csr& right) {
  check_factors(left.shape(), right.shape(), left);
  const auto turned = [](const array& x) { return x.ndim() == 2 ? core::transpose(x) : x; };
  return turned(matmul(transpose(right), turned(left)));
}

}  // namespace fusile::sparse
