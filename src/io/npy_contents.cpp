#include "io/npy_contents.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <fusile/creation.hpp>
#include <fusile/views.hpp>

namespace fusile::io {
namespace {

array to_array(const npy_header& header, std::span<std::byte> bytes, const device& where) {
  const std::size_t width = size_of(component_type(header.type));
  if (header.swapped) {
    for (std::size_t i = 0; i < bytes.size(); i += width) {
      std::ranges::reverse(bytes.subspan(i, width));
    }
  }
  if (!header.fortran_order) return from_bytes(bytes, header.lengths, header.type, where);
  std::vector<std::int64_t> reversed(header.lengths.begin(), header.lengths.end());
  std::ranges::reverse(reversed);
  return transpose(from_bytes(bytes, reversed, header.type, where));
}

}  // namespace

npy_header checked_npy_header(std::uint64_t size, std::string_view start) {
  npy_header header = parse_npy_header(start);
  const std::size_t needed = data_bytes(header.type, header.lengths);
  const std::uint64_t held = size - header.data_offset;
  if (needed > held) {
    throw error(fmt::format("the file is truncated: shape {} of {} needs {} bytes, and it holds {}",
                            to_string(header.lengths), to_string(header.type), needed, held));
  }
  return header;
}

array decode_elements(const npy_header& header, const byte_reader& fill, const device& where) {
  const std::size_t needed = data_bytes(header.type, header.lengths);
  if (needed > where.memory()) {
    throw out_of_memory(
        fmt::format("it needs {} bytes, and {} has {}", needed, where.id(), where.memory()));
  }
  const host_buffer data(needed, where);
  fill(data.bytes());
  return to_array(header, data.bytes(), where);
}

array decode_npy(std::uint64_t size, const byte_reader& read, const device& where) {
  std::string start(std::min<std::uint64_t>(size, npy_start_bytes), '\0');
  read(std::as_writable_bytes(std::span(start)));
  const npy_header header = checked_npy_header(size, start);
  const auto fill = [&](std::span<std::byte> bytes) {
    const std::string_view first = std::string_view(start).substr(header.data_offset, bytes.size());
    std::ranges::copy(std::as_bytes(std::span(first)), bytes.begin());
    read(bytes.subspan(first.size()));
  };
  return decode_elements(header, fill, where);
}

host_buffer encode_npy(const array& values) {
  const std::string header = format_npy_header(values.dtype(), values.shape());
  host_buffer contents(header.size() + data_bytes(values.dtype(), values.shape()), values.device());
  std::ranges::copy(std::as_bytes(std::span(header)), contents.bytes().begin());
  values.copy_to(contents.bytes().subspan(header.size()), values.dtype());
  return contents;
}

}  // namespace fusile::io
