#include "io/zip_reader.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <zip.h>

#include "io/names.hpp"
#include "io/zip_directory.hpp"

namespace fusile::io {
namespace {

/// Deflate spends at least two bits on each run of at most 258 bytes.
constexpr std::uint64_t max_deflate_ratio = 1032;

/// Says what a file seems to be, if libzip finds no directory in it.
std::string mistaken_identity(const input_file& file) {
  std::string start(std::min<std::uint64_t>(file.size(), 6), '\0');
  file.read(0, std::as_writable_bytes(std::span(start)));
  if (start.empty()) return "the file is empty, and so no zip archive";
  if (start == "\x93NUMPY") return "it is a .npy file, not a zip archive; use load";
  if (start.starts_with("PK\3\4")) return "the zip archive is cut short, or its end is damaged";
  return "it is not a zip archive";
}

zip_t* open_archive(const input_file& file) {
  // libzip closes the descriptor that it is given, if it succeeds.
  const int copy = fcntl(file.number(), F_DUPFD_CLOEXEC, 0);
  base::check_system(copy >= 0);
  int code = 0;
  if (zip_t* opened = zip_fdopen(copy, 0, &code)) return opened;
  close(copy);
  if (code == ZIP_ER_NOZIP || file.size() == 0) throw error(mistaken_identity(file));
  zip_error_t cause;
  zip_error_init_with_code(&cause, code);
  const std::string message = zip_error_strerror(&cause);
  zip_error_fini(&cause);
  throw error(message);
}

std::string obstacle_to(const zip_stat_t& member) {
  if (member.encryption_method != ZIP_EM_NONE) return "it is encrypted";
  if (member.comp_method == ZIP_CM_DEFLATE || member.comp_method == ZIP_CM_STORE) return "";
  return fmt::format("it is compressed by method {}, and NumPy only stores or deflates",
                     member.comp_method);
}

/// Refuses sizes that `unclaimed` bytes of the file cannot back.
void check_claims(const zip_stat_t& member, std::uint64_t unclaimed) {
  const bool is_deflated = member.comp_method == ZIP_CM_DEFLATE;
  if (member.comp_size > unclaimed ||
      member.size > member.comp_size * (is_deflated ? max_deflate_ratio : 1)) {
    throw error(fmt::format("it claims {} bytes, packed in {}, which the archive does not hold",
                            member.size, member.comp_size));
  }
}

}  // namespace

zip_reader::zip_reader(const input_file& file) : archive_(open_archive(file), zip_discard) {
  if (file.size() == 0) throw error(mistaken_identity(file));
  check_member_names(file);
  // Counting down also catches members that share their bytes.
  std::uint64_t unclaimed = file.size();
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    zip_stat_t found;
    const char* raw_name = zip_get_name(archive_.get(), i, ZIP_FL_ENC_RAW);
    if (raw_name == nullptr || zip_stat_index(archive_.get(), i, 0, &found) != 0) {
      throw error(zip_strerror(archive_.get()));
    }
    // Any other name is in code page 437, which libzip has converted.
    const zip_member& member = members_.emplace_back(zip_member{
        is_utf8(raw_name) ? raw_name : found.name, found.index, found.size, obstacle_to(found)});
    if (!member.obstacle.empty()) continue;
    naming("member", member.name, [&] { check_claims(found, unclaimed); });
    unclaimed -= found.comp_size;
  }
}

void zip_reader::read(const zip_member& member,
                      const std::function<void(const byte_reader&)>& use) const {
  if (!member.obstacle.empty()) throw error(member.obstacle);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive_.get(), member.index, 0), zip_fclose);
  if (!file) throw error(zip_strerror(archive_.get()));

  std::uint64_t total = 0;
  const auto read_some = [&](std::span<std::byte> bytes) {
    // zlib counts in 32 bits.
    const zip_int64_t count =
        zip_fread(file.get(), bytes.data(), std::min<std::size_t>(bytes.size(), 1 << 30));
    if (count < 0) throw error(zip_file_strerror(file.get()));
    total += count;
    if (total > member.size || (count == 0 && total < member.size)) {
      throw error(fmt::format("it does not inflate to the {} bytes that it claims", member.size));
    }
    return static_cast<std::size_t>(count);
  };
  use([&](std::span<std::byte> bytes) {
    while (!bytes.empty()) bytes = bytes.subspan(read_some(bytes));
  });

  // libzip compares the checksum only at the end.
  std::array<std::byte, 4096> ignored{};
  while (read_some(ignored) > 0) continue;
}

}  // namespace fusile::io
