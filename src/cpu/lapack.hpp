#pragma once

#include <cstddef>
#include <type_traits>

#include <fusile/dtype.hpp>

#include "runtime/shared_library.hpp"

// The Fortran interface of the LAPACK and BLAS inside OpenBLAS.
namespace fusile::cpu {

/// Takes scalars by value, and passes their addresses.
class fortran_routine {
 public:
  fortran_routine(const runtime::shared_library& file, const std::string& name)
      : address_(file.function<void (*)()>((name + '_').c_str())) {}

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    // The length of each string, of which there are at most four, follows the arguments.
    using length = std::size_t;
    using pointer = void (*)(decltype(address_of(arguments))..., length, length, length, length);
    reinterpret_cast<pointer>(address_)(address_of(arguments)..., 1, 1, 1, 1);
  }

 private:
  template <class T>
  static auto address_of(T& argument) {
    static_assert(!std::is_integral_v<T> || sizeof(T) <= sizeof(int), "its integers have 32 bits");
    if constexpr (std::is_pointer_v<T>) {
      return argument;
    } else {
      return &argument;
    }
  }

  void (*address_)();
};

/// The routines for one of the four types, under their complex names.
struct lapack_routines {
  lapack_routines(const runtime::shared_library& file, dtype type);

  fortran_routine gemm, herk, trsm, potrf, getrf, laswp, geqrt, larfb, heevd, gesdd;
};

/// Whether OpenBLAS is installed, and was built with LAPACK.
bool has_lapack();

/// Only if it has.
const lapack_routines& lapack(dtype type);

}  // namespace fusile::cpu
