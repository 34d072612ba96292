#include <fusile/map.hpp>

#include "base/fail.hpp"
#include "ops/complex.hpp"
#include "ops/primitives.hpp"

namespace fusile::detail {

columns map(const ops::traced_function& function, const columns& inputs, const dtypes& types) {
  columns parts;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].dtype() != types[i]) {
      fail("map: array {} is {}, not {}; name its type in map<...>, or convert it with astype", i,
           inputs[i].dtype(), types[i]);
    }
    parts.append(ops::parts_of(inputs[i]));
  }
  return ops::map("map", function, parts);
}

}  // namespace fusile::detail
