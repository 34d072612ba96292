#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/overloaded.hpp"
#include "graph/call_record.hpp"
#include "graph/node_kinds.hpp"

namespace fusile::graph {

struct node;
using node_ptr = std::shared_ptr<node>;

/// One output of a node, seen through a layout. Array handles and the graph's edges are both views,
/// so slicing, transposing and broadcasting add no node.
struct view {
  node_ptr source;
  std::size_t output = 0;
  layout map;
  /// Zero, or a number that only the copies of this view share. The offset of such a view is passed
  /// at launch, so that one schedule serves a loop over slices. Plans never compare two of these
  /// offsets, which may be equal by chance.
  std::uint64_t slice_id = 0;

  /// All of an output, in order.
  static view whole(node_ptr source, std::size_t output = 0);
  /// The same output through another layout.
  view through(layout other) const;

  dtype type() const;
  const shape& lengths() const { return map.lengths; }
  /// Those of the whole output.
  std::int64_t source_elements() const;
  bool is_identity() const { return map.is_identity(source_elements()); }
};

/// What the graph knows of the memory that holds an output.
struct storage {
  /// Whether it is the user's, so that no result may take it over.
  bool is_foreign = false;
};

/// One of the arrays that a node computes.
struct output {
  shape lengths;
  dtype type;
  /// Null until the node is stored, unless the node was made to write over this memory.
  std::shared_ptr<storage> memory = {};
};

using output_list = small_vector<output, 1>;

/// An output of each type, all of one shape.
output_list outputs_like(const shape& lengths, std::span<const dtype> types);

struct check_list;

/// Some arrays, and how to compute them. Their values never change.
///
/// Evaluation changes `kind`, `inputs` and the outputs' memory, so only the holder of the device's
/// lock may read those. A pending graph may be some thousand nodes deep, so only the segments that
/// plan/cuts.hpp makes of it are walked by recursion.
struct node {
  node(node_kind its_kind, output_list its_outputs, std::vector<view> its_inputs = {});
  node(const node&) = delete;
  node& operator=(const node&) = delete;
  ~node();

  /// Null unless it is of this kind.
  template <class Kind>
  const Kind* get() const {
    if constexpr (is_alternative<boxed<Kind>, node_kind>) {
      const auto* box = std::get_if<boxed<Kind>>(&kind);
      return box != nullptr ? &**box : nullptr;
    } else {
      return std::get_if<Kind>(&kind);
    }
  }

  /// Calls whichever of the lambdas takes its kind.
  template <class... Lambdas>
  decltype(auto) visit(const Lambdas&... lambdas) const {
    const overloaded visitor{lambdas...};
    return std::visit(overloaded{[&]<class Kind>(const boxed<Kind>& box) { return visitor(*box); },
                                 [&](const auto& plain) { return visitor(plain); }},
                      kind);
  }

  bool is_stored() const { return get<stored>() != nullptr; }
  /// Whether it is computed element by element, so that it can be part of its readers' kernels.
  bool can_fuse() const;
  /// Whether a step computes this input element by element, rather than taking its whole buffer.
  bool streams(std::size_t input) const;
  /// Whether it is its first input with some elements changed.
  bool writes_over_input() const { return get<update>() != nullptr || get<scatter>() != nullptr; }
  /// Whether it depends on nothing but an element's position.
  bool is_generator() const { return !is_stored() && inputs.empty(); }

  /// Those of the first output.
  const shape& lengths() const { return outputs.front().lengths; }
  /// Roughly the machine instructions for one element, its inputs aside.
  int own_cost() const;
  /// The same for one application of a function on its device.
  int cost_of(const function& code) const;

  /// Those of all the outputs.
  std::uint64_t bytes() const;

  /// Whether the program still holds an array of it. If not, only pending work can read it.
  bool has_handle() const { return handles.load(std::memory_order_relaxed) > 0; }

  /// Lets go of the inputs, once every output has its memory.
  void mark_stored() noexcept;

  node_kind kind;
  output_list outputs;
  std::vector<view> inputs;
  /// What must pass before the host may read the outputs, or null. Set before the node is shared.
  std::shared_ptr<const check_list> checks;
  const call_record call;
  /// The public function that made it, if any, for profiles. Set before the node is shared.
  const char* call_name = nullptr;

  /// The nodes that were made with this one as an input, and some that no longer have it.
  /// Generators list none. The device guards these lists with a lock of their own.
  small_vector<std::weak_ptr<node>, 1> readers;

  /// Its `runtime::current_label`, and whether its device computes f64 in software. Both are set
  /// before the node is shared.
  std::uint32_t label : 31 = 0;
  bool emulates_f64 : 1 = false;

  // These may be used without a lock.

  /// How many arrays hold the node. Copies of one array count once.
  std::atomic<int> handles = 0;
  /// About how many calls have extended the pending work behind it since that was last looked at.
  std::atomic<int> growth = 0;
  /// The same as `is_stored`. Once it is set, whoever holds the node may read the outputs.
  std::atomic<bool> has_memory;
  /// Whether `readers` lists a status word, which does not hold this node.
  std::atomic<bool> has_companion = false;

  // What evaluations have found out.

  /// Whether it was stored because a loop carried it from one turn to the next.
  bool is_carried = false;
  /// How often its readers have been searched for pending work.
  std::uint8_t searches = 0;
  /// Where the latest walk over the graph listed the node. That spares each walk a hash table.
  std::uint32_t place_in_walk = 0;
  /// How often kernels have computed it without storing it. A part counts as a fraction.
  float times_computed = 0;
  /// The latest call before the program last had it computed or uploaded, or 0. What the program
  /// recorded up to there belongs to an earlier turn.
  std::uint64_t evaluated_after = 0;
};

static_assert(sizeof(view) == 120 && sizeof(node) <= 256,
              "recording an operation makes a few of each");

inline dtype view::type() const { return source->outputs[output].type; }
inline std::int64_t view::source_elements() const {
  return source->outputs[output].lengths.elements();
}

}  // namespace fusile::graph
