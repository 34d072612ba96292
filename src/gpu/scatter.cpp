#include <fmt/format.h>

#include <algorithm>

#include "gpu/accessors.hpp"
#include "gpu/dialect.hpp"
#include "gpu/program.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view scatter_text =
#include "embedded/scatter.kernel.inc"
    ;

/// As many as fit the least shared memory that a device has.
constexpr std::uint64_t max_bins = 4096;

}  // namespace

void prepare_scatter(const job& work) {
  const plan::step& planned = work.planned;
  const std::uint64_t target_length = planned.targets.front().buffer.elements();
  const bool bins = target_length <= max_bins;
  const std::size_t rank = planned.lengths.size();
  const traversal walk = traverse(planned, work.aligned, rank - 1, 1);
  const std::uint64_t batch = std::min(batch_size(planned, 1, 32), 4);
  const auto write_functions = [&] {
    return write_locate("locate", 0, rank) + write_tuple("Item", planned.element.result_types()) +
           write_element(work, "Item");
  };
  const skeleton code{scatter_text,
                      {constant("ADDS", planned.get<plan::scatter>()->adds),
                       constant("BATCH", batch), constant("BINS", bins ? max_bins : 0)},
                      write_functions};

  const std::uint64_t elements = planned.lengths.elements();
  const std::uint64_t batches = divide_up(elements, group_size * batch);
  // Each group adds all its bins to the target, so there are only enough to fill the device.
  const std::uint64_t groups = bins ? std::min(batches, work.traits.resident_groups()) : batches;
  program(work, code,
          {{"elements", elements},
           {"batches", batches},
           {"groups", groups},
           {"target_length", target_length}},
          &walk)
      .launch(groups);
}

}  // namespace fusile::gpu
