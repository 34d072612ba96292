#include "lift/state.hpp"

#include <utility>

namespace fusile::lift {
namespace {

/// A fault is the number of its site, from 1, above these bits of an index.
constexpr int index_bits = 44;

}  // namespace

std::string describe_fault(std::span<const fault_site> sites, std::uint64_t fault) {
  const fault_site& site = sites[(fault >> index_bits) - 1];
  const std::int64_t index =
      static_cast<std::int64_t>(fault << (64 - index_bits)) >> (64 - index_bits);
  return site.has_index ? fmt::format("{}, at index {}", site.message, index) : site.message;
}

std::size_t state::add_cells(std::size_t count) {
  cells_.resize(cells_.size() + count);
  return cells_.size() - count;
}

void state::set(std::size_t cell, datum contents) {
  changes_.try_emplace(cell, std::exchange(cells_[cell], std::move(contents)));
}

state::changes state::watch(const std::function<void()>& body) {
  changes outer = std::exchange(changes_, {});
  body();
  outer.insert(changes_.begin(), changes_.end());
  return std::exchange(changes_, std::move(outer));
}

void state::fail_if(const datum& condition, std::string message, std::optional<value> index) {
  const datum is_first = out_.both(condition, has_not_failed());
  if (is_first.is(false)) return;
  sites_.push_back({std::move(message), index.has_value()});
  const std::uint64_t site = std::uint64_t{sites_.size()} << index_bits;
  const datum described =
      index ? computed((*index & ((std::uint64_t{1} << index_bits) - 1)) | site) : literal(site);
  set(1, out_.choose(is_first, described, fault()));
  set(0, out_.both(has_not_failed(), out_.negation(condition)));
}

}  // namespace fusile::lift
