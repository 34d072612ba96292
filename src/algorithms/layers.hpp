#pragma once

#include <vector>

#include "ops/primitives.hpp"

namespace fusile::algorithms {

/// The elements of a vector on its device: zeros, under a few written ranges, of which the later
/// hide the earlier. They are merged only for a read that crosses them, so a range that is written
/// and then read back, or kept by a resize, is never copied.
class layers {
 public:
  layers(dtypes types, const device& where) : types_(std::move(types)), where_(where) {}

  const dtypes& types() const { return types_; }
  const device& where() const { return where_; }
  std::int64_t size() const { return size_; }
  std::size_t depth() const { return layers_.size(); }

  /// From here on, all elements are zero.
  std::int64_t written_end() const;

  void resize(std::int64_t count);

  /// Becomes `values`, on their device.
  void assign(const ops::columns& values);

  /// The range must lie within the size.
  ops::columns read(const char* call, std::int64_t first, std::int64_t count);
  void write(std::int64_t first, const ops::columns& values);

 private:
  struct layer {
    std::int64_t first;
    ops::columns values;

    std::int64_t end() const { return first + values.front().size(); }
    ops::columns part(std::int64_t from, std::int64_t count) const;
  };

  ops::columns zeros(const char* call, std::int64_t count) const;
  void merge(const char* call);

  dtypes types_;
  device where_;
  std::int64_t size_ = 0;
  std::vector<layer> layers_;
};

}  // namespace fusile::algorithms
