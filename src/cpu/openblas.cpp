#include "cpu/openblas.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "base/system.hpp"
#include "runtime/optional_library.hpp"
#include "runtime/threads.hpp"

// NOLINTNEXTLINE(readability-redundant-declaration): POSIX puts it in no header.
extern "C" char** environ;

namespace fusile::cpu {
namespace {

// The values of cblas.h.
constexpr int row_major = 101;
constexpr int as_stored = 111;
constexpr int transposed = 112;
enum class threading : int { none, pthreads, openmp };  // NOLINT(performance-enum-size)

template <class T>
using gemm = void (*)(int order, int left_form, int right_form, int m, int n, int k, T alpha,
                      const T* left, int left_stride, const T* right, int right_stride, T beta,
                      T* result, int result_stride);

/// Address space for the library, and for the buffer that each running call takes. OpenBLAS keeps
/// its buffers for later calls, and if it cannot map one it tries again for ever.
constexpr std::uint64_t library_bytes = 64 << 20;
constexpr std::uint64_t buffer_bytes = 129 << 20;

bool can_map(std::uint64_t bytes) {
  return base::address_space_left().value_or(UINT64_MAX) >= bytes + base::host_memory_reserve;
}

void require_address_space(std::uint64_t bytes) {
  if (can_map(bytes)) return;
  fail<out_of_memory>("out of memory: ulimit leaves no room for the {} MiB that OpenBLAS maps",
                      bytes >> 20);
}

/// Gives a variable another value for a scope.
template <class T>
class scoped_value {
 public:
  scoped_value(T& variable, T value)
      : variable_(variable), usual_(std::exchange(variable, value)) {}
  scoped_value(const scoped_value&) = delete;
  scoped_value& operator=(const scoped_value&) = delete;
  ~scoped_value() { variable_ = usual_; }

 private:
  T& variable_;
  T usual_;
};

/// As it loads, OpenBLAS maps a buffer for each processor, unless the environment says otherwise.
runtime::shared_library load_library() {
  const std::vector<std::string> names = base::library_names("openblas", 0);
  if (!base::address_space_left()) return runtime::shared_library(names);

  // `setenv` could free what another thread is reading, so this list is a copy, and is never freed.
  static auto* const variables = new std::vector<const char*>;
  *variables = {"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"};
  for (char** next = environ; next != nullptr && *next != nullptr; ++next) {
    variables->push_back(*next);
  }
  variables->push_back(nullptr);
  const scoped_value environment(environ, const_cast<char**>(variables->data()));
  return runtime::shared_library(names);
}

/// Held through a product, and through a fork, so that a child finds OpenBLAS at rest.
std::mutex in_use;

/// The program may use the same OpenBLAS, so its settings are changed only during a product.
class openblas {
 public:
  openblas() {
    // The last handler to be registered runs first, so this one comes before the library's.
    const auto release = [] { in_use.unlock(); };
    const int status = pthread_atfork([] { in_use.lock(); }, release, release);
    if (status != 0) fail("pthread_atfork failed with error {}", status);
  }

  /// Calls `run` for each number below `count`, on our threads. Inside it, OpenBLAS uses no more.
  void for_each(std::int64_t count, const std::function<void(std::int64_t)>& run) const {
    const std::scoped_lock lock(in_use);
    const std::int64_t callers =
        reserve_buffers(std::min({count, runtime::thread_count(), max_callers_}));
    int unused = 0;
    const scoped_value one_thread(thread_count_ != nullptr ? *thread_count_ : unused, 1);
    std::atomic<std::int64_t> next = 0;
    runtime::for_each_block(callers, 1, [&](std::int64_t /*caller*/) {
      // OpenMP keeps its setting for each thread.
      const int usual = get_openmp_threads_ != nullptr ? get_openmp_threads_() : 1;
      if (usual != 1) set_openmp_threads_(1);
      for (std::int64_t number = next++; number < count; number = next++) run(number);
      if (usual != 1) set_openmp_threads_(usual);
    });
  }

  const runtime::shared_library& file() const { return file_; }

  template <class T>
  gemm<T> routine() const {
    return std::get<gemm<T>>(routines_);
  }

 private:
  /// Has OpenBLAS map buffers for up to `wanted` calls at once, and returns for how many. Any but
  /// the first only adds speed, so it is mapped only while that leaves plenty for arrays.
  std::int64_t reserve_buffers(std::int64_t wanted) const {
    if (buffers_ >= wanted) return wanted;
    if (buffers_ == 0) require_address_space(buffer_bytes);
    std::vector<void*> held;
    held.reserve(wanted);
    while (std::ssize(held) < std::max<std::int64_t>(buffers_, 1) ||
           (std::ssize(held) < wanted && can_map(8 * buffer_bytes))) {
      held.push_back(take_buffer_(0));
    }
    std::ranges::for_each(held, return_buffer_);
    return buffers_ = std::ssize(held);
  }

  /// A build for threads has buffers for this many callers. One without may have no locks.
  std::int64_t find_max_callers() const {
    constexpr std::string_view label = "MAX_THREADS=";
    const char* configuration = file_.function<const char* (*)()>("openblas_get_config")();
    const char* found = std::strstr(configuration, std::string(label).c_str());
    return found == nullptr ? 1 : std::max(std::strtol(found + label.size(), nullptr, 10), 1L);
  }

  template <class Pointer>
  Pointer symbol_if(bool is_present, const char* name) const {
    return is_present ? file_.function<Pointer>(name) : nullptr;
  }

  runtime::shared_library file_ = load_library();
  std::pair<gemm<float>, gemm<double>> routines_{file_.function<gemm<float>>("cblas_sgemm"),
                                                 file_.function<gemm<double>>("cblas_dgemm")};
  void* (*take_buffer_)(int) = file_.function<void* (*)(int)>("blas_memory_alloc");
  void (*return_buffer_)(void*) = file_.function<void (*)(void*)>("blas_memory_free");
  threading build_ = file_.function<threading (*)()>("openblas_get_parallel")();
  std::int64_t max_callers_ = find_max_callers();

  /// What `openblas_set_num_threads` sets. After a fork, that call would also start threads.
  int* thread_count_ = symbol_if<int*>(build_ != threading::none, "blas_cpu_number");
  int (*get_openmp_threads_)() = symbol_if<int (*)()>(build_ == threading::openmp,
                                                      "omp_get_max_threads");
  void (*set_openmp_threads_)(int) = symbol_if<void (*)(int)>(build_ == threading::openmp,
                                                              "omp_set_num_threads");

  mutable std::int64_t buffers_ = 0;
};

/// Null if it is not installed. A lack of memory must not pass for that, as our own loops would
/// give other bits.
const openblas* find_openblas() {
  static std::atomic<bool> was_sought = false;
  // The build for OpenMP maps one buffer as it loads.
  if (!was_sought) require_address_space(library_bytes + buffer_bytes);
  const auto* library = runtime::optional_library<openblas>();
  was_sought = true;
  return library;
}

/// The part of a result that one call computes.
struct tile_shape {
  std::int64_t rows;
  std::int64_t columns;
};

std::int64_t pieces(std::int64_t length, std::int64_t piece) { return (length - 1) / piece + 1; }

/// It follows from the shape alone, so no bit depends on the number of threads. Each call packs its
/// parts of both factors again, so the smaller the tiles, the fewer of them are worth having.
tile_shape choose_tile(const runtime::product_batch& batch) {
  const std::int64_t m = batch.left.outer_length;
  const std::int64_t n = batch.right.outer_length;
  tile_shape tile{m, n};
  for (;;) {
    std::int64_t& longer = tile.rows >= tile.columns ? tile.rows : tile.columns;
    const std::int64_t tiles = batch.count * pieces(m, tile.rows) * pieces(n, tile.columns);
    const std::int64_t enough = longer > 768 ? 128 : (longer > 192 ? 16 : 4);
    const bool is_brief = tile.rows * tile.columns < (1 << 21) / batch.inner_length;
    if (tiles >= enough || longer <= 96 || is_brief) return tile;
    // OpenBLAS's kernels are fastest on whole vectors.
    longer = pieces(longer, 32) * 16;
  }
}

template <class T>
void multiply(const openblas& library, const runtime::product_batch& batch,
              const runtime::blas_factors& forms) {
  const tile_shape tile = choose_tile(batch);
  const std::int64_t m = batch.left.outer_length;
  const std::int64_t n = batch.right.outer_length;
  const std::int64_t down = pieces(m, tile.rows);
  const std::int64_t across = pieces(n, tile.columns);
  library.for_each(batch.count * down * across, [&](std::int64_t number) {
    const std::int64_t matrix = number / across / down;
    const std::int64_t row = number / across % down * tile.rows;
    const std::int64_t column = number % across * tile.columns;
    const auto part_of = [&](const runtime::factor& side, std::int64_t first) {
      return reinterpret_cast<const T*>(side.address) + matrix * side.batch_stride +
             first * side.outer_stride;
    };
    T* result = reinterpret_cast<T*>(batch.result) + matrix * batch.result_stride;
    library.routine<T>()(
        row_major, forms.left.runs_along_inner ? as_stored : transposed,
        forms.right.runs_along_inner ? transposed : as_stored,
        static_cast<int>(std::min(tile.rows, m - row)),
        static_cast<int>(std::min(tile.columns, n - column)), static_cast<int>(batch.inner_length),
        1, part_of(batch.left, row), forms.left.leading_stride, part_of(batch.right, column),
        forms.right.leading_stride, 0, result + row * n + column, static_cast<int>(n));
  });
}

}  // namespace

const runtime::shared_library* openblas_file() {
  const openblas* library = find_openblas();
  return library != nullptr ? &library->file() : nullptr;
}

void for_each_with_openblas(std::int64_t count, const std::function<void(std::int64_t)>& run) {
  if (count > 0) find_openblas()->for_each(count, run);
}

bool multiply_with_openblas(const runtime::product_batch& batch) {
  const auto forms = runtime::as_blas(batch);
  if (!forms) return false;
  const openblas* library = find_openblas();
  if (library == nullptr) return false;
  (batch.type == f32 ? multiply<float> : multiply<double>)(*library, batch, *forms);
  return true;
}

}  // namespace fusile::cpu
