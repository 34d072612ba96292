#include "store.hpp"

#include <array>
#include <bit>

#include "entropy.hpp"
#include "protocol/values.hpp"

namespace fusile::nu {
namespace {

struct handle_data {
  std::uint64_t token;
  std::uint64_t serial;
};

using handle_bytes = std::array<std::uint8_t, sizeof(handle_data)>;

}  // namespace

bool is_matrix(const item& value) {
  return value.find("Custom") != nullptr && type_of(value) == matrix_type;
}

store::store() : token_(entropy()) {}

item store::keep(named_matrix kept) {
  std::unique_lock lock(mutex_);
  const handle_data data{token_, next_serial_++};
  arrays_.emplace(data.serial, std::move(kept));
  lock.unlock();

  item::list bytes;
  bytes.reserve(sizeof data);
  for (const std::int64_t byte : std::bit_cast<handle_bytes>(data)) bytes.emplace_back(byte);
  return item::map{{"type", "PluginCustomValue"},
                   {"name", matrix_type},
                   {"data", std::move(bytes)},
                   {"notify_on_drop", true}};
}

named_matrix store::find(const item& handle, span at) const {
  const std::optional<std::uint64_t> serial = serial_of(handle);
  if (!serial) {
    refuse(at, "this vulkan matrix is from before the plugin restarted, and its data is gone");
  }
  const std::scoped_lock lock(mutex_);
  const auto found = arrays_.find(*serial);
  if (found == arrays_.end()) refuse(at, "this vulkan matrix was freed already");
  return found->second;
}

named_matrix store::named(const item& value) const {
  if (is_matrix(value)) return find(value.payload()["val"], span_of(value));
  pass_on_error(value);
  refuse(span_of(value), "expected a vulkan matrix, found {}; `vulkan matrix from-nu` makes one",
         type_of(value));
}

void store::release(const item& handle) {
  if (const std::optional<std::uint64_t> serial = serial_of(handle)) {
    const std::scoped_lock lock(mutex_);
    arrays_.erase(*serial);
  }
}

std::size_t store::size() const {
  const std::scoped_lock lock(mutex_);
  return arrays_.size();
}

std::optional<std::uint64_t> store::serial_of(const item& handle) const {
  const auto& sent = handle["data"].as<item::list>();
  handle_bytes bytes{};
  if (sent.size() != bytes.size()) return std::nullopt;
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = sent[i].integer();
  const auto data = std::bit_cast<handle_data>(bytes);
  return data.token == token_ ? std::optional(data.serial) : std::nullopt;
}

}  // namespace fusile::nu
