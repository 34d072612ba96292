#include "algorithms/tally.hpp"

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>

#include "algorithms/writing.hpp"

namespace fusile::algorithms {

array tally(const char* call, const array& positions, std::int64_t length) {
  // A GPU adds the lanes that meet in one step if it knows that each adds 1.
  const array units = map_columns(call, {positions}, [](composer& f, const values&) -> values {
    return {f.code().literal(1U)};
  })[0];
  return ops::scatter(call, zeros(length, u32, positions.device()), positions, units,
                      graph::scatter_mode::add);
}

array count_positions(const char* call, const array& positions, std::int64_t length) {
  array counts = detail::fill(call, length, 0, detail::placement(i64, positions.device()));
  for (std::int64_t first = 0; first < positions.size(); first += UINT32_MAX) {
    counts += tally(call, positions.slice({range(first, first + UINT32_MAX)}), length);
  }
  return counts;
}

}  // namespace fusile::algorithms
