#pragma once

#include <fusile/array.hpp>

#include "graph/deferred_check.hpp"

// Adding checks to arrays, and waiting for them; see graph/deferred_check.hpp.
namespace fusile::ops {

/// Which of an operation's elements must be free of faults.
enum class check_scope : bool {
  all_elements,
  /// Those that later slices, maps and compactions use, until `eval` or `seal_checks`.
  used_elements,
};

/// Adds a check of u64 `faults` to `fresh`, a new node that nothing else holds yet.
void add_check(const array& fresh, const array& faults, graph::fault_explainer explain,
               check_scope scope = check_scope::all_elements);

/// One check of all the elements of several new nodes.
void add_check(std::span<const array> fresh, const array& faults, graph::fault_explainer explain);

/// Computes u64 `faults` without storing them, waits, and throws the error of any that is not 0.
/// If this was their only handle, their node ends as it runs, so no other thread can run it again.
void require_no_faults(const char* call, array faults, graph::fault_explainer explain);

/// A stored `runtime::status_word` for a function to report to.
array blank_status_word(const device& where);

/// Waits, and throws the error of a fault that was reported to such a word.
void require_blank(const char* call, const array& word, const graph::fault_explainer& explain);

/// Like `add_check`, for a mistake that the host can see, but which counts only if an element whose
/// fault is not 0 is used. It is thrown no later than by `seal_checks`.
void add_failed_check(const array& fresh, const array& faults, std::string message);

/// Notes that `fresh`, a new node that nothing else holds yet, has overwritten the elements at
/// these rising positions with values that need no check.
void drop_checks_at(const array& fresh, std::span<const std::int64_t> positions);

/// Gives a new node the checks of its inputs. Waits to shorten a long list.
void inherit_checks(const char* call, const device& where, graph::node& fresh);

/// Appends the status words of a node's checks to `roots`. Evaluating those lets go of their
/// indices, if the checks are sealed.
void append_status_words(const graph::node& checked, std::vector<graph::node_ptr>& roots);

/// Ends the narrowing of a node's checks, since all of it is used.
void seal_checks(const graph::node& checked);

/// Whether `x` may depend on a check that has not passed.
bool has_open_checks(const array& x);

/// Waits for the checks of `x`, if it has any, and tells whether all pass. Starts `x` with them.
bool passes_checks(const char* call, const array& x);

/// Like `passes_checks`, but throws the error of the first that fails.
void require_checks(const char* call, const array& x);

/// Which checks `seal_checks` waits for.
enum class waiting_for : bool { host_mistakes, all_checks };

/// Takes `x` as the result of an algorithm, all of whose elements are used. Throws the error of a
/// check that it waits for and that fails.
void seal_checks(const char* call, const array& x, waiting_for which = waiting_for::host_mistakes);

}  // namespace fusile::ops
