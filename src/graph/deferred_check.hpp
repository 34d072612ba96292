#pragma once

#include <functional>
#include <limits>
#include <string>

#include "base/forks.hpp"
#include "graph/node.hpp"

// A deferred check, such as of the bounds of some indices, runs on the device so that no call waits
// for it. Every node lists the checks that it depends on, each with the span of its elements that
// do. The host looks at their status words before it reads any such element.
namespace fusile::graph {

/// From the greatest fault, which may be 0, to an error message, or to none if all is well.
using fault_explainer = std::function<std::string(std::uint64_t fault)>;

/// One check, which every node that depends on it shares. Safe from any thread.
class deferred_check {
 public:
  /// Checks u64 `faults`; see graph/faults.hpp.
  deferred_check(view faults, fault_explainer explain);

  /// Has failed already, for the elements whose fault is not 0.
  deferred_check(view faults, std::string message);

  bool has_passed() const { return outcome_ == outcome::passed; }
  bool has_failed() const { return outcome_ == outcome::failed; }

  /// Whether it stems from a mistake that the host could see. Such a one is thrown by the algorithm
  /// that made it.
  bool is_due_at_write() const { return is_due_at_write_; }

  /// The fault of each element, until the check has passed or is sealed.
  std::optional<view> faults();

  /// The same check of other faults.
  std::shared_ptr<deferred_check> narrowed_to(view fewer) const;

  /// Ends narrowing, and lets go of what the faults are computed from.
  void seal();

  /// The node of the status word, or null once the outcome is known.
  node_ptr status_node();

  /// Takes note of what the status word held.
  void resolve(std::uint64_t fault);

  /// Only once it has failed.
  const std::string& message() const { return message_; }

 private:
  enum class outcome : std::uint8_t { open, passed, failed };

  const fault_explainer explain_;
  bool is_due_at_write_ = false;
  std::atomic<outcome> outcome_ = outcome::open;
  base::checked_mutex mutex_;
  std::optional<view> faults_;
  node_ptr status_;
  std::string message_;
};

/// The elements of a node that depend on one check: those at row-major positions from `first` up to
/// `end`.
struct checked_span {
  std::shared_ptr<deferred_check> check;
  std::int64_t first = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();
  /// Set if each element depends on just one of the check's faults. It gives that one's position.
  std::optional<layout> fault_positions = {};
};

/// Oldest first, so that an error names the first cause.
struct check_list : std::vector<checked_span> {};

/// The checks that the elements of a view depend on, less those that have passed, with spans in the
/// view's row-major positions. A span may come out too wide, but never too narrow.
check_list checks_of(const view& part);

/// The checks that a new node has from its inputs, narrowed to the elements that it uses.
check_list inherited_checks(const node& fresh);

/// What is left of `spans` in an array of `length` once these rising positions are overwritten.
check_list without_positions(const check_list& spans, std::int64_t length,
                             std::span<const std::int64_t> positions);

}  // namespace fusile::graph
