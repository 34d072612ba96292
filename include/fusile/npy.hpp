#pragma once

#include <concepts>
#include <memory>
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

/// Reads ranges of rows of a `.npy` file, which may be larger than any memory. Copies share the
/// open file, and threads may read at once.
class npy_reader {
 public:
  /// Throws as `load` does, and for a 0-d array.
  explicit npy_reader(const std::string& path);

  template <detail::path_like Path>
  explicit npy_reader(const Path& path) : npy_reader(path.string()) {}

  // With no moves, a reader always has its file.
  npy_reader(const npy_reader&) = default;
  npy_reader& operator=(const npy_reader&) = default;

  const core::shape& shape() const;
  core::dtype dtype() const;

  /// `row_count` rows along the first axis, or as many as are left.
  array read(std::int64_t first_row, std::int64_t row_count,
             const device& where = default_device()) const;

 private:
  struct source;
  std::shared_ptr<const source> source_;
};

enum class write_mode : bool { replace, append };

/// Writes a `.npy` file a few rows at a time. The file appears, or changes, only at `close`, and
/// then as by `save`. A writer that is destroyed without it leaves the path as it was.
class npy_writer {
 public:
  /// To append, it first copies the rows that the file has, if it exists.
  explicit npy_writer(const std::string& path, write_mode mode = write_mode::replace);

  template <detail::path_like Path>
  explicit npy_writer(const Path& path, write_mode mode = write_mode::replace)
      : npy_writer(path.string(), mode) {}

  npy_writer(npy_writer&& other) noexcept;
  npy_writer& operator=(npy_writer&& other) noexcept;
  ~npy_writer();

  /// Waits for `rows`, which have the dtype and the later axes of the first. If the disk fails, the
  /// writer is closed and the path unchanged.
  void append(const array& rows);

  /// In place of appending, gives the file its whole shape, and returns the path at which it lies
  /// until `close`. Any process can then fill its rows by `write_rows`. Until then they are zeros.
  std::string reserve(const shape& lengths, dtype type);

  /// Throws if nothing was appended, not even no rows, since the dtype is then unknown.
  void close();

 private:
  struct draft;
  std::string path_;
  std::unique_ptr<draft> draft_;
};

/// Overwrites rows of a row-major `.npy` file in place, and waits for the disk. Unlike `save`, it
/// may leave them half written if it throws; see `npy_writer::reserve`.
void write_rows(const std::string& path, std::int64_t first_row, const array& rows);

}  // namespace fusile::core
