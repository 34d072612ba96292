#pragma once

#include <optional>
#include <string>

#include <fusile/dtype.hpp>

#include "cuda/context.hpp"
#include "runtime/shared_library.hpp"

// What the bindings of NVIDIA's libraries share. Their few declarations are our own, so that the
// build needs no more of the toolkit than NVRTC.
namespace fusile::cuda {

/// cuBLAS and cuSOLVER both give 0 for success.
using library_status = int;

/// Converts to a pointer to any function.
struct symbol {
  template <class Function>
  operator Function*() const {
    return file.function<Function*>(name.c_str());
  }
  const runtime::shared_library& file;
  std::string name;
};

/// The letter for a type in the names of BLAS and LAPACK.
constexpr char blas_letter(dtype type) {
  if (is_complex(type)) return type == c64 ? 'C' : 'Z';
  return type == f32 ? 'S' : 'D';
}

/// A library's handle, which is made for its first call.
class library_handle {
 public:
  using destroyer = library_status (*)(void*);

  /// `create` makes one and `configure` sets it up; both throw if they fail.
  void* get(const std::shared_ptr<const context>& owner, const auto& create, destroyer destroy,
            const auto& configure) {
    if (!held_) {
      owned<session> fresh(owner, {create(), destroy}, [](session ended) {
        return ended.destroy(ended.handle) == 0 ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
      });
      configure(fresh.get().handle);
      held_.emplace(std::move(fresh));
    }
    return held_->get().handle;
  }

 private:
  struct session {
    void* handle;
    destroyer destroy;
  };

  std::optional<owned<session>> held_;
};

}  // namespace fusile::cuda
