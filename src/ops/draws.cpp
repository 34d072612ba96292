#include "ops/draws.hpp"

#include <utility>

#include <fusile/elementwise.hpp>

#include "base/fail.hpp"
#include "ops/deferred_checks.hpp"
#include "ops/primitives.hpp"

namespace fusile::ops {

void check_draws(const char* call, const array& fresh, const traced_function& f,
                 const columns& inputs) {
  for (const draw_check& check : f.draws) {
    const traced_function indices{{check.greatest_index, f.closure.parameters}, f.tables};
    const array greatest = map(call, indices, inputs).front();
    add_check(
        fresh, where(greatest < check.size, 0, greatest), [size = check.size](std::uint64_t index) {
          if (std::cmp_less(index, size)) return std::string();
          return fmt::format(
              "reservation: index {} is out of range for {} draws; reserve one for each index",
              static_cast<std::int64_t>(index), size);
        });
  }
}

void refuse_draws(const traced_function& f) {
  if (f.draws.empty()) return;
  fail(
      "reservation: this operator or comparator cannot draw, since its indices could not be "
      "checked; draw in a transform or a transform_iterator");
}

}  // namespace fusile::ops
