#include <cstdlib>
#include <cstring>

#include <fusile/creation.hpp>
#include <fusile/views.hpp>

#include "io/npy_contents.hpp"
#include "io/npy_header.hpp"

// Feeds the .npy reader any bytes. Stand-ins replace all that lies behind it.

class fusile::runtime::device {};

fusile::io::host_buffer::host_buffer(std::size_t size, const device& /*user*/)
    : data_(static_cast<std::byte*>(std::malloc(size)), std::free), size_(size) {}

namespace fusile::core {

const std::string& device::id() const {
  static const std::string name = "fuzz";
  return name;
}

/// No bound, so that only the file's size keeps the reader from taking memory.
std::uint64_t device::memory() const { return UINT64_MAX; }

// Only the writer calls these.
core::device array::device() const { std::abort(); }
dtype array::dtype() const { std::abort(); }
shape array::shape() const { std::abort(); }
void array::copy_to(std::span<std::byte> /*destination*/, core::dtype /*type*/) const {
  std::abort();
}

array transpose(const array& x) { return x; }

array from_bytes(std::span<const std::byte> bytes, const shape& lengths, dtype type,
                 const device& /*where*/) {
  if (bytes.size() != io::data_bytes(type, lengths)) std::abort();
  const io::npy_header again = io::parse_npy_header(io::format_npy_header(type, lengths));
  if (again.type != type || again.lengths != lengths) std::abort();
  return {};
}

}  // namespace fusile::core

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::span rest(data, size);
  const auto read = [&](std::span<std::byte> next) {
    if (next.size() > rest.size()) std::abort();
    if (!next.empty()) std::memcpy(next.data(), rest.data(), next.size());
    rest = rest.subspan(next.size());
  };
  fusile::runtime::device stand_in;
  try {
    fusile::io::decode_npy(size, read, fusile::device(stand_in));
  } catch (const fusile::error& refusal) {
    // A file's own bytes must not reach a terminal as control codes.
    for (const char c : std::string_view(refusal.what())) {
      if (c < ' ' || c > '~') std::abort();
    }
  }
  return 0;
}
