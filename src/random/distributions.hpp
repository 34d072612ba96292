#pragma once

#include <fusile/random.hpp>

#include "graph/node_kinds.hpp"

namespace fusile::random {

/// How one element is made of a generator's words.
struct conversion {
  /// The public function's name, for errors.
  const char* call;

  /// Takes one u32, or one or two u64, each of two words with the low one first.
  graph::closure closure;

  dtype type() const { return closure.body.result_types().front(); }
  std::int64_t words() const;

  /// The same, taking each word as a u32 of its own.
  conversion on_single_words() const;

  /// Lazy elements, each made of as many consecutive `pieces` as the closure has arguments.
  /// `pieces` is all of a node.
  array apply(const array& pieces, const shape& lengths) const;
};

/// Checks the parameters and the type. Without a type, it takes the distribution's default.
conversion conversion_for(const detail::distribution& wanted, std::optional<dtype> type);

}  // namespace fusile::random
