#pragma once

#include <span>
#include <vector>

#include "cpu/tiling.hpp"
#include "runtime/backend.hpp"

namespace fusile::cpu {

/// What `tile::constants` points to.
std::vector<std::uint64_t> constants_of(const plan::step& planned,
                                        const runtime::launch_arguments& arguments);

/// A step's buffers and sizes as a kernel takes them, one tile at a time.
///
/// Two kinds of source are staged, which means written to the stack in the kernel's order just
/// before each tile: transposed memory, and consecutive Philox words.
class tile_runner {
 public:
  tile_runner(const plan::step& planned, const tiling& cut);

  /// One for each source, then for each target.
  std::span<const pattern> patterns() const { return patterns_; }

  /// Comes before the tiles of each launch. `generate` is needed if any Philox source is staged.
  void bind(const runtime::launch_arguments& arguments, philox_function generate);

  /// Calls a kernel that loads the sources. `states` are those of the tile's group, in a fold.
  void run(tile_function kernel, std::int64_t tile_number, std::byte* states = nullptr) const;

  /// Calls a kernel that stores the results of a group's states.
  void finish(tile_function kernel, std::int64_t group, std::byte* states) const;

  /// A tile with no sources or targets, whose rows are a group's states.
  tile state_rows(std::byte* states, std::int64_t lanes) const;

 private:
  /// The position of one source or target: `origin`, plus `unit` for each element that the strides
  /// move it by.
  struct affine {
    const plan::access* at;
    std::int64_t unit;
    std::uint64_t origin = 0;
  };

  struct staged_source {
    std::size_t source;
    std::int64_t offset;
    std::int64_t pitch;
  };

  /// The part of a tile that lies inside the step.
  struct extent {
    std::array<std::uint64_t, plan::max_parameter_words> starts;
    std::int64_t length_along;
    std::int64_t length_across;
  };

  void add_access(const affine& position, std::int64_t lanes);
  void try_staging(std::size_t source);
  walk walk_of(std::int64_t along_stride, std::int64_t across_stride) const;
  void locate(std::int64_t tile_number, extent& found) const;
  void stage_and_invoke(tile_function kernel, extent& part, std::byte* states) const;
  void invoke(tile_function kernel, extent& part, std::byte* states) const;

  const plan::step& planned_;
  const tiling& cut_;
  std::vector<std::uint64_t> constants_;
  std::vector<affine> positions_;
  std::vector<pattern> patterns_;
  std::vector<walk> walks_;
  std::vector<staged_source> staged_;
  std::int64_t staged_bytes_ = 0;
  philox_function generate_ = nullptr;
};

}  // namespace fusile::cpu
