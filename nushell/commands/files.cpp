#include "commands/files.hpp"

#include <filesystem>

#include <fusile/csv.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/views.hpp>

#include "columns.hpp"
#include "command.hpp"
#include "commands/conversion.hpp"

namespace fusile::nu {
namespace {

constexpr parameter path_argument{role::required, "path", "Filepath", "The file"};
constexpr parameter force_flag{role::flag, "force", nullptr, "Replace the file if it exists", 'f'};

/// The plugin's working directory is not the user's.
std::filesystem::path resolved_path(const call& made) {
  const std::filesystem::path given = to_text(made.positional(0));
  if (given.empty() || given.native().find('\0') != std::string::npos) {
    refuse(span_of(made.positional(0)), "a path cannot be empty or hold a NUL character");
  }
  return given.is_absolute() ? given : to_text(made.ask_value("GetCurrentDir")) / given;
}

outcome from_npy(const call& made) {
  const device where = made.device();
  const std::filesystem::path path = resolved_path(made);
  const array values = blaming(span_of(made.positional(0)), [&] { return load(path, where); });
  if (is_complex(values.dtype())) {
    refuse(span_of(made.positional(0)),
           "\"{}\" holds complex numbers; save their real and imaginary parts in two files",
           path.string());
  }
  const dtype type = made.dtype(values.dtype() == f32 ? f32 : f64);
  return ascontiguousarray(converted(values, type, rounding_of(made), span_of(made.positional(0))));
}

std::optional<char> character_flag(const call& made, const char* name) {
  const item* given = made.flag(name);
  if (given == nullptr) return {};
  if (to_text(*given).size() != 1) refuse(span_of(*given), "--{} takes one ASCII character", name);
  return to_text(*given).front();
}

outcome from_csv(const call& made) {
  csv_options options{.separator = character_flag(made, "separator"),
                      .decimal = character_flag(made, "decimal"),
                      .round = made.has_switch("round")};
  if (const item* names = made.flag("columns")) {
    std::ranges::transform(to_list(*names), std::back_inserter(options.columns), to_text);
    require_distinct(options.columns, span_of(*names));
  }
  if (made.has_switch("header") || made.has_switch("noheaders"))
    options.header = made.has_switch("header");
  if (const item* count = made.flag("skip-rows")) options.skip_rows = to_integer(*count);

  const span at = span_of(made.positional(0));
  const device where = made.device();
  const dtype type = made.dtype();
  const table loaded = blaming(at, [&] { return load_csv(resolved_path(made), options, where); });
  if (type == f32 && !options.round) {
    const array is_rounded = loaded.values == trunc(loaded.values) && abs(loaded.values) < 0x1p53 &&
                             loaded.values.astype(f32) != loaded.values;
    if (const std::optional<shape> place = first_position(is_rounded)) {
      refuse(at, "in column \"{}\", {}", loaded.names[(*place)[1]],
             describe_inexact(to_string(element_at(loaded.values, *place)), type, round_by_flag));
    }
  }
  return named_matrix{converted(loaded.values, type, rounding_of(made), at), loaded.names,
                      loaded.left_out};
}

outcome write_file(const call& made, const array& values,
                   const std::function<void(const std::filesystem::path&)>& write) {
  const std::filesystem::path path = resolved_path(made);
  const span at = span_of(made.positional(0));
  std::error_code left_to_save;
  if (!made.has_switch("force") && exists(symlink_status(path, left_to_save))) {
    refuse(at, "\"{}\" already exists; --force replaces it", path.string());
  }
  blaming(at, [&] {
    // Before the lock, so that an exit waits only for the disk.
    eval(values);
    synchronize();
    const std::shared_lock writing(file_writers());
    write(path);
  });
  return item();
}

outcome to_npy(const call& made) {
  const array values = made.input();
  return write_file(made, values, [&](const std::filesystem::path& path) { save(path, values); });
}

/// A vector is one row if it has names, and else one column.
outcome to_csv(const call& made) {
  named_matrix given = made.named_input();
  if (given.values.ndim() == 1)
    given.values = expand_dims(given.values, given.columns.empty() ? 1 : 0);
  require_table(given.values, made.head());
  return write_file(made, given.values, [&](const std::filesystem::path& path) {
    save_csv(path, {names_or_numbers(given), given.values});
  });
}

}  // namespace

std::shared_mutex& file_writers() {
  static std::shared_mutex mutex;
  return mutex;
}

const command_family file_commands{
    {"from-npy",
     "Read a NumPy .npy file.",
     "load open numpy file",
     flow::nothing_to_matrix,
     {path_argument,
      device_flag,
      {role::flag, "dtype", "String", "f64 or f32; by default f32 for a file of f32, else f64"},
      round_flag},
     {{"Write a file and read it back",
       "@ ones 2 | @ to-npy --force ones.npy; @ from-npy ones.npy | @ into-nu", "[1 1]"}},
     from_npy},
    {"to-npy",
     "Write a NumPy .npy file, whole or not at all.",
     "save numpy file",
     flow::matrix_to_any,
     {path_argument, force_flag},
     {{"Save a matrix", "@ identity 3 | @ to-npy --force identity.npy"}},
     to_npy},
    {"from-csv",
     "Read the columns of numbers of a CSV file, with their names. Gaps become NaN.",
     "load open table spreadsheet tsv",
     flow::nothing_to_matrix,
     {path_argument,
      device_flag,
      dtype_flag,
      round_flag,
      {role::flag, "columns", "Names", "Only these columns, in this order", 'c'},
      {role::flag, "separator", "String", "The character between cells; by default it is found",
       's'},
      {role::flag, "decimal", "String",
       "The decimal mark, a point or a comma; by default it is found"},
      {role::flag, "skip-rows", "Int", "How many rows come before the header"},
      {role::flag, "header", nullptr, "The first row names the columns, even if with numbers"},
      {role::flag, "noheaders", nullptr, "The first row is data, even if it has words", 'n'}},
     {{"Text is left out",
       R"("who;x\nAl;1,5\n" | save --force a.csv; @ from-csv a.csv | @ into-nu)", "[[1.5]]"}},
     from_csv},
    {"to-csv",
     "Write a CSV file with a header, whole or not at all.",
     "save table spreadsheet",
     flow::matrix_to_any,
     {path_argument, force_flag},
     {{"Save a matrix", "@ identity 3 | @ to-csv --force identity.csv"}},
     to_csv},
};

}  // namespace fusile::nu
