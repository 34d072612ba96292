#include "lift/bitcode.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

#include <array>
#include <cstring>

#include "base/descriptor.hpp"
#include "lift/program.hpp"

namespace fusile::lift {
namespace {

using bytes = std::span<const std::byte>;

/// What fusile/detail/lifting.hpp puts in `.note.fusile`.
struct unit_note {
  Elf64_Nhdr header;
  std::array<char, 4> owner;
  std::uint64_t offset_of_bitcode;
  std::uint64_t unit;
};

bytes part_of(bytes all, std::uint64_t first, std::uint64_t count) {
  if (first > all.size() || count > all.size() - first) refuse("lies in a file that is damaged");
  return all.subspan(first, count);
}

template <class T>
T read_at(bytes all, std::uint64_t first) {
  T value;
  std::memcpy(&value, part_of(all, first, sizeof(T)).data(), sizeof(T));
  return value;
}

/// Empty if there is none.
bytes section_named(bytes file, std::string_view wanted) {
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  const auto section = [&](std::size_t number) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + number * sizeof(Elf64_Shdr));
  };
  for (std::size_t number = 0; number < header.e_shnum; ++number) {
    const Elf64_Shdr next = section(number);
    const std::uint64_t name = section(header.e_shstrndx).sh_offset + next.sh_name;
    if (name + wanted.size() < file.size() &&
        std::memcmp(&file[name], wanted.data(), wanted.size()) == 0 &&
        file[name + wanted.size()] == std::byte{0}) {
      return part_of(file, next.sh_offset, next.sh_size);
    }
  }
  return {};
}

/// A module is a magic number and then blocks, each headed by its kind and its length in words. The
/// string table comes last.
bytes module_at(bytes section, std::uint64_t first) {
  constexpr std::uint32_t magic = 0xDEC04342;
  constexpr std::uint32_t string_table = 23;
  if (read_at<std::uint32_t>(section, first) != magic) {
    refuse(
        "has no bitcode where its note points, as after a build with full -flto; use -flto=thin");
  }
  for (std::uint64_t end = first + 4;;) {
    const auto [head, words] = read_at<std::array<std::uint32_t, 2>>(section, end);
    end += 8 + std::uint64_t{4} * words;
    if ((head >> 2U & 0xFFU) == string_table) return part_of(section, first, end - first);
  }
}

}  // namespace

embedded_bitcode::embedded_bitcode(const void* unit) {
  Dl_info found{};
  link_map* loaded = nullptr;
  if (dladdr1(unit, &found, reinterpret_cast<void**>(&loaded), RTLD_DL_LINKMAP) == 0) {
    refuse("lies in no file that the loader knows");
  }
  const char* const path = *loaded->l_name != 0 ? loaded->l_name : "/proc/self/exe";
  bytes contents;
  try {
    const base::descriptor file(path, O_RDONLY);
    const auto size = static_cast<std::size_t>(file.status().st_size);
    void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
    base::check_system(start != MAP_FAILED);
    mapping_.reset(start, [size](void* mapped) { munmap(mapped, size); });
    contents = {static_cast<const std::byte*>(start), size};
  } catch (const error& problem) {
    refuse("lies in {}, which cannot be read: {}", path, problem.what());
  }

  const bytes code = section_named(contents, ".llvmbc");
  const bytes notes = section_named(contents, ".note.fusile");
  if (code.empty() || notes.empty()) {
    refuse(
        "has lost its bitcode, as llvm-strip and full -flto cause; use GNU strip, and -flto=thin");
  }
  for (std::size_t first = 0; first < notes.size(); first += sizeof(unit_note)) {
    const auto note = read_at<unit_note>(notes, first);
    if (note.unit + loaded->l_addr == reinterpret_cast<std::uintptr_t>(unit)) {
      own = module_at(code, note.offset_of_bitcode);
    }
  }
  if (own.empty()) refuse("lies in {}, which has changed since it was loaded", path);

  // Units that include no header of Fusile's have no note. The linker may pad between modules.
  for (std::size_t first = 0; first < code.size();) {
    if (code[first] == std::byte{0}) {
      ++first;
      continue;
    }
    const module next = module_at(code, first);
    if (next.data() != own.data()) others.push_back(next);
    first += next.size();
  }
}

}  // namespace fusile::lift
