#include <fusile/algorithms/copy.hpp>
#include <fusile/random.hpp>

#include "ops/random_order.hpp"

namespace fusile::detail {
namespace {

columns by_random_keys(const char* call, const columns& values, random::generator auto& source) {
  // Equal keys keep their order, and among millions of 32-bit keys that would show.
  const array keys = random::bits(source, values.front().size(), u64, values.front().device());
  return ops::in_order_of_random_keys(call, keys, values);
}

}  // namespace

columns shuffled(const char* call, const columns& values, random::philox& generator) {
  return by_random_keys(call, values, generator);
}

columns shuffled(const char* call, const columns& values, random::mtgp32& generator) {
  return by_random_keys(call, values, generator);
}

columns shuffled(const char* call, const columns& values, std::uint64_t seed) {
  random::philox generator(seed);
  return shuffled(call, values, generator);
}

}  // namespace fusile::detail
