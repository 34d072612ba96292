#include "cuda_awareness.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "group.hpp"

namespace fusile::mpi::detail {
namespace {

/// Open MPI 4 answers the query by how it was built, even where its support is turned off, as
/// conda-forge's is by default. It would then crash on a device's address.
bool is_turned_off() {
  int provided = 0;
  check(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided), "MPI_T_init_thread");
  // Wide enough for a `bool` or an `int`.
  std::uint64_t is_on = 1;
  int index = 0;
  int result = MPI_SUCCESS;
  if (MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS) {
    MPI_T_cvar_handle setting = MPI_T_CVAR_HANDLE_NULL;
    int count = 0;
    result = MPI_T_cvar_handle_alloc(index, nullptr, &setting, &count);
    if (result == MPI_SUCCESS) result = MPI_T_cvar_read(setting, &is_on);
    if (result == MPI_SUCCESS) result = MPI_T_cvar_handle_free(&setting);
  }
  check(MPI_T_finalize(), "MPI_T_finalize");
  check(result, "Reading opal_cuda_support");
  return is_on == 0;
}

bool is_cuda_aware() {
  const char* variable = std::getenv("FUSILE_MPI_MEMORY");
  const std::string_view chosen = variable == nullptr ? "" : variable;
  if (chosen == "device" || chosen == "host") return chosen == "device";
  if (!chosen.empty())
    fail("FUSILE_MPI_MEMORY: '{}' is not a setting; use 'device' or 'host', or leave it unset",
         chosen);
  // Open MPI and MPICH both answer under this name, if they were built with an answer.
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() != 0 && !is_turned_off();
}

}  // namespace

bool takes_device_memory(const device& where) {
  if (!where.id().starts_with("cuda")) return false;
  static const bool answer = is_cuda_aware();
  return answer;
}

}  // namespace fusile::mpi::detail
