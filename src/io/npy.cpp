#include <fusile/npy.hpp>

#include "io/files.hpp"
#include "io/names.hpp"
#include "io/npy_contents.hpp"

namespace fusile::core {

array load(const std::string& path, const device& where) {
  return io::naming("load:", path, [&] {
    const io::input_file file(path);
    std::uint64_t position = 0;
    const auto read = [&](std::span<std::byte> next) {
      file.read(position, next);
      position += next.size();
    };
    return io::decode_npy(file.size(), read, where);
  });
}

void save(const std::string& path, const array& values) {
  io::naming("save:", path, [&] {
    const io::host_buffer contents = io::encode_npy(values);
    io::replacement next(path);
    next.file().write(0, contents.bytes());
    next.commit();
  });
}

}  // namespace fusile::core
