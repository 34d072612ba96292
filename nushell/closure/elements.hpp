#pragma once

#include "maths.hpp"

// Nushell's bools, ints and floats, for all the elements of a matrix at once.
namespace fusile::nu {

/// Something that holds at some elements. One that is known without the data costs no kernel code.
class condition {
 public:
  condition(bool holds = false) : constant_(holds) {}
  condition(array mask) : mask_(std::move(mask)) {}

  bool always() const { return !mask_ && constant_; }
  bool never() const { return !mask_ && !constant_; }

  /// As booleans, in the shape of `like`.
  array mask(const array& like) const;

  array select(const array& if_true, const array& if_false) const;

  condition operator!() const;
  friend condition operator&&(const condition& a, const condition& b);
  friend condition operator||(const condition& a, const condition& b);

 private:
  std::optional<array> mask_;
  bool constant_ = false;
};

/// A number at each element. After an `if`, it may be an int at some and a float at others.
struct numeric {
  /// The value everywhere, in the matrix's dtype.
  array real;

  /// Where it is an int, and its exact value there, as i64.
  condition is_whole;
  array whole;

  /// Its value, if that was written in the closure or captured.
  std::optional<number> known;

  /// Whether it may be an int with more digits than `real` has.
  bool may_be_rounded = false;
};

/// The elements at which Nushell would raise an error, and its cause.
struct failure {
  condition where;
  std::string cause;
};

/// A result, and the errors that Nushell would raise in its place, in the order that it looks.
struct checked {
  numeric value;
  std::vector<failure> failures;
};

/// One number at each element of `like`.
numeric repeated(const number& value, const array& like);

condition select(const condition& choice, const condition& if_true, const condition& if_false);
numeric select(const condition& choice, const numeric& if_true, const numeric& if_false);

/// These take the protocol's names of operators, and return nothing for one that is not numeric.
std::optional<checked> calculate(std::string_view name, const numeric& a, const numeric& b);
std::optional<condition> compare(std::string_view name, const numeric& a, const numeric& b);

checked evaluate(const maths_function& function, const numeric& x, const maths_options& options);

}  // namespace fusile::nu
