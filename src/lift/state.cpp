#include "lift/state.hpp"

#include <utility>

namespace fusile::lift {
namespace {

/// A fault is the number of its site, from 1, above these bits of an index.
constexpr int max_index_bits = 44;

}  // namespace

std::string describe_fault(std::span<const fault_site> sites, std::uint64_t fault) {
  const auto& [message, index_bits] = sites[(fault >> max_index_bits) - 1];
  if (index_bits == 0) return message;
  const int spare = 64 - index_bits;
  return fmt::format("{}, at index {}", message,
                     static_cast<std::int64_t>(fault << spare) >> spare);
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

datum state::fault() const {
  return out_.choose(has_not_failed(), literal(std::uint64_t{0}), cells_[1]);
}

void state::fail_if(const datum& condition, std::string message, std::optional<value> index) {
  if (out_.both(condition, has_not_failed()).is(false)) return;
  const int index_bits = !index ? 0 : index->type() == u32 ? 32 : max_index_bits;
  sites_.push_back({std::move(message), index_bits});
  const std::uint64_t site = std::uint64_t{sites_.size()} << max_index_bits;
  const datum described =
      index ? computed((cast(u64, *index) & ((std::uint64_t{1} << index_bits) - 1)) | site)
            : literal(site);
  set(1, out_.choose(has_not_failed(), described, cells_[1]));
  set(0, out_.both(has_not_failed(), out_.negation(condition)));
}

}  // namespace fusile::lift
