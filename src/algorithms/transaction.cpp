#include <fusile/algorithms/transform.hpp>
#include <fusile/detail/vector_storage.hpp>
#include <fusile/views.hpp>

#include "algorithms/indexed.hpp"

namespace fusile::detail {

struct transaction::change {
  std::shared_ptr<vector_storage> target;
  selection part;
  columns values;
  std::optional<algorithms::checked_positions> positions;
};

namespace {

void write_regularly(vector_storage& target, const selection& part, columns values) {
  if (part.mask) values = choose(*part.mask, values, target.read(part));
  if (part.step < 0) {
    for (array& leaf : values) leaf = flip(leaf);
  }
  const std::int64_t last = part.first + part.step * (part.count - 1);
  const auto [least, greatest] = std::minmax(part.first, last);
  if (greatest - least < part.count) return target.write(least, values);

  columns whole = target.read_all(part.call);
  for (std::size_t leaf = 0; leaf < whole.size(); ++leaf) {
    whole[leaf].set({range(least, greatest + 1, std::abs(part.step))}, values[leaf]);
  }
  target.write(0, whole);
}

}  // namespace

void transaction::add(const std::shared_ptr<vector_storage>& target, const selection& part,
                      const columns& values) {
  target->check(part, "the output");
  if (part.count == 0) return;
  change next{target, part, call_site(part).converted(values, target->types()), {}};
  if (part.indices) next.positions = algorithms::check_positions(part, target->size());
  changes_.push_back(std::make_shared<change>(std::move(next)));
}

void transaction::commit() {
  for (const auto& next : std::exchange(changes_, {})) {
    if (next->positions) {
      algorithms::scatter(next->part.call, *next->target, *next->positions, next->values);
    } else {
      write_regularly(*next->target, next->part, std::move(next->values));
    }
  }
}

}  // namespace fusile::detail
