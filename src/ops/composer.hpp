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

  /// The element of a 1-d array at an i64 position that is in range. The array, or all that it is a
  /// view of, gets stored.
  graph::value read(const array& column, graph::value position);

  graph::values inline_function(const traced_function& callee, const graph::values& arguments);

  traced_function finish(const graph::values& results);

 private:
  std::size_t table_number(const array& table);

  graph::builder code_;
  scalars parameters_;
  columns tables_;
};

}  // namespace fusile::ops
