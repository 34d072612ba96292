#include "io/zip_writer.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <memory>

#include <zip.h>

#include "io/names.hpp"

namespace fusile::io {
namespace {

/// Where libzip writes. Given a path, it would write a temporary file of its own and rename that.
class destination {
 public:
  explicit destination(const base::descriptor& file) : file_(file) {}

  /// A `zip_source_callback`.
  static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& out = *static_cast<destination*>(self);
    try {
      return out.run(command, data, size);
    } catch (...) {
      out.failure_ = std::current_exception();
      zip_error_set(&out.status_, ZIP_ER_WRITE, EIO);
      return -1;
    }
  }

  /// Throws what a write threw, which could not pass through libzip.
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  zip_int64_t run(zip_source_cmd_t command, void* data, zip_uint64_t size) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&status_, data, size);
      case ZIP_SOURCE_TELL_WRITE: return position_;
      case ZIP_SOURCE_WRITE:
        file_.write(position_, {static_cast<const std::byte*>(data), size});
        position_ += size;
        end_ = std::max(end_, position_);
        return size;
      case ZIP_SOURCE_SEEK_WRITE:
        position_ = zip_source_seek_compute_offset(position_, end_, data, size, &status_);
        return position_ < 0 ? -1 : 0;
      // There is nothing to read, and the caller commits or discards the file.
      default: return 0;
    }
  }

  const base::descriptor& file_;
  zip_int64_t position_ = 0;
  zip_int64_t end_ = 0;
  zip_error_t status_{};
  std::exception_ptr failure_;
};

using archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

archive start_archive(destination& out) {
  source sink(zip_source_function_create(destination::serve, &out, nullptr), zip_source_free);
  archive started(sink ? zip_open_from_source(sink.get(), ZIP_TRUNCATE, nullptr) : nullptr,
                  zip_discard);
  if (!started) throw error("libzip could not start an archive");
  std::ignore = sink.release();  // The archive owns it.
  return started;
}

void check(const archive& zip, bool succeeded) {
  if (!succeeded) throw error(zip_strerror(zip.get()));
}

void add(const archive& zip, const zip_entry& entry) {
  source bytes(zip_source_buffer(zip.get(), entry.bytes.data(), entry.bytes.size(), /*freep=*/0),
               zip_source_free);
  check(zip, bytes != nullptr);
  const zip_int64_t index =
      zip_file_add(zip.get(), entry.name.c_str(), bytes.get(), ZIP_FL_ENC_GUESS);
  check(zip, index >= 0);
  std::ignore = bytes.release();  // The archive owns it.
  check(zip, zip_set_file_compression(zip.get(), index, ZIP_CM_STORE, 0) == 0);
}

}  // namespace

void check_entry_name(std::string_view name) {
  if (name.size() > 0xffff) throw error("a name in a zip archive has at most 65535 bytes");
  // libzip would not mark a name with any other control character as UTF-8.
  const auto is_control = [](unsigned char c) {
    return c < ' ' && c != '\t' && c != '\n' && c != '\r';
  };
  if (!is_utf8(name) || std::ranges::any_of(name, is_control)) {
    throw error("a name must be UTF-8 text, with no control characters but tabs and line breaks");
  }
}

void write_zip(const base::descriptor& file, const std::vector<zip_entry>& entries) {
  if (entries.empty()) {
    // libzip writes no archive without members. Such a one is only its closing record.
    constexpr std::array<char, 22> closing_record{'P', 'K', 5, 6};
    file.write(0, std::as_bytes(std::span(closing_record)));
    return;
  }
  destination out(file);
  archive zip = start_archive(out);
  for (const zip_entry& entry : entries) add(zip, entry);
  const bool is_closed = zip_close(zip.get()) == 0;
  if (is_closed) std::ignore = zip.release();  // Closing freed it.
  out.rethrow_failure();
  check(zip, is_closed);
}

}  // namespace fusile::io
