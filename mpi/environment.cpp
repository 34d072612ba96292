#include <cstdio>
#include <cstdlib>

#include <fusile/device.hpp>

#include "group.hpp"

namespace fusile::mpi {
namespace {

using detail::check;
using shared_group = std::shared_ptr<detail::group>;

bool is_running() {
  int has_started = 0;
  int has_ended = 0;
  check(MPI_Initialized(&has_started), "MPI_Initialized");
  check(MPI_Finalized(&has_ended), "MPI_Finalized");
  return has_started != 0 && has_ended == 0;
}

/// A group is an attribute of the user's communicator, so that it goes when that is freed.
int group_key() {
  static const int key = [] {
    const auto release = [](MPI_Comm /*users*/, int /*key*/, void* attribute,
                            void* /*extra*/) -> int {
      delete static_cast<shared_group*>(attribute);
      return MPI_SUCCESS;
    };
    int made = 0;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr),
          "MPI_Comm_create_keyval");
    return made;
  }();
  return key;
}

shared_group group_of(MPI_Comm users) {
  if (!is_running())
    detail::fail("communicator: MPI is not running; make a fusile::mpi::environment first");
  if (users == MPI_COMM_NULL) detail::fail("communicator: this rank was given MPI_COMM_NULL");
  void* attribute = nullptr;
  int is_set = 0;
  check(MPI_Comm_get_attr(users, group_key(), static_cast<void*>(&attribute), &is_set),
        "MPI_Comm_get_attr");
  if (is_set != 0) return *static_cast<shared_group*>(attribute);
  auto made = std::make_unique<shared_group>(std::make_shared<detail::group>(users));
  check(MPI_Comm_set_attr(users, group_key(), made.get()), "MPI_Comm_set_attr");
  return *made.release();
}

/// Returns whether it had to. Fusile's own threads never call MPI.
bool start_mpi(int* argc, char*** argv) {
  if (is_running()) return false;
  int provided = 0;
  check(MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
  return true;
}

int rank_on_machine(const detail::group& world) {
  MPI_Comm machine = MPI_COMM_NULL;
  check(MPI_Comm_split_type(world.handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine),
        "MPI_Comm_split_type");
  int rank = 0;
  const int result = MPI_Comm_rank(machine, &rank);
  check(MPI_Comm_free(&machine), "MPI_Comm_free");
  check(result, "MPI_Comm_rank");
  return rank;
}

/// Among the devices of the default's kind, unless the program or its user has chosen.
void take_own_device(int local_rank) {
  const char* named = std::getenv("FUSILE_DEVICE");
  const std::string& best = default_device().id();
  if ((named != nullptr && *named != '\0') || local_rank == 0 || !best.ends_with('0')) return;
  const auto kind_of = [](const std::string& id) {
    return id.substr(0, id.find_first_of("0123456789"));
  };
  std::vector<device> alike = devices();
  std::erase_if(alike, [&](const device& other) { return kind_of(other.id()) != kind_of(best); });
  set_default_device(alike[local_rank % alike.size()]);
}

/// Meets the other ranks' calls, each of which then throws, until all have come here.
void leave(detail::group& world) {
  for (bool is_first = true;; is_first = false) {
    try {
      return world.agree("the end of the environment");
    } catch (const detail::mpi_failure&) {
      return;
    } catch (const error& problem) {
      if (is_first) std::fprintf(stderr, "fusile: rank %d: %s\n", world.rank(), problem.what());
    }
  }
}

}  // namespace

communicator::communicator(MPI_Comm ranks) : state_(group_of(ranks)) {}
int communicator::rank() const { return state_->rank(); }
int communicator::size() const { return state_->size(); }

environment::environment(int* argc, char*** argv) : has_started_mpi_(start_mpi(argc, argv)) {
  const int local_rank = rank_on_machine(world_.state());
  try {
    world_.state().together("environment", [&] { take_own_device(local_rank); });
  } catch (const error&) {
    if (has_started_mpi_) MPI_Finalize();
    throw;
  }
}

environment::~environment() {
  int has_ended = 0;
  if (MPI_Finalized(&has_ended) != MPI_SUCCESS || has_ended != 0) return;
  leave(world_.state());
  if (has_started_mpi_) MPI_Finalize();
}

void collectively(const std::function<void()>& work, const communicator& ranks) {
  ranks.state().together("collectively", work);
}

}  // namespace fusile::mpi
