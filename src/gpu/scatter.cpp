#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpu/accessors.hpp"
#include "gpu/dialect.hpp"
#include "gpu/program.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view scatter_text =
#include "embedded/scatter.kernel.inc"
    ;

/// More shared memory than this would leave fewer groups on each multiprocessor.
constexpr std::uint64_t max_slots = 4096;
constexpr std::size_t max_shared_bytes = 32 << 10;

/// A group clears its slots and adds them to the target, which takes this many elements to pay.
/// With more, the first positions would keep the slots from those of later rows.
constexpr std::uint64_t max_group_elements = 1 << 16;

}  // namespace

void prepare_scatter(const job& work) {
  const plan::step& planned = work.planned;
  const std::uint64_t target_length = planned.targets.front().buffer.elements();
  const std::size_t value_bytes = size_of(planned.element.result_types().back());
  const auto slots_of = [&](std::size_t bytes) {
    const std::size_t room = std::min(work.traits.shared_bytes, max_shared_bytes);
    return std::min<std::uint64_t>(std::bit_floor(room / bytes), max_slots);
  };
  const bool is_tagged = target_length > slots_of(value_bytes);

  const std::size_t rank = planned.lengths.size();
  const int max_pack = std::min(rank == 1 ? any_pack : pack_dividing(planned.lengths[rank - 1]), 4);
  const traversal walk = traverse(planned, work.aligned, rank - 1, max_pack);
  const std::uint64_t batch = std::min(batch_size(planned, walk.pack, 64), 8 / walk.pack);
  const auto write_functions = [&] {
    return write_locate("locate", 0, rank) + write_tuple("Item", planned.element.result_types()) +
           write_element(work, "Item");
  };
  const skeleton code{scatter_text,
                      {constant("ADDS", planned.get<plan::scatter>()->adds),
                       {"VALUE_WORDS", value_bytes / 4},
                       constant("HAS_U64_ATOMICS", work.traits.has_u64_atomics),
                       {"BATCH", batch},
                       constant("TAGGED", is_tagged),
                       {"SLOTS", slots_of(value_bytes + (is_tagged ? 4 : 0))}},
                      write_functions};

  const std::uint64_t elements = planned.lengths.elements();
  const std::uint64_t batch_elements = group_size * batch * walk.pack;
  const std::uint64_t group_elements = std::min(
      divide_up(elements, batch_elements * 2 * work.traits.resident_groups()) * batch_elements,
      max_group_elements);
  program(work, code,
          {{"elements", elements},
           {"group_elements", group_elements},
           {"target_length", target_length}},
          &walk)
      .launch(divide_up(elements, group_elements));
}

}  // namespace fusile::gpu
