#pragma once

#include <memory>

#include <fusile/array.hpp>

namespace fusile::sparse {

/// A matrix in compressed sparse rows. It never changes, and copies share their data. Within a row
/// the columns may come in any order, and entries at one place add up.
class csr {
 public:
  /// Row `i` has the entries from `row_offsets[i]` up to `row_offsets[i + 1]`. The arrays are 1-d,
  /// and the last two hold integers. Waits, and throws if they do not make a matrix of that shape.
  csr(const array& values, const array& columns, const array& row_offsets,
      const core::shape& lengths);

  /// From the row and the column of each value, in any order. Waits, and throws likewise.
  static csr from_triplets(const array& values, const array& rows, const array& columns,
                           const core::shape& lengths);

  // With no moves, a matrix always has its data.
  csr(const csr&) = default;
  csr& operator=(const csr&) = default;

  const core::shape& shape() const;
  core::dtype dtype() const { return values().dtype(); }
  core::device device() const { return values().device(); }

  /// The parts. Columns and offsets are `i32`, or `i64` where that is too narrow.
  const array& values() const;
  const array& columns() const;
  const array& row_offsets() const;

  [[nodiscard]] array to_dense() const;

  friend csr transpose(const csr& matrix);

 private:
  struct parts;
  explicit csr(std::shared_ptr<parts> checked) : parts_(std::move(checked)) {}

  std::shared_ptr<parts> parts_;
};

/// The first call sorts the entries, and `matrix` keeps the result for later ones.
csr transpose(const csr& matrix);

/// The product with a vector or a matrix, in the promoted type, which may not be boolean. f16
/// accumulates in f32, and integers wrap. Lazy, and gives the same bits on every run.
array matmul(const csr& left, const array& right);

/// The same from the other side, through `transpose(right)`.
array matmul(const array& left, const csr& right);

}  // namespace fusile::sparse

namespace fusile::core {
using sparse::matmul;
using sparse::transpose;
}  // namespace fusile::core
