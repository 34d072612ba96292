#pragma once

#include <functional>
#include <utility>

#include <fusile/detail/range.hpp>

// What the algorithms that compare elements share.
namespace fusile::detail {

/// Traces an order or an equivalence.
template <element A, element B = A, class Relation>
function_ptr trace_relation(const call_site& at, const Relation& holds) {
  return trace_as<bool, A, B>(at.name, at.where, holds);
}

/// Keys that form runs: each beside the one before it, and the test of whether two are in one run.
struct keyed_runs {
  columns keys;
  columns previous;
  function_ptr same;
};

template <class Keys, class Same>
keyed_runs runs_of(const call_site& at, const Keys& first, const Keys& last, const Same& same) {
  return {at.read(first, last), at.read_shifted(first, last - first, -1),
          trace_relation<value_t<Keys>>(at, same)};
}

/// Writes a table whose columns are those of a `Key`, then those of a `Value`.
template <element Key, element Value, class KeyOut, class ValueOut>
std::pair<KeyOut, ValueOut> write_keyed(const call_site& at, const KeyOut& keys_out,
                                        const ValueOut& values_out, const columns& table) {
  const auto border = table.begin() + leaf_count<Key>();
  return at.write_both<Key, Value>(keys_out, {table.begin(), border}, values_out,
                                   {border, table.end()});
}

/// The position of the first of the 1-d `flags` that is `sought`, or their number. Waits.
std::int64_t find_flag(const char* call, const array& flags, bool sought = true);

}  // namespace fusile::detail
