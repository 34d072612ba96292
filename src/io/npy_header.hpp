#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <fusile/dtype.hpp>
#include <fusile/error.hpp>
#include <fusile/shape.hpp>

// The start of a .npy file: a prefix of magic, version and length, then a Python dictionary.
// Errors here give only the cause; the caller adds the call and the file.
namespace fusile::io {

/// NumPy's own default. No header of an array that Fusile can hold comes near it.
inline constexpr std::size_t npy_header_limit = 10'000;

/// This many of a file's first bytes hold any header that is accepted, with its prefix.
inline constexpr std::size_t npy_start_bytes = 12 + npy_header_limit;

/// The file may be sound, but no array can hold what is in it, such as strings.
class unsupported_contents : public error {
 public:
  using error::error;
};

/// The bytes are of some other format.
class not_npy : public error {
 public:
  using error::error;
};

struct npy_header {
  dtype type = f32;
  shape lengths;
  bool fortran_order = false;

  /// Whether the elements' byte order is not the host's.
  bool swapped = false;

  /// Where in the file the elements begin.
  std::size_t data_offset = 0;
};

/// Reads the header from a file's first `npy_start_bytes`, or from all of a shorter one.
npy_header parse_npy_header(std::string_view start);

/// What `numpy.save` writes before row-major elements in the host's byte order.
std::string format_npy_header(dtype type, const shape& lengths);

/// The bytes that the elements take. Throws if no array can be that large.
std::size_t data_bytes(dtype type, const shape& lengths);

}  // namespace fusile::io
