#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include <fusile/npy.hpp>

namespace fusile::core {

/// A `std::map` from names to arrays, which also knows what `load_npz` left out of it.
struct named_arrays : std::map<std::string, array> {
  using map::map;
  named_arrays(map arrays) : map(std::move(arrays)) {}

  /// As in `std::map`, but for a member that was passed over they throw an `error` that says why.
  const array& at(const std::string& name) const;
  array& at(const std::string& name);
  array& operator[](const std::string& name);

  /// The names of members that no array can hold, each with the reason.
  std::map<std::string, std::string> passed_over;
};

/// Reads the arrays of a NumPy `.npz` archive, stored or compressed, as `load` would. The names
/// have no `.npy`. Passes over folders, other kinds of file, and members of strings, objects and
/// the like. Throws, naming the file, the member and the reason, if any member is damaged.
named_arrays load_npz(const std::string& path, const device& where = default_device());

/// Reads only these members. Throws if one is missing, or if no array can hold it.
named_arrays load_npz(const std::string& path, const std::vector<std::string>& names,
                      const device& where = default_device());

/// Without this, `{"x"}` could be a device too.
inline named_arrays load_npz(const std::string& path, std::initializer_list<std::string> names,
                             const device& where = default_device()) {
  return load_npz(path, std::vector(names), where);
}

template <detail::path_like Path>
named_arrays load_npz(const Path& path, const device& where = default_device()) {
  return load_npz(path.string(), where);
}

template <detail::path_like Path, class Names = std::initializer_list<std::string>>
  requires std::convertible_to<Names, std::vector<std::string>>
named_arrays load_npz(const Path& path, const Names& names,
                      const device& where = default_device()) {
  return load_npz(path.string(), names, where);
}

/// Waits for the arrays and writes them uncompressed, as `numpy.savez` does, to exactly `path`. The
/// names must be UTF-8 text. An existing file is treated as by `save`.
void save_npz(const std::string& path, const named_arrays& arrays);

template <detail::path_like Path>
void save_npz(const Path& path, const named_arrays& arrays) {
  save_npz(path.string(), arrays);
}

}  // namespace fusile::core
