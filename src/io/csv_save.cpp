#include <algorithm>
#include <cmath>

#include <fusile/csv.hpp>
#include <fusile/evaluation.hpp>

#include "base/fail.hpp"
#include "io/csv_cells.hpp"
#include "io/csv_parser.hpp"
#include "io/files.hpp"
#include "io/names.hpp"

namespace fusile::io {
namespace {

constexpr std::int64_t piece_elements = 1 << 18;

std::string header_of(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    if (!is_utf8(name) || name.find('\0') != std::string::npos)
      fail("the column name {} is not text in UTF-8", in_quotes(name));
    // Any separator that a reader may guess could otherwise start a cell with a formula.
    const bool needs_quotes = name.find_first_of(",;|\t\"\r\n") != std::string::npos ||
                              name.starts_with(' ') || name.ends_with(' ');
    const std::string guarded =
        guarded_name(name.empty() ? fmt::format("col{}", &name - names.data()) : name);
    text += (needs_quotes ? quoted_cell(guarded) : guarded) + ',';
  }
  text.back() = '\n';
  return text;
}

/// NaN is written out, since a row of empty cells would be a blank one.
template <class T>
std::string rows_of(const array& values) {
  const std::int64_t width = values.shape()[1];
  fmt::memory_buffer text;
  for (std::int64_t count = 0; const T number : values.to_vector<T>()) {
    if (std::isnan(number)) {
      text.append(std::string_view("NaN"));
    } else {
      fmt::format_to(fmt::appender(text), "{}", number);
    }
    text.push_back(++count % width == 0 ? '\n' : ',');
  }
  return fmt::to_string(text);
}

auto writer_for(dtype type) {
  if (is_float(type)) return type == f64 ? rows_of<double> : rows_of<float>;
  return type == u64 ? rows_of<std::uint64_t> : rows_of<std::int64_t>;
}

void save_table(const std::string& path, const table& contents) {
  const array& values = contents.values;
  const std::int64_t width = std::ssize(contents.names);
  if (values.ndim() != 2 || values.shape()[1] != width || width == 0) {
    fail("there are {} names for shape {}; it must be a matrix with a name for each column", width,
         values.shape());
  }
  if (is_complex(values.dtype()))
    fail("a cell cannot hold {}; give its parts a column each", values.dtype());
  const std::string header = header_of(contents.names);
  eval(values);

  replacement next(path);
  std::uint64_t end = 0;
  const auto append = [&](std::string_view text) {
    next.file().write(std::exchange(end, end + text.size()), std::as_bytes(std::span(text)));
  };
  append(header);
  const std::int64_t step = std::max<std::int64_t>(piece_elements / width, 1);
  for (std::int64_t first = 0; first < values.shape()[0]; first += step)
    append(writer_for(values.dtype())(values[range(first, first + step)]));
  next.commit();
}

}  // namespace
}  // namespace fusile::io

void fusile::core::save_csv(const std::string& path, const table& contents) {
  io::naming("save_csv:", path, [&] { io::save_table(path, contents); });
}
