#include <fusile/map.hpp>

#include "base/fail.hpp"
#include "ops/primitives.hpp"

namespace fusile::detail {

columns map(const ops::traced_function& function, const columns& inputs) {
  const dtypes& expected = function.closure.body.arguments;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].dtype() != expected[i]) {
      fail("map: array {} is {}, not {}; name its type in map<...>, or convert it with astype", i,
           inputs[i].dtype(), expected[i]);
    }
  }
  return ops::map("map", function, inputs);
}

}  // namespace fusile::detail
