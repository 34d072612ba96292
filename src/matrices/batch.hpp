#pragma once

#include <fusile/elementwise.hpp>
#include <fusile/linalg.hpp>
#include <fusile/type_limits.hpp>

// The factorisations work on arrays shaped (matrices, rows, columns), of f32, f64, c64 or c128.
namespace fusile::matrices {

inline array block(const array& x, const range& rows, const range& columns) {
  return x.slice({range(), rows, columns});
}

inline array adjoint(const array& x) { return conj(linalg::matrix_transpose(x)); }

/// An identity for each matrix of `like`, of its type.
array identities(const array& like, std::int64_t rows, std::int64_t columns);

/// Powers of two that are near the largest elements along these axes, which are kept.
array units_of(const char* call, const array& a, const axes& along);

inline double epsilon(dtype type) { return finfo(type).eps; }

/// The type of the results for matrices of `given`.
constexpr dtype inexact_type(dtype given) { return is_float(component_type(given)) ? given : f64; }

/// A user's matrices in that form.
class batch {
 public:
  enum class kind : bool { any, square };
  batch(const char* call, const array& x, kind needed = kind::any);

  const array& values() const { return values_; }
  std::int64_t rows() const { return values_.shape()[1]; }
  std::int64_t columns() const { return values_.shape()[2]; }

  /// A result with the user's batch axes in place of its first, and with their precision.
  array restored(const array& result) const;

  /// Which of them is meant, for an error.
  std::string name_of(std::int64_t number) const;

 private:
  shape lengths_;
  dtype type_;
  array values_;
};

/// A user's matrices and right-hand sides in that form, over their common batch and in one type.
class linear_system {
 public:
  linear_system(const char* call, const array& given, const array& sides);

  const array& a() const { return a_; }
  const array& b() const { return b_; }

  /// Then the solutions are `zeros`.
  bool is_empty() const { return a_.size() == 0 || b_.size() == 0; }
  array zeros() const;

  /// The solutions in the user's shape and precision.
  array restored(const array& solutions) const;

 private:
  dtype type_;
  shape lengths_;
  array a_;
  array b_;
};

std::string name_of_matrix(const shape& lengths, std::int64_t number);

/// Which matrices hold neither NaN nor an infinity.
class finite_matrices {
 public:
  explicit finite_matrices(const array& a);

  /// `x`, with the share of each other matrix replaced. Its first axis is the batch's.
  array or_else(const array& x, const operand& replacement) const;
  array or_nan(const array& result) const;

 private:
  array flags_;
};

}  // namespace fusile::matrices
