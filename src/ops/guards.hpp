#pragma once

#include <functional>
#include <span>
#include <string>

#include <fusile/array.hpp>

#include "graph/node.hpp"

// A guard is a check of indices that runs on the device, so that no call waits for it. Every node
// lists the guards that it depends on, each with the span of its elements that do, and the host
// settles those before it reads any such element. What is not read is not checked.
namespace fusile::ops {

/// From the greatest of a guard's suspects to an error message, or to none if all is well.
using verdict = std::function<std::string(std::uint64_t greatest)>;

/// Which of an operation's indices must be in range.
enum class guard_scope : bool {
  all_elements,

  /// Those of the elements that later maps and compactions use, until `seal_guards`. An iterator
  /// reads like this, since its algorithm may pass over elements. A suspect of zero is innocent.
  used_elements,
};

/// Guards `fresh`, a new node that nothing else holds yet. `suspects` are u64.
void add_guard(const array& fresh, const array& suspects, verdict judge,
               guard_scope scope = guard_scope::all_elements);

/// Guards `fresh` for a mistake that the host can see, but which counts only if an element whose
/// suspect is not zero is used. It is thrown no later than by `seal_guards`.
void add_failed_guard(const array& fresh, const array& suspects, std::string message);

/// Whether an index from `-length` to -1 counts from the end, or is out of range.
enum class negative_indices : bool { refused, from_end };

/// Integer `indices` as i64 positions. One that is out of range becomes `length`, and makes every
/// host read of a result that depends on the positions throw.
array guarded_positions(const char* call, const array& indices, std::int64_t length,
                        negative_indices negatives = negative_indices::refused,
                        guard_scope scope = guard_scope::all_elements);

/// The guards that a new node has from its inputs, less those that have passed. Waits to settle a
/// long list.
std::shared_ptr<const graph::guard_list> inherited_guards(const char* call,
                                                          const graph::node& fresh);

/// Notes that `fresh`, a new node that nothing else holds yet, has overwritten the elements at
/// these rising positions with values that need no check.
void drop_guards_at(const array& fresh, std::span<const std::int64_t> positions);

/// Appends what the guards of `guarded` must compute. Evaluating that lets go of their indices.
void append_guard_work(const graph::node& guarded, std::vector<graph::node_ptr>& roots);

/// Whether `x` may depend on a guard that has not passed.
bool is_guarded(const array& x);

/// Waits for the guards of `x`, if it has any, and tells whether all pass. Starts `x` with them.
bool passes_guards(const char* call, const array& x);

/// Like `passes_guards`, but throws the error of the first that fails.
void check_guards(const char* call, const array& x);

/// Whether `seal_guards` waits for all guards, or only for those of `add_failed_guard`.
enum class settling : bool { later, now };

/// Marks `x` as the result of an algorithm, all of whose elements are used. Throws the error of a
/// guard that is due and fails.
void seal_guards(const char* call, const array& x, settling when = settling::later);

}  // namespace fusile::ops
