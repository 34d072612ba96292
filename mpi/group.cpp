#include "group.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace fusile::mpi::detail {
namespace {

int count_of(const auto& list) { return static_cast<int>(list.size()); }

}  // namespace

void check(int result, const char* function) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(result, text.data(), &length);
  throw mpi_failure(fmt::format("{} failed: {}", function, text.data()));
}

group::group(MPI_Comm users) {
  check(MPI_Comm_rank(users, &rank_), "MPI_Comm_rank");
  check(MPI_Comm_size(users, &size_), "MPI_Comm_size");
  check(MPI_Comm_dup(users, &handle_), "MPI_Comm_dup");
  check(MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
}

group::~group() {
  int has_ended = 0;
  if (MPI_Finalized(&has_ended) == MPI_SUCCESS && has_ended == 0) MPI_Comm_free(&handle_);
}

void group::attempt(const std::function<void()>& work) noexcept {
  try {
    if (!held_) work();
  } catch (...) {
    hold_current_exception();
  }
}

void group::hold_current_exception() noexcept {
  if (held_) return;
  try {
    throw;
  } catch (const out_of_memory& problem) {
    held_ = {true, problem.what()};
  } catch (const std::bad_alloc&) {
    held_ = {true, "out of memory on the host"};
  } catch (const std::exception& problem) {
    held_ = {false, problem.what()};
  } catch (...) {
    held_ = {false, "an exception that is no std::exception"};
  }
}

void group::agree(const char* call) {
  const auto name = static_cast<std::int64_t>(std::hash<std::string_view>()(call) >> 1U);
  std::array<std::int64_t, 3> least{held_ ? rank_ : size_, name, -name};
  check(MPI_Allreduce(MPI_IN_PLACE, least.data(), count_of(least), MPI_INT64_T, MPI_MIN, handle_),
        "MPI_Allreduce");
  if (least[0] < size_) {
    const auto first = static_cast<int>(least[0]);
    const held_error own = std::exchange(held_, {}).value_or(held_error{});
    const std::string told = from_rank(first, (own.lacks_memory ? 'm' : 'e') + own.message);
    const std::string message = fmt::format("{}: on rank {}: {}", call, first, told.substr(1));
    if (told[0] == 'm') throw out_of_memory(message);
    throw error(message);
  }
  if (least[1] != -least[2]) {
    fail(
        "{}: another rank is in a different call, or has ended; all must make the same calls on "
        "sharded arrays, in the same order",
        call);
  }
}

std::vector<std::int64_t> group::from_all(const std::vector<std::int64_t>& own) const {
  std::vector<std::int64_t> all(own.size() * size_);
  check(MPI_Allgather(own.data(), count_of(own), MPI_INT64_T, all.data(), count_of(own),
                      MPI_INT64_T, handle_),
        "MPI_Allgather");
  return all;
}

std::vector<std::int64_t> group::from_each(const std::vector<std::int64_t>& own) const {
  std::vector<std::int64_t> received(size_);
  check(MPI_Alltoall(own.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, handle_),
        "MPI_Alltoall");
  return received;
}

std::vector<std::int64_t> group::totals(std::vector<std::int64_t> own) const {
  check(MPI_Allreduce(MPI_IN_PLACE, own.data(), count_of(own), MPI_INT64_T, MPI_SUM, handle_),
        "MPI_Allreduce");
  return own;
}

std::vector<std::int64_t> group::totals_before(std::vector<std::int64_t> own) const {
  check(MPI_Exscan(MPI_IN_PLACE, own.data(), count_of(own), MPI_INT64_T, MPI_SUM, handle_),
        "MPI_Exscan");
  if (rank_ == 0) std::ranges::fill(own, 0);
  return own;
}

std::string group::from_rank(int sender, std::string text) const {
  int length = count_of(text);
  check(MPI_Bcast(&length, 1, MPI_INT, sender, handle_), "MPI_Bcast");
  text.resize(length);
  check(MPI_Bcast(text.data(), length, MPI_CHAR, sender, handle_), "MPI_Bcast");
  return text;
}

}  // namespace fusile::mpi::detail
