#include <fusile/mpi/creation.hpp>

#include "rows.hpp"

namespace fusile::mpi {
namespace {

using namespace detail;

/// The host holds so much of a part at a time.
constexpr std::int64_t piece_bytes = 256 << 20;

}  // namespace

array load(const std::string& path, const communicator& ranks, const device& where) {
  core::array own;
  ranks.state().together("load", [&] {
    const npy_reader file(path);
    const row_range rows = own_rows(*even_partition(ranks, file.shape()[0]));
    own = file.read(rows.first, rows.count(), where);
  });
  return from_local(own, ranks);
}

void save(const std::string& path, const array& values) {
  const char* call = "save";
  if (!values.parts()) {
    const communicator world;
    return world.state().together(call, [&] {
      if (world.rank() == 0) core::save(path, values.local());
    });
  }
  group& ranks = group_of(values);
  std::optional<npy_writer> writer;
  std::string unfinished;
  ranks.together(call, [&] {
    if (ranks.rank() == 0)
      unfinished = writer.emplace(path).reserve(values.shape(), values.dtype());
  });
  unfinished = ranks.from_rank(0, unfinished);
  ranks.together(call, [&] {
    const core::array& own = values.local();
    if (own.size() == 0) return;
    const std::int64_t rows = own.shape()[0];
    const auto row_bytes = static_cast<std::int64_t>(own.size() / rows * size_of(own.dtype()));
    const std::int64_t step = std::max<std::int64_t>(piece_bytes / row_bytes, 1);
    for (std::int64_t first = 0; first < rows; first += step)
      write_rows(unfinished, values.first_row() + first,
                 rows_of(own, {first, std::min(first + step, rows)}));
  });
  ranks.together(call, [&] {
    if (writer) writer->close();
  });
}

}  // namespace fusile::mpi
