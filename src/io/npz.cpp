#include <fusile/npz.hpp>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "io/names.hpp"
#include "io/zip_reader.hpp"
#include "io/zip_writer.hpp"

namespace fusile::io {
namespace {

constexpr std::string_view suffix = ".npy";

std::string array_name(const zip_member& member) {
  return member.name.substr(
      0, member.name.size() - (member.name.ends_with(suffix) ? suffix.size() : 0));
}

/// Whether the member is damaged unless it is a .npy file. Beside each file, macOS archives its
/// attributes as `._NAME`.
bool is_named_as_npy(const zip_member& member) {
  return member.name.ends_with(suffix) &&
         !member.name.substr(member.name.rfind('/') + 1).starts_with("._");
}

/// A member's array, or why it is passed over.
struct member_contents {
  std::optional<array> values;
  std::string reason;
};

member_contents read_member(const zip_reader& archive, const zip_member& member,
                            const device& where) {
  if (member.name.ends_with('/')) return {.reason = "it is a folder"};
  if (!member.obstacle.empty() && !is_named_as_npy(member)) return {.reason = member.obstacle};
  member_contents found;
  // The checksum tells a sound member of another type from an array with a damaged header.
  archive.read(member, [&](const byte_reader& read) {
    try {
      found.values = decode_npy(member.size, read, where);
    } catch (const unsupported_contents& cause) {
      found.reason = cause.what();
    } catch (const not_npy&) {
      if (is_named_as_npy(member)) throw;
      found.reason = "it is not a .npy file";
    }
  });
  return found;
}

/// Reads the members with these names, or all of them if that is null.
named_arrays read_npz(const std::string& path, const std::vector<std::string>* names,
                      const device& where) {
  const input_file file(path);
  const zip_reader archive(file);
  named_arrays arrays;
  for (const zip_member& member : archive.members()) {
    const std::string name = array_name(member);
    if (names != nullptr && std::ranges::count(*names, name) == 0) continue;
    naming("member", member.name, [&] {
      const member_contents found = read_member(archive, member, where);
      if (!found.values) {
        arrays.passed_over.emplace(name, found.reason);
      } else if (!arrays.emplace(name, *found.values).second) {
        throw error("an earlier member has the same name");
      }
    });
  }
  if (names == nullptr) return arrays;

  for (const std::string& name : *names) {
    if (arrays.contains(name)) continue;
    if (arrays.passed_over.contains(name)) {
      throw error(fmt::format("member {}: {}", in_quotes(name), arrays.passed_over.at(name)));
    }
    constexpr std::size_t most_listed = 20;
    const std::vector<zip_member>& all = archive.members();
    std::string present;
    for (std::size_t i = 0; i < std::min(all.size(), most_listed); ++i) {
      present += (i == 0 ? "; it has " : ", ") + in_quotes(array_name(all[i]));
    }
    throw error(fmt::format("it has no member {}{}{}", in_quotes(name), present,
                            all.size() > most_listed ? ", and more" : ""));
  }
  return arrays;
}

void write_npz(const std::string& path, const named_arrays& arrays) {
  std::vector<host_buffer> contents;
  std::vector<zip_entry> entries;
  for (const auto& named : arrays) {
    naming("array", named.first, [&] {
      const std::string name = named.first + std::string(suffix);
      check_entry_name(name);
      entries.push_back({name, contents.emplace_back(encode_npy(named.second)).bytes()});
    });
  }
  replacement next(path);
  write_zip(next.file(), entries);
  next.commit();
}

void refuse_if_passed_over(const named_arrays& arrays, const std::string& name) {
  const auto found = arrays.passed_over.find(name);
  if (found == arrays.passed_over.end() || arrays.contains(name)) return;
  throw error(fmt::format("load_npz passed over member {}: {}", in_quotes(name), found->second));
}

}  // namespace
}  // namespace fusile::io

namespace fusile::core {

const array& named_arrays::at(const std::string& name) const {
  io::refuse_if_passed_over(*this, name);
  if (!contains(name)) throw std::out_of_range("at: no array is named " + io::in_quotes(name));
  return map::at(name);
}

array& named_arrays::at(const std::string& name) {
  std::as_const(*this).at(name);
  return map::at(name);
}

array& named_arrays::operator[](const std::string& name) {
  io::refuse_if_passed_over(*this, name);
  return map::operator[](name);
}

named_arrays load_npz(const std::string& path, const device& where) {
  return io::naming("load_npz:", path, [&] { return io::read_npz(path, nullptr, where); });
}

named_arrays load_npz(const std::string& path, const std::vector<std::string>& names,
                      const device& where) {
  return io::naming("load_npz:", path, [&] { return io::read_npz(path, &names, where); });
}

void save_npz(const std::string& path, const named_arrays& arrays) {
  io::naming("save_npz:", path, [&] { io::write_npz(path, arrays); });
}

}  // namespace fusile::core
