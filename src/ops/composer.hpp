#pragma once

#include "ops/tracing.hpp"

namespace fusile::ops {

/// Writes a function inside the library, which may call functions that users traced.
class composer {
 public:
  graph::builder& code() { return code_; }

  /// An argument for each column's type.
  graph::values arguments_like(const columns& inputs);

  /// A number that is passed at launch.
  graph::value parameter(scalar number);
  const scalars& parameters() const { return parameters_; }

  /// The element of a 1-d array at an i64 position that is in range. The array, or all that it is a
  /// view of, gets stored.
  graph::value read(const array& column, graph::value position);

  /// If `callee` can fail, this function reports its faults to a status word, and is run at once.
  graph::values inline_function(const traced_function& callee, const graph::values& arguments);

  /// The number of the table that is all that `table` is a view of.
  std::size_t table_number(const array& table);

  /// See `graph::closure::inlines_tables`.
  void allow_inlined_tables() { inlines_tables_ = true; }

  traced_function finish(const graph::values& results);

 private:
  graph::builder code_;
  scalars parameters_;
  columns tables_;
  std::vector<watched_status> watched_;
  bool inlines_tables_ = false;
};

/// A function that can fail, in a form that reports to a status word.
traced_function reporting_faults(const traced_function& f);

}  // namespace fusile::ops
