#include <algorithm>
#include <map>
#include <mutex>

#include <fusile/detail/host_mapping.hpp>

#include "algorithms/page_faults.hpp"
#include "algorithms/vector_state.hpp"
#include "base/fail.hpp"
#include "ops/deferred_checks.hpp"

namespace fusile::detail {
namespace {

using algorithms::host_copy;

/// A transfer of this many elements costs little more than one of a single element.
constexpr std::int64_t least_fetch = 4096;

struct exposure {
  std::size_t bytes;

  /// One of the two is null.
  std::shared_ptr<vector_storage> vector;
  host_copy::memory untyped;
};

/// By their first address. Its lock is taken after a vector's, never before.
struct exposures : std::map<const std::byte*, exposure, std::less<>> {
  /// The one that has this address or ends just before it.
  iterator around(const std::byte* address) {
    const auto next = upper_bound(address);
    if (next == begin()) return end();
    const auto found = std::prev(next);
    return std::less_equal<>()(address, found->first + found->second.bytes) ? found : end();
  }

  std::mutex lock;
};

/// Never destroyed, since static vectors leave it as the program ends.
exposures& exposed() {
  static auto& all = *new exposures;
  return all;
}

host_copy& host_copy_of(vector_state& vector, const element_layout& layout) {
  if (!vector.on_host) {
    vector.on_host = std::make_shared<host_copy>(layout, vector.elements.outline().capacity());
  }
  return *vector.on_host;
}

std::shared_ptr<vector_storage> typed(const exposure& block, const element_layout& layout) {
  const auto count = static_cast<std::int64_t>(block.bytes / layout.size);
  auto made = std::make_shared<vector_storage>(layout.types, default_device());
  made->resize("device_ptr", count);
  made->state().on_host = std::make_shared<host_copy>(layout, count, block.untyped);
  made->state().on_host->is_exposed = true;
  return made;
}

bool restore_at(const void* address) {
  const std::shared_ptr<vector_storage> source = exposed_around(address);
  if (!source) return false;
  vector_state& vector = source->state();
  const std::lock_guard held(vector.lock);
  if (vector.on_host) vector.on_host->restore("raw_pointer_cast", vector.elements);
  return true;
}

}  // namespace

std::shared_ptr<vector_storage> exposed_around(const void* address) {
  const std::lock_guard listing(exposed().lock);
  const auto found = exposed().around(static_cast<const std::byte*>(address));
  return found == exposed().end() ? nullptr : found->second.vector;
}

host_mapping::host_mapping(std::shared_ptr<vector_storage> source, const element_layout& layout)
    : source_(std::move(source)) {
  vector_state& vector = source_->state();
  const std::lock_guard held(vector.lock);
  host_copy& copy = host_copy_of(vector, layout);
  copy.restore("device_vector", vector.elements);
  copy.is_shared = ++copy.mappings > 1 || copy.is_shared;
  copy_ = vector.on_host;
  elements_ = copy.data();
}

host_mapping::~host_mapping() {
  vector_state& vector = source_->state();
  const std::lock_guard held(vector.lock);
  if (--copy_->mappings > 0 || copy_->is_exposed || copy_ != vector.on_host) return;
  try {
    if (keeps_writes_ || copy_->is_shared) {
      copy_->send("device_vector", vector.elements, 0, vector.size);
    }
    vector.drop_host_copy();
  } catch (const std::exception&) {
    // The writes stay in the host copy. The next use on the device sends them, or throws.
    copy_->is_shared = true;
  }
}

void host_mapping::reach(const char* call, std::int64_t position) {
  vector_state& vector = source_->state();
  const std::lock_guard held(vector.lock);
  const std::int64_t size = vector.size;
  if (position < 0 || position >= size) {
    fail("{}: element {} is outside a vector of {}", call, position, size);
  }
  if (copy_ != vector.on_host) fail("{}: a vector grew while this call was using it", call);

  if (!copy_->holds(position)) {
    // The span at least doubles each time, so a walk over n elements waits log n times.
    std::int64_t margin = std::max(copy_->end() - copy_->begin(), least_fetch);
    const bool goes_down = position < copy_->begin();
    const auto wanted = [&] {
      return goes_down ? std::pair(std::max<std::int64_t>(position - margin, 0), position + 1)
                       : std::pair(position, std::min(position + margin + 1, size));
    };
    const auto is_readable = [&](std::pair<std::int64_t, std::int64_t> ends) {
      return std::ranges::all_of(
          vector.elements.for_reading().read(call, ends.first, ends.second - ends.first),
          [&](const array& leaf) { return ops::passes_checks(call, leaf); });
    };
    while (margin > 0 && !is_readable(wanted())) margin /= 2;
    copy_->extend(call, vector.elements, wanted().first, wanted().second);
  }
  begin_ = copy_->begin();
  end_ = copy_->end();
}

void* expose(const std::shared_ptr<vector_storage>& source, const element_layout& layout,
             bool on_demand) {
  vector_state& vector = source->state();
  const std::lock_guard held(vector.lock);
  if (on_demand && !vector.on_host) {
    algorithms::handle_page_faults(restore_at);
    vector.on_host = host_copy::absent(layout, vector.elements.outline().capacity());
  }
  host_copy& copy = host_copy_of(vector, layout);
  if (!on_demand) copy.restore("raw_pointer_cast", vector.elements);
  if (!copy.is_exposed) {
    if (!copy.is_absent()) copy.extend("raw_pointer_cast", vector.elements, 0, vector.size);
    const std::lock_guard listing(exposed().lock);
    exposed().emplace(copy.data(), exposure{copy.capacity() * layout.size, source});
    copy.is_exposed = true;
  }
  return copy.data();
}

void* expose_untyped(std::size_t bytes) {
  const host_copy::memory block(new std::byte[bytes + 1]());
  const std::lock_guard listing(exposed().lock);
  exposed().emplace(block.get(), exposure{bytes, nullptr, block});
  return block.get();
}

std::optional<std::pair<std::shared_ptr<vector_storage>, std::int64_t>> exposed_at(
    const void* address, const element_layout& layout) {
  const auto* wanted = static_cast<const std::byte*>(address);
  const std::lock_guard listing(exposed().lock);
  const auto found = exposed().around(wanted);
  if (found == exposed().end() || (wanted - found->first) % layout.size != 0) return {};
  exposure& block = found->second;
  if (!block.vector) block = {block.bytes, typed(block, layout)};
  if (block.vector->types() != layout.types) return {};
  return {{block.vector, (wanted - found->first) / layout.size}};
}

bool release_exposed(const void* address) {
  std::unique_lock listing(exposed().lock);
  const auto taken = exposed().extract(static_cast<const std::byte*>(address));
  listing.unlock();
  if (taken && taken.mapped().vector) taken.mapped().vector->release();
  return !taken.empty();
}

void forget_exposed(const void* address) noexcept {
  const std::lock_guard listing(exposed().lock);
  exposed().erase(static_cast<const std::byte*>(address));
}

}  // namespace fusile::detail
