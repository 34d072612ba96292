#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <fusile/error.hpp>
#include <fusile/mpi/environment.hpp>

namespace fusile::mpi::detail {

/// For a mistake that every rank sees alike.
template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  throw error(fmt::format(pattern, std::forward<Arguments>(arguments)...));
}

/// After one of these, the ranks may be out of step.
class mpi_failure : public error {
 public:
  using error::error;
};

/// Throws `mpi_failure` unless `result` is success.
void check(int result, const char* function);

/// The ranks of a communicator, and their way of failing together.
///
/// Work that may fail on one rank alone runs inside `attempt`, which holds its error. The ranks
/// `agree` before they exchange anything, so none waits for a message from one that has failed.
class group {
 public:
  explicit group(MPI_Comm users);
  group(const group&) = delete;
  group& operator=(const group&) = delete;
  ~group();

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Runs `work` unless an error is held already, and holds what it throws.
  void attempt(const std::function<void()>& work) noexcept;

  /// Holds the exception that is being handled, unless one is held already.
  void hold_current_exception() noexcept;

  /// Throws on all ranks the error of the first that holds one, or if they are in different calls.
  void agree(const char* call);

  void together(const char* call, const std::function<void()>& work) {
    attempt(work);
    agree(call);
  }

  // The ranks must have agreed before any of these.

  /// Every rank's `own` numbers, one list after another.
  std::vector<std::int64_t> from_all(const std::vector<std::int64_t>& own) const;
  /// Gives each rank its one of `own`, and gives back the one from each.
  std::vector<std::int64_t> from_each(const std::vector<std::int64_t>& own) const;
  /// The sums over all ranks, or over the earlier ones.
  std::vector<std::int64_t> totals(std::vector<std::int64_t> own) const;
  std::vector<std::int64_t> totals_before(std::vector<std::int64_t> own) const;
  std::string from_rank(int sender, std::string text) const;

 private:
  struct held_error {
    bool lacks_memory;
    std::string message;
  };

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::optional<held_error> held_;
};

}  // namespace fusile::mpi::detail
