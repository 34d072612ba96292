#pragma once

#include <concepts>
#include <string>

#include <fusile/array.hpp>

namespace fusile::detail {

/// `std::filesystem::path` and its like, without the cost of including <filesystem>.
template <class T>
concept path_like = requires(const T& path) {
  { path.string() } -> std::convertible_to<std::string>;
};

}  // namespace fusile::detail

namespace fusile::core {

/// Reads a NumPy `.npy` file of any dtype that an array can hold, in either byte order. A file in
/// Fortran order gives a transposed view. Throws, naming the file and the reason, for anything
/// else, and for a header of over 10,000 bytes. Like NumPy, it ignores bytes after the array.
array load(const std::string& path, const device& where = default_device());

template <detail::path_like Path>
array load(const Path& path, const device& where = default_device()) {
  return load(path.string(), where);
}

/// Waits for `values` and writes the bytes that `numpy.save` would for a row-major copy, to exactly
/// `path`. Only the contents of an existing file change, and not even those if the call throws: it
/// keeps its links, owner and permissions. It is replaced in one step wherever that allows it.
void save(const std::string& path, const array& values);

template <detail::path_like Path>
void save(const Path& path, const array& values) {
  save(path.string(), values);
}

}  // namespace fusile::core
