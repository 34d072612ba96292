#include <fusile/npy.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "base/fail.hpp"
#include "io/files.hpp"
#include "io/names.hpp"
#include "io/npy_contents.hpp"

// .npy files that are read and written in pieces.
namespace fusile::core {
namespace {

constexpr std::int64_t copied_bytes = 16 << 20;

io::npy_header header_of(const io::input_file& file) {
  std::string start(std::min<std::uint64_t>(file.size(), io::npy_start_bytes), '\0');
  file.read(0, std::as_writable_bytes(std::span(start)));
  io::npy_header header = io::checked_npy_header(file.size(), start);
  if (header.lengths.empty()) throw error("it holds a 0-d array, which has no rows; use load");
  return header;
}

shape with_rows(shape lengths, std::int64_t rows) {
  lengths[0] = rows;
  return lengths;
}

void check_continues(const io::npy_header& header, const array& rows) {
  if (rows.dtype() != header.type || with_rows(rows.shape(), header.lengths[0]) != header.lengths) {
    fail("rows of {} {} do not continue {} {}", rows.dtype(), rows.shape(), header.type,
         header.lengths);
  }
}

}  // namespace

struct npy_reader::source {
  explicit source(const std::string& its_path)
      : path(its_path), file(its_path), header(header_of(file)) {}

  std::string path;
  io::input_file file;
  io::npy_header header;
};

npy_reader::npy_reader(const std::string& path)
    : source_(
          io::naming("npy_reader:", path, [&] { return std::make_shared<const source>(path); })) {}

const shape& npy_reader::shape() const { return source_->header.lengths; }
dtype npy_reader::dtype() const { return source_->header.type; }

array npy_reader::read(std::int64_t first_row, std::int64_t row_count, const device& where) const {
  return io::naming("npy_reader:", source_->path, [&] {
    const std::int64_t rows = shape()[0];
    if (first_row < 0 || first_row > rows || row_count < 0) {
      fail("{} rows from row {} are out of range for shape {}", row_count, first_row, shape());
    }
    io::npy_header part = source_->header;
    part.lengths[0] = std::min(row_count, rows - first_row);
    // In Fortran order each column has its own piece of the rows.
    const std::int64_t columns = with_rows(shape(), 1).elements();
    const std::uint64_t step = size_of(dtype()) * (part.fortran_order ? 1 : columns);
    const std::uint64_t piece = part.lengths[0] * step;
    const auto fill = [&](std::span<std::byte> bytes) {
      for (std::uint64_t number = 0; number * piece < bytes.size(); ++number) {
        source_->file.read(part.data_offset + (number * rows + first_row) * step,
                           bytes.subspan(number * piece, piece));
      }
    };
    return io::decode_elements(part, fill, where);
  });
}

struct npy_writer::draft {
  explicit draft(const std::string& path) : next(path) {}

  io::replacement next;
  /// Of the rows so far. A header is equally long for any number of them.
  std::optional<io::npy_header> header;
};

npy_writer::npy_writer(const std::string& path, write_mode mode)
    : path_(path),
      draft_(io::naming("npy_writer:", path, [&] { return std::make_unique<draft>(path); })) {
  if (mode == write_mode::replace || !draft_->next.has_old_file()) return;
  const npy_reader old(path);
  const auto row_bytes =
      static_cast<std::int64_t>(io::data_bytes(old.dtype(), with_rows(old.shape(), 1)));
  const std::int64_t step =
      row_bytes == 0 ? old.shape()[0] + 1 : std::max<std::int64_t>(copied_bytes / row_bytes, 1);
  for (std::int64_t first = 0; first <= old.shape()[0]; first += step)
    append(old.read(first, step));
}

npy_writer::npy_writer(npy_writer&& other) noexcept = default;
npy_writer& npy_writer::operator=(npy_writer&& other) noexcept = default;
npy_writer::~npy_writer() = default;

void npy_writer::append(const array& rows) {
  io::naming("npy_writer:", path_, [&] {
    if (!draft_) throw error("it is closed");
    if (rows.ndim() == 0) throw error("a 0-d array has no rows; reshape it to (1)");
    io::npy_header header =
        draft_->header.value_or(io::npy_header{rows.dtype(), with_rows(rows.shape(), 0)});
    check_continues(header, rows);
    const std::uint64_t end = io::format_npy_header(header.type, header.lengths).size() +
                              io::data_bytes(header.type, header.lengths);
    const io::host_buffer data(io::data_bytes(rows.dtype(), rows.shape()), rows.device());
    rows.copy_to(data.bytes(), rows.dtype());

    // If the write throws, the draft goes with this.
    std::unique_ptr<draft> held = std::move(draft_);
    held->next.file().write(end, data.bytes());
    header.lengths[0] += rows.shape()[0];
    held->header = header;
    draft_ = std::move(held);
  });
}

std::string npy_writer::reserve(const shape& lengths, dtype type) {
  return io::naming("npy_writer:", path_, [&] {
    if (!draft_) throw error("it is closed");
    if (draft_->header) throw error("it has rows already, and only an empty one can reserve any");
    if (lengths.empty()) throw error("a 0-d array has no rows; reshape it to (1)");
    const std::string header = io::format_npy_header(type, lengths);
    const auto size = static_cast<off_t>(header.size() + io::data_bytes(type, lengths));
    const base::file_size_signal_guard guard;
    draft_->next.file().write(0, std::as_bytes(std::span(header)));
    base::check_system(ftruncate(draft_->next.file().number(), size) == 0);
    draft_->header = io::npy_header{type, lengths};
    return draft_->next.draft_path().string();
  });
}

void write_rows(const std::string& path, std::int64_t first_row, const array& rows) {
  io::naming("write_rows:", path, [&] {
    const io::npy_header header = header_of(io::input_file(path));
    if (header.fortran_order || header.swapped)
      throw error("it is not row-major in this machine's byte order; load and save it first");
    if (rows.ndim() == 0) throw error("a 0-d array has no rows; reshape it to (1)");
    check_continues(header, rows);
    const std::int64_t count = rows.shape()[0];
    if (first_row < 0 || first_row > header.lengths[0] - count)
      fail("{} rows from row {} are out of range for shape {}", count, first_row, header.lengths);

    const io::host_buffer data(io::data_bytes(header.type, rows.shape()), rows.device());
    rows.copy_to(data.bytes(), header.type);
    const base::descriptor file(path, O_WRONLY);
    file.write(
        header.data_offset + io::data_bytes(header.type, with_rows(header.lengths, first_row)),
        data.bytes());
    base::check_system(fsync(file.number()) == 0);
  });
}

void npy_writer::close() {
  io::naming("npy_writer:", path_, [&] {
    const std::unique_ptr<draft> held = std::move(draft_);
    if (!held) throw error("it is closed");
    if (!held->header)
      throw error("nothing was appended; for an empty file, append an array of no rows");
    const std::string header = io::format_npy_header(held->header->type, held->header->lengths);
    held->next.file().write(0, std::as_bytes(std::span(header)));
    held->next.commit();
  });
}

}  // namespace fusile::core
