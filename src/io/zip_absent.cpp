#include <fusile/error.hpp>

#include "io/zip_reader.hpp"
#include "io/zip_writer.hpp"

// Archives, in a build without libzip.
namespace fusile::io {
namespace {

[[noreturn]] void refuse() {
  throw error("Fusile was built without libzip; install it and build again, or use .npy files");
}

}  // namespace

zip_reader::zip_reader(const input_file& /*file*/) : archive_(nullptr, nullptr) { refuse(); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
void zip_reader::read(const zip_member& /*member*/,
                      const std::function<void(const byte_reader&)>& /*use*/) const {
  refuse();
}

void check_entry_name(std::string_view /*name*/) { refuse(); }

void write_zip(const base::descriptor& /*file*/, const std::vector<zip_entry>& /*entries*/) {
  refuse();
}

}  // namespace fusile::io
