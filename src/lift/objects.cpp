#include "lift/objects.hpp"

#include <mutex>

#include "algorithms/vector_state.hpp"
#include "base/system.hpp"

namespace fusile::lift {
namespace {

/// Each cell is a register, and an index that varies chooses among all of them.
constexpr std::int64_t max_local_bytes = 4096;

}  // namespace

object_table::object_table(const program& code, std::size_t argument_words,
                           std::size_t result_words)
    : local_count_(code.locals.size() + 2) {
  for (const auto [bytes, alignment] : code.locals) {
    if (bytes > max_local_bytes)
      refuse("has a local variable of {} bytes; the most is {}", bytes, max_local_bytes);
    objects_.emplace_back(local_object{bytes, std::min<std::int64_t>(alignment, 8)});
  }
  for (const std::size_t words : {argument_words, result_words}) {
    objects_.emplace_back(local_object{8 * static_cast<std::int64_t>(words), 8});
  }
}

std::size_t object_table::number_of(host_object wanted) {
  for (std::size_t number = local_count_; number < objects_.size(); ++number) {
    const auto* known = std::get_if<host_object>(&objects_[number]);
    if (known != nullptr && *known == wanted) return number;
  }
  objects_.emplace_back(wanted);
  return objects_.size() - 1;
}

std::size_t object_table::number_of(vector_object wanted) {
  for (std::size_t number = local_count_; number < objects_.size(); ++number) {
    const auto* known = std::get_if<vector_object>(&objects_[number]);
    if (known != nullptr && known->source == wanted.source &&
        known->first_leaf == wanted.first_leaf && known->layout.size == wanted.layout.size) {
      return number;
    }
  }
  objects_.emplace_back(std::move(wanted));
  return objects_.size() - 1;
}

target object_table::locate(std::uintptr_t address, std::optional<std::int64_t>& position) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the functor held it as a pointer.
  if (const auto source = detail::exposed_around(reinterpret_cast<const void*>(address))) {
    const std::lock_guard held(source->state().lock);
    if (const auto& copy = source->state().on_host) {
      const std::uintptr_t offset = address - reinterpret_cast<std::uintptr_t>(copy->data());
      position = offset / copy->layout().size;
      return {number_of(vector_object{source.get(), copy->layout()}),
              static_cast<std::int64_t>(offset % copy->layout().size)};
    }
  }
  return {number_of(host_object{address})};
}

bool read_host(std::uintptr_t address, std::span<std::byte> bytes) {
  try {
    return base::read_own_memory(address, bytes);
  } catch (const error& problem) {
    refuse("captures a reference, which process_vm_readv cannot follow here ({}); capture by value",
           problem.what());
  }
}

}  // namespace fusile::lift
