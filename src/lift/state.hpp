#pragma once

#include <map>
#include <string>
#include <vector>

#include "lift/data.hpp"

namespace fusile::lift {

/// A way in which a functor can fail.
struct fault_site {
  /// The end of a sentence that starts with the functor's name.
  std::string message;
  /// How many bits the fault holds of the index that was used, if the message goes on with one.
  int index_bits = 0;
};

/// From a fault that is not 0 to such an end of a sentence.
std::string describe_fault(std::span<const fault_site> sites, std::uint64_t fault);

/// All that changes as a functor runs, but for memory on the device: the words of its local
/// variables and of its result, and whether it has failed. Each is a cell.
class state {
 public:
  explicit state(emitter& out) : out_(out) {}

  /// Adds undefined cells, and gives the number of the first.
  std::size_t add_cells(std::size_t count);

  const datum& operator[](std::size_t cell) const { return cells_[cell]; }
  void set(std::size_t cell, datum contents);

  /// What the cells that were set held before.
  using changes = std::map<std::size_t, datum>;

  /// Runs `body`, and tells what it has set.
  changes watch(const std::function<void()>& body);

  const datum& has_not_failed() const { return cells_[0]; }

  /// The first fault, or 0.
  datum fault() const;
  const std::vector<fault_site>& sites() const { return sites_; }

  /// The `index` is a u32 or a u64, and is shown as signed.
  void fail_if(const datum& condition, std::string message, std::optional<value> index = {});

 private:
  emitter& out_;
  /// The second is the fault of the last check before which nothing had failed.
  std::vector<datum> cells_{literal(true), datum()};
  changes changes_;
  std::vector<fault_site> sites_;
};

}  // namespace fusile::lift
