#pragma once

#include <optional>

#include <fusile/array.hpp>

namespace fusile::matrices {

/// Powers of two for the rows and columns of square matrices, which bring the largest element of
/// each near 1. Then the units of the equations and the unknowns affect neither the choice of
/// pivots nor the test for singularity. Every array here is shaped (matrices, rows, columns).
class equilibration {
 public:
  /// Waits, to learn whether any matrix needs scaling.
  explicit equilibration(const array& a);

  bool scales_any() const { return exponents_.has_value(); }

  array of_matrices(const array& a) const;
  array of_sides(const array& b) const;

  /// The solutions of the given systems, from those of the scaled ones.
  array undone(const array& solutions) const;

 private:
  /// Of the powers that divide, as one column and as one row.
  struct exponents {
    array rows;
    array columns;
  };

  std::optional<exponents> exponents_;
};

}  // namespace fusile::matrices
