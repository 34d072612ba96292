#include "cpu/lapack.hpp"

#include <map>

#include "cpu/openblas.hpp"
#include "runtime/optional_library.hpp"

namespace fusile::cpu {
namespace {

std::string prefixed(dtype type, const char* name) {
  if (is_complex(type)) return (type == c64 ? "c" : "z") + std::string(name);
  return (type == f32 ? "s" : "d") + std::string(name);
}

struct all_routines {
  all_routines() {
    for (const dtype type : {f32, f64, c64, c128})
      by_type.try_emplace(type, *openblas_file(), type);
  }

  std::map<dtype, lapack_routines> by_type;
};

}  // namespace

lapack_routines::lapack_routines(const runtime::shared_library& file, dtype type)
    : gemm(file, prefixed(type, "gemm")),
      herk(file, prefixed(type, is_complex(type) ? "herk" : "syrk")),
      trsm(file, prefixed(type, "trsm")),
      potrf(file, prefixed(type, "potrf")),
      getrf(file, prefixed(type, "getrf")),
      laswp(file, prefixed(type, "laswp")),
      geqrt(file, prefixed(type, "geqrt")),
      larfb(file, prefixed(type, "larfb")),
      heevd(file, prefixed(type, is_complex(type) ? "heevd" : "syevd")),
      gesdd(file, prefixed(type, "gesdd")) {}

bool has_lapack() {
  return openblas_file() != nullptr && runtime::optional_library<all_routines>() != nullptr;
}

const lapack_routines& lapack(dtype type) {
  return runtime::optional_library<all_routines>()->by_type.at(type);
}

}  // namespace fusile::cpu
