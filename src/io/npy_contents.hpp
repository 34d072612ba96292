#pragma once

#include <functional>
#include <span>

#include <fusile/array.hpp>

#include "io/host_buffer.hpp"
#include "io/npy_header.hpp"

// The bytes of a .npy file, on its own or in an archive. Errors here give only the cause.
namespace fusile::io {

/// Fills all of its argument with the next bytes, or throws.
using byte_reader = std::function<void(std::span<std::byte>)>;

/// The header of a file of `size` bytes that begins with `start`. Throws if it is cut short.
npy_header checked_npy_header(std::uint64_t size, std::string_view start);

/// The array that `header` describes, once `fill` has given all its bytes.
array decode_elements(const npy_header& header, const byte_reader& fill, const device& where);

/// The array at the start of `size` bytes. Takes no memory for elements that cannot be among them.
array decode_npy(std::uint64_t size, const byte_reader& read, const device& where);

/// Waits for `values`.
host_buffer encode_npy(const array& values);

}  // namespace fusile::io
