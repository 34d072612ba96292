#include <fusile/random.hpp>

#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/random_order.hpp"

namespace fusile::detail {
namespace {

/// The order that sorts random 64-bit keys. Two of them are equal once in 2^64 pairs.
array sorting_order(random::generator auto& source, std::int64_t count, const placement& options) {
  const dtype type = options.type.value_or(i64);
  if (!is_integer(type)) fail("permutation: gives an integer type, not {}", type);
  if (count < 0) fail("permutation: the count must be 0 or more, not {}", count);
  ops::check_shape("permutation", count);
  if (count > 0) ops::fitted("permutation", count - 1, type);

  const device where = options.chosen_device();
  auto ahead = source;
  array order = ops::in_order_of_random_keys("permutation", random::bits(ahead, count, u64, where),
                                             {core::arange(count, where).astype(type)})[0];
  source = std::move(ahead);
  return order;
}

}  // namespace

array permutation(random::philox& source, std::int64_t count, const placement& options) {
  return sorting_order(source, count, options);
}

array permutation(random::mtgp32& source, std::int64_t count, const placement& options) {
  return sorting_order(source, count, options);
}

}  // namespace fusile::detail
