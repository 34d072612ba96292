#include "cuda/cusolver.hpp"

#include <map>

#include "base/fail.hpp"
#include "runtime/counters.hpp"
#include "runtime/memory_pool.hpp"
#include "runtime/optional_library.hpp"

namespace fusile::cuda {
namespace {

using graph::routine;

constexpr int lower_triangle = 0;

struct library {
  explicit library(int newest_major)
      : file(toolkit_libraries("cusolver", newest_major, /*behind=*/1)) {}

  /// Calls "cusolverDn" + `name`. The types of the arguments must be the declared ones, but that an
  /// `int` stands for an enumeration and an address for a pointer to the device.
  template <class... Arguments>
  void call(const std::string& name, Arguments... arguments) const {
    library_status (*function)(Arguments...) = symbol{file, "cusolverDn" + name};
    const library_status result = function(arguments...);
    // With a working context, it fails to initialise only when it finds no memory to do so.
    constexpr library_status not_initialized = 1;
    constexpr library_status allocation_failed = 2;
    if (result == not_initialized || result == allocation_failed)
      fail<out_of_memory>("out of memory: cuSOLVER has no room for {}", name);
    if (result != 0) fail("cuSOLVER's {} failed with the status {}", name, result);
  }

  runtime::shared_library file;
  library_handle::destroyer destroy = symbol{file, "cusolverDnDestroy"};
};

/// Null if it does not load. Never destroyed, as a static array may need it after main returns.
const library* library_for(const nvrtc_compiler& compiler) {
  if (!compiler.writes_cubins()) return nullptr;
  static std::mutex loading;
  static auto& by_release = *new std::map<int, std::unique_ptr<const library>>;
  const std::scoped_lock lock(loading);
  const auto [entry, is_new] = by_release.try_emplace(compiler.release().major);
  if (is_new) entry->second = runtime::load_optional<library>(entry->first);
  return entry->second.get();
}

/// The work on one matrix of a batch.
class factoriser {
 public:
  struct session {
    const library& functions;
    void* handle;
    CUstream stream;
    cublas& blas;
  };

  factoriser(const session& open, const plan::step& planned,
             const runtime::launch_arguments& arguments, std::int64_t number)
      : open_(open), planned_(planned), arguments_(arguments), number_(number) {}

  void run() {
    switch (called_.name) {
      case routine::cholesky: return cholesky();
      case routine::lu: return lu();
      case routine::triangular_solve: return triangular_solve();
      case routine::qr: return qr();
      case routine::eigh: return eigh();
      default: return svd();
    }
  }

 private:
  /// This matrix's share of a buffer.
  std::uint64_t bytes_of(const plan::buffer_ref& buffer) const {
    return buffer.elements() / planned_.lengths[0] * size_of(buffer.type);
  }
  CUdeviceptr part_of(const plan::buffer_ref& buffer) const {
    return arguments_.address(buffer) + number_ * bytes_of(buffer);
  }
  CUdeviceptr output(std::size_t i) const { return part_of(planned_.targets[i].buffer); }
  int output_columns(std::size_t i) const {
    return static_cast<int>(planned_.targets[i].buffer.lengths[1]);
  }
  bool has_vectors() const { return planned_.targets.size() > 2; }

  /// The queue is ordered, so this may go back to the pool as soon as its users are queued.
  CUdeviceptr scratch(std::uint64_t elements) {
    return scratch_
        .emplace_back(arguments_.pool.take(std::max<std::uint64_t>(elements, 1) * size_of(type_)))
        ->at()
        .address();
  }

  void copy(CUdeviceptr to, CUdeviceptr from, std::uint64_t bytes) const {
    check_queued(api().cuMemcpyAsync(to, from, bytes, open_.stream), "copy a matrix");
  }

  /// The routines work in place.
  CUdeviceptr copied_to(CUdeviceptr place, std::size_t input = 0) const {
    const plan::buffer_ref& from = planned_.sources[input].buffer;
    copy(place, part_of(from), bytes_of(from));
    return place;
  }

  void call(std::string_view name, auto... arguments) const {
    open_.functions.call(fmt::format("{}{}", blas_letter(type_), name), open_.handle, arguments...);
  }

  struct workspace {
    CUdeviceptr address;
    int length;
  };

  workspace workspace_for(std::string_view name, auto... arguments) {
    int length = 0;
    call(fmt::format("{}_bufferSize", name), arguments..., &length);
    return {scratch(length), length};
  }

  void cholesky() {
    const CUdeviceptr a = copied_to(output(0));
    const auto [work, length] = workspace_for("potrf", lower_triangle, m_, a, m_);
    call("potrf", lower_triangle, m_, a, m_, work, length, output(1));
  }

  void lu() {
    const CUdeviceptr a = copied_to(output(0));
    call("getrf", m_, m_, a, m_, workspace_for("getrf", m_, m_, a, m_).address, output(1),
         scratch(1));
  }

  void triangular_solve() const {
    const auto is_set = [&](std::size_t flag) {
      return arguments_.value(called_.arguments[flag]) != 0;
    };
    open_.blas.solve_triangular(type_, is_set(0), is_set(1), m_, output_columns(0),
                                part_of(planned_.sources[0].buffer), copied_to(output(0), 1));
  }

  void qr() {
    const int reflectors = std::min(m_, n_);
    const CUdeviceptr a = copied_to(output(0));
    const CUdeviceptr factors = scratch(reflectors);
    const CUdeviceptr info = scratch(1);
    const workspace first = workspace_for("geqrf", m_, n_, a, m_);
    call("geqrf", m_, n_, a, m_, factors, first.address, first.length, info);

    const CUdeviceptr q = output(1);
    copy(q, a, size_of(type_) * m_ * reflectors);
    const char* name = is_complex(type_) ? "ungqr" : "orgqr";
    const workspace second = workspace_for(name, m_, output_columns(1), reflectors, q, m_, factors);
    call(name, m_, output_columns(1), reflectors, q, m_, factors, second.address, second.length,
         info);
  }

  void eigh() {
    const CUdeviceptr a =
        copied_to(has_vectors() ? output(2) : scratch(std::uint64_t{1} * m_ * m_));
    const int job = has_vectors() ? 1 : 0;
    const char* name = is_complex(type_) ? "heevd" : "syevd";
    const auto [work, length] = workspace_for(name, job, lower_triangle, m_, a, m_, output(0));
    call(name, job, lower_triangle, m_, a, m_, output(0), work, length, output(1));
  }

  void svd() {
    const CUdeviceptr a = copied_to(scratch(std::uint64_t{1} * m_ * n_));
    signed char job = 'N';
    if (has_vectors()) job = output_columns(2) == n_ ? 'S' : 'A';
    const CUdeviceptr u = has_vectors() ? output(2) : 0;
    const CUdeviceptr vh = has_vectors() ? output(3) : 0;
    const auto [work, length] = workspace_for("gesvd", m_, n_);
    call("gesvd", job, job, m_, n_, a, m_, output(0), u, m_, vh, n_, work, length, scratch(n_),
         output(1));
  }

  const session& open_;
  const plan::step& planned_;
  const runtime::launch_arguments& arguments_;
  std::int64_t number_;
  const plan::library_call& called_ = *planned_.get<plan::library_call>();
  int m_ = static_cast<int>(called_.source_lengths[0][2]);
  int n_ = static_cast<int>(called_.source_lengths[0][1]);
  dtype type_ = called_.source_lengths[0][3] == 1 ? planned_.sources[0].type
                                                  : result_type(planned_.sources[0].type, c64);
  std::vector<std::shared_ptr<runtime::buffer>> scratch_;
};

}  // namespace

bool has_cusolver(const nvrtc_compiler& compiler) { return library_for(compiler) != nullptr; }

gpu::vendor_launch cusolver::prepare(const plan::step& planned) {
  return [this, &planned,
          &functions = *library_for(compiler_)](const runtime::launch_arguments& arguments) {
    const context::scope current(*owner_);
    const auto create = [&] {
      void* made = nullptr;
      functions.call("Create", &made);
      return made;
    };
    void* handle = handle_.get(owner_, create, functions.destroy,
                               [&](void* made) { functions.call("SetStream", made, stream_); });
    const factoriser::session open{functions, handle, stream_, blas_};
    for (std::int64_t number = 0; number < planned.lengths[0]; ++number) {
      factoriser(open, planned, arguments, number).run();
      runtime::count_launch();
    }
  };
}

}  // namespace fusile::cuda
