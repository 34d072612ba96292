#pragma once

#include <concepts>
#include <cstdint>

#include <fusile/indexing.hpp>
#include <fusile/map.hpp>

// A varying number of results for each element, in time that is linear in their number.
namespace fusile::core {

/// For each result, two `i64`: the element that it belongs to, and which of that one's results it
/// is.
struct expansion {
  array owners;
  array ranks;
};

/// Element `i` has `counts[i]` results, in order. The counts are 1-d integers, and none is
/// negative. Waits, to learn their sum.
expansion expand_counts(const array& counts);

}  // namespace fusile::core

namespace fusile::detail {

/// Each of the 1-d `inputs` at the owners of `counts`, after the ranks.
columns expanded(const array& counts, const columns& inputs);

}  // namespace fusile::detail

namespace fusile {

/// For each element `i` in turn, `f(k, arrays[i]...)` for each `k` below `counts[i]`, all in one
/// 1-d array, or in a pair or tuple of them. `k` is an `i64`, `Ts` are the types of the 1-d arrays,
/// and `f` is traced as by `map`. It waits for the counts, and is otherwise lazy.
template <array_element... Ts, class F, std::same_as<array>... Arrays>
auto flat_map(const F& f, const array& counts, const Arrays&... arrays) {
  static_assert(sizeof...(Ts) == sizeof...(Arrays),
                "flat_map takes the element type of each array after the counts: write "
                "flat_map<float>(f, counts, x)");
  return detail::map_typed<std::int64_t, Ts...>(f, detail::expanded(counts, {arrays...}));
}

}  // namespace fusile
