#include "matrices/entries.hpp"

#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "ops/primitives.hpp"

namespace fusile::matrices {

std::function<complex_value(value, value)> entries::reader(const array& x) {
  const graph::layout& map = ops::layout_of(x);
  const value first = number(map.offset) + matrix * number(map.strides[0]);
  const value down = number(map.strides[1]);
  const value across = number(map.strides[2]);
  return [this, first, down, across, parts = ops::parts_of(x)](value i, value j) {
    const auto read = [&](const array& part) {
      return function_.code().read(part.dtype(), function_.table_number(part),
                                   first + i * down + j * across);
    };
    return complex_value{read(parts[0]), parts.size() > 1 ? read(parts[1]) : value()};
  };
}

array entries::finish(const char* call, const complex_value& result, const array& like) {
  ops::columns coordinates;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    shape line{1, 1, 1};
    line[axis] = like.shape()[axis];
    coordinates.push_back(ops::add_array(call, like.device(), graph::counter{}, line, i64));
  }
  return ops::from_parts(ops::map(call, function_.finish(result.parts()), coordinates));
}

}  // namespace fusile::matrices
