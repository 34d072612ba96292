#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include <mpi.h>

namespace fusile::mpi {

namespace detail {
class group;
}

/// The ranks that share an array. Fusile talks over a duplicate of the `MPI_Comm`, so its messages
/// never meet the program's own.
class communicator {
 public:
  /// Collective the first time that it is given an `MPI_Comm`. Throws unless MPI is running.
  communicator(MPI_Comm ranks = MPI_COMM_WORLD);

  int rank() const;
  int size() const;

  /// The library's side of the handle.
  detail::group& state() const { return *state_; }

  friend bool operator==(const communicator&, const communicator&) = default;

 private:
  std::shared_ptr<detail::group> state_;
};

/// Starts MPI unless the program has, and ends it in that case. Unless `FUSILE_DEVICE` names one,
/// the ranks of a machine take its GPUs in turn as their default devices.
///
/// If a rank destroys it early, as when an exception unwinds, the collective calls of the others on
/// `MPI_COMM_WORLD` throw, and do not hang.
class environment {
 public:
  environment(int& argc, char**& argv) : environment(&argc, &argv) {}
  environment() : environment(nullptr, nullptr) {}
  environment(const environment&) = delete;
  environment& operator=(const environment&) = delete;
  ~environment();

  int rank() const { return world_.rank(); }
  int size() const { return world_.size(); }

 private:
  environment(int* argc, char*** argv);

  bool has_started_mpi_;
  communicator world_;
};

/// Runs `work`, which makes no collective call. If it throws on any rank, this throws on all.
void collectively(const std::function<void()>& work, const communicator& ranks = {});

/// The bytes of arrays that this process has sent to other ranks.
std::uint64_t bytes_sent();

}  // namespace fusile::mpi
