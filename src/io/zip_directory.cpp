#include "io/zip_directory.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "io/names.hpp"

// The offsets of fields are those of PKWARE's APPNOTE.TXT, section 4.3.
namespace fusile::io {
namespace {

constexpr std::size_t header_bytes = 30;
constexpr std::size_t entry_bytes = 46;
constexpr std::size_t end_bytes = 22;
constexpr std::size_t zip64_end_bytes = 56;
constexpr std::size_t zip64_locator_bytes = 20;
constexpr std::size_t max_comment_bytes = 0xffff;

/// In a field of four bytes, this says that the number is in the Zip64 extra field.
constexpr std::uint64_t see_zip64 = 0xffff'ffff;

void require(bool is_sound) {
  if (!is_sound) throw error("the archive's directory is damaged");
}

std::string bytes_at(const input_file& file, std::uint64_t offset, std::size_t count) {
  require(offset <= file.size() && count <= file.size() - offset);
  std::string bytes(count, '\0');
  file.read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

std::uint64_t number_at(std::string_view record, std::size_t offset, std::size_t width) {
  require(offset + width <= record.size());
  std::uint64_t number = 0;
  for (std::size_t i = width; i-- > 0;) {
    number = number << 8 | static_cast<unsigned char>(record[offset + i]);
  }
  return number;
}

std::string read_directory(const input_file& file) {
  const std::size_t searched =
      std::min<std::uint64_t>(file.size(), zip64_locator_bytes + end_bytes + max_comment_bytes);
  const std::string tail = bytes_at(file, file.size() - searched, searched);
  const std::size_t end = tail.rfind("PK\5\6", tail.size() - end_bytes);
  require(end != std::string::npos);
  const std::size_t locator = end - zip64_locator_bytes;
  if (end < zip64_locator_bytes || tail.substr(locator, 4) != "PK\6\7") {
    return bytes_at(file, number_at(tail, end + 16, 4), number_at(tail, end + 12, 4));
  }
  const std::string zip64_end = bytes_at(file, number_at(tail, locator + 8, 8), zip64_end_bytes);
  return bytes_at(file, number_at(zip64_end, 48, 8), number_at(zip64_end, 40, 8));
}

std::uint64_t header_offset(std::string_view entry, std::string_view extra_fields) {
  if (const std::uint64_t offset = number_at(entry, 42, 4); offset != see_zip64) return offset;
  constexpr std::uint64_t zip64_tag = 1;
  std::size_t at = 0;
  while (number_at(extra_fields, at, 2) != zip64_tag) at += 4 + number_at(extra_fields, at + 2, 2);
  // Whichever of the two sizes are too large for their own fields come first.
  for (const std::size_t size_field : {20, 24}) {
    if (number_at(entry, size_field, 4) == see_zip64) at += 8;
  }
  return number_at(extra_fields, at + 4, 8);
}

}  // namespace

void check_member_names(const input_file& archive) {
  const std::string directory = read_directory(archive);
  for (std::string_view rest = directory; !rest.empty();) {
    const std::size_t name_size = number_at(rest, 28, 2);
    const std::size_t extra_size = number_at(rest, 30, 2);
    const std::size_t size = entry_bytes + name_size + extra_size + number_at(rest, 32, 2);
    require(size <= rest.size());
    const std::string_view name = rest.substr(entry_bytes, name_size);
    const std::uint64_t offset =
        header_offset(rest, rest.substr(entry_bytes + name_size, extra_size));

    const std::string header = bytes_at(archive, offset, header_bytes);
    require(header.starts_with("PK\3\4"));
    const std::string own_name = bytes_at(archive, offset + header_bytes, number_at(header, 26, 2));
    if (own_name != name) {
      throw error(fmt::format("the archive is damaged: its directory lists {} for the member {}",
                              in_quotes(name), in_quotes(own_name.substr(0, name.size() + 16))));
    }
    rest.remove_prefix(size);
  }
}

}  // namespace fusile::io
