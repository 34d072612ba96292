#pragma once

#include <atomic>
#include <limits>
#include <optional>

#include "ops/guards.hpp"
#include "runtime/forks.hpp"

namespace fusile::ops {

/// One check, which every node that depends on it shares. Safe from any thread.
class guard {
 public:
  /// Fails if `judge` gives a message for the greatest of `suspects`.
  guard(const array& suspects, verdict judge, guard_scope scope);

  /// Has failed already, for the elements whose suspect is not zero. See `add_failed_guard`.
  guard(const array& suspects, std::string message);

  const device& where() const { return where_; }
  bool has_passed() const { return outcome_ == outcome::passed; }
  bool has_failed() const { return outcome_ == outcome::failed; }
  bool is_due_at_write() const { return is_due_at_write_; }

  /// The suspect of each element, unless the guard is sealed or was never per element.
  std::optional<array> suspects();

  /// The same check of other suspects.
  std::shared_ptr<guard> narrowed_to(const array& fewer) const;

  /// Ends narrowing, and lets go of the suspects.
  void seal();

  void append_work(std::vector<graph::node_ptr>& roots);

  /// Waits, the first time. The message is empty if the guard passes.
  std::string settle(const char* call);

 private:
  enum class outcome : std::uint8_t { open, passed, failed };

  const device where_;
  const verdict judge_;
  bool is_due_at_write_ = false;
  std::atomic<outcome> outcome_ = outcome::open;

  runtime::checked_mutex mutex_;
  std::optional<array> suspects_;
  graph::view greatest_;
  std::string message_;
};

/// The elements of a node that depend on one guard: those at row-major positions from `first` up to
/// `end`.
struct guarded_span {
  std::shared_ptr<guard> check;
  std::int64_t first = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();

  /// Whether each element of the node depends on the suspect at its own position, and on no other.
  bool is_aligned = false;
};

/// `span` in the row-major positions of a view of its node. The span may come out too wide, but
/// never too narrow.
std::optional<guarded_span> seen_through(guarded_span span, const graph::layout& map);

/// Settles the guards together, in the same passes as `roots`, and gives the first that fails.
std::shared_ptr<guard> first_failure(const char* call, const graph::guard_list& spans,
                                     std::vector<graph::node_ptr> roots = {});

}  // namespace fusile::ops

/// Oldest first, so that an error names the first cause.
struct fusile::graph::guard_list : std::vector<ops::guarded_span> {};
