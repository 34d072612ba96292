#include "runtime/device.hpp"

#include <ostream>

#include <fusile/pinned.hpp>

namespace fusile::core {

const std::string& device::id() const { return state_->facts().id; }
const std::string& device::name() const { return state_->facts().name; }
const std::string& device::api() const { return state_->facts().api; }
std::uint64_t device::memory() const { return state_->facts().memory; }
bool device::has_f64() const { return state_->facts().has_f64; }
bool device::flushes_subnormals() const { return state_->facts().flushes_subnormals; }
void device::set_memory_limit(std::uint64_t bytes) const { state_->set_memory_limit(bytes); }
void device::trim() const { state_->trim(); }

std::ostream& operator<<(std::ostream& out, const device& where) { return out << where.id(); }

}  // namespace fusile::core

namespace fusile::detail {

void* allocate_pinned(const device& where, std::size_t bytes) {
  return where.state().pin("pinned_allocator", bytes);
}

void free_pinned(const device& where, void* first) noexcept {
  where.state().unpin(static_cast<std::byte*>(first));
}

}  // namespace fusile::detail
