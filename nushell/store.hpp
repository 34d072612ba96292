#pragma once

#include <map>
#include <mutex>

#include <fusile/array.hpp>

#include "protocol/item.hpp"

namespace fusile::nu {

/// The name of the type, and of the commands' parent.
inline constexpr const char* matrix_type = "vulkan matrix";

bool is_matrix(const item& value);

struct named_matrix {
  /// The same names on a result that has the same columns.
  named_matrix with(array result) const { return {std::move(result), columns}; }

  array values;
  /// None, or a distinct one for each index along the last axis.
  std::vector<std::string> columns;
  /// The columns of text in the file that it was read from.
  std::vector<std::string> left_out;
};

/// The arrays that Nushell holds handles to. Any thread may use it.
class store {
 public:
  store();

  /// A new handle. Nushell reports one drop for each time a handle was sent, so none is sent twice.
  item keep(named_matrix kept);

  /// Refuses a handle from an earlier process.
  named_matrix find(const item& handle, span at) const;

  /// What lies behind a Nushell value, which they refuse unless it is a matrix.
  named_matrix named(const item& value) const;
  array matrix(const item& value) const { return named(value).values; }

  /// Ignores a handle from an earlier process.
  void release(const item& handle);

  std::size_t size() const;

 private:
  std::optional<std::uint64_t> serial_of(const item& handle) const;

  /// Tells this process's handles from those of its forerunners.
  std::uint64_t token_;

  mutable std::mutex mutex_;
  std::map<std::uint64_t, named_matrix> arrays_;
  std::uint64_t next_serial_ = 0;
};

}  // namespace fusile::nu
