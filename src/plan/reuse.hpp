#pragma once

#include "plan/launch_values.hpp"

// This pass lets a result take over the memory of an input that nothing can read afterwards. For
// `x = x + 1`, where no other handle holds the old `x`:
//
//     before   reads buffer 0, writes a new buffer 1
//     after    buffer 1 reuses buffer 0
//
// An update or a scatter always starts from the memory of its first input. If others still read
// that, the pass adds a step that copies it first.
namespace fusile::plan {

class buffer_reuser {
 public:
  buffer_reuser(const topological_order& order, launch_values& values);

  /// Appends the step that stores `members` to `steps`, with any copies that it needs.
  void append(step work, std::span<const std::size_t> members, std::vector<step>& steps);

  /// The nodes' buffers and, after those, the temporary ones.
  std::uint32_t buffer_count() const { return buffer_count_; }

 private:
  std::vector<buffer_ref> freed_by_storing(std::span<const std::size_t> members);
  void release_inputs(std::size_t number, std::span<const std::size_t> members,
                      std::vector<buffer_ref>& freed);
  bool may_overwrite(const step& work, const buffer_ref& result, const buffer_ref& old);
  void append_update(step work, const entry& member, bool is_base_freed, std::vector<step>& steps);
  std::vector<graph::layout> margins_of(const entry& member);
  buffer_ref copy_parts(const buffer_ref& base, const std::vector<graph::layout>& parts,
                        std::vector<step>& steps);
  buffer_ref temporary(dtype type, const shape& lengths) {
    return {buffer_count_++, type, lengths};
  }

  const topological_order& order_;
  launch_values& values_;
  /// Each node's count of holders, played out as the steps so far would leave it.
  std::vector<long> holders_;
  std::uint32_t buffer_count_;
};

}  // namespace fusile::plan
