#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/grouping.hpp>
#include <fusile/indexing.hpp>
#include <fusile/joining.hpp>
#include <fusile/ordering.hpp>
#include <fusile/reductions.hpp>
#include <fusile/statistics.hpp>
#include <fusile/views.hpp>

#include "closure/compiler.hpp"
#include "columns.hpp"
#include "command.hpp"

// Matrices as tables: rows of observations, and columns that may have names.
namespace fusile::nu {
namespace {

constexpr parameter first_column{role::required, "column", "Column",
                                 "A name, or a position from 0"};
constexpr parameter more_columns{role::rest, "rest", "Column", "Further columns"};

named_matrix input_table(const call& made) {
  named_matrix given = made.named_input();
  require_table(given.values, made.head());
  return given;
}

std::vector<std::int64_t> named_columns(const named_matrix& given, std::span<const item> names) {
  std::vector<std::int64_t> numbers;
  for (const item& name : names) numbers.push_back(column_number(given, name));
  return numbers;
}

named_matrix only(const named_matrix& given, const std::vector<std::int64_t>& numbers, span at) {
  named_matrix result{take(given.values, asarray(numbers, given.values.device()), -1)};
  if (given.columns.empty()) return result;
  for (const std::int64_t number : numbers) result.columns.push_back(given.columns[number]);
  require_distinct(result.columns, at);
  return result;
}

named_matrix without(const named_matrix& given, const std::vector<std::int64_t>& numbers, span at) {
  std::vector<std::int64_t> others;
  for (std::int64_t number = 0; number < given.values.shape()[given.values.ndim() - 1]; ++number) {
    if (std::ranges::count(numbers, number) == 0) others.push_back(number);
  }
  return only(given, others, at);
}

template <auto Choose>
outcome chosen(const call& made) {
  const named_matrix given = made.named_input();
  return Choose(given, named_columns(given, made.positionals()), made.head());
}

outcome one_column(const call& made) {
  const named_matrix given = made.named_input();
  return column_at(given.values, column_number(given, made.positional(0)));
}

outcome renamed(const call& made) {
  named_matrix given = made.named_input();
  given.columns = names_or_numbers(given);
  if (made.positionals().size() > given.columns.size()) {
    refuse(span_of(made.positionals().back()), "shape {} has too few columns for these names",
           to_list_text(given.values.shape()));
  }
  std::ranges::transform(made.positionals(), given.columns.begin(), to_text);
  require_distinct(given.columns, made.head());
  return given;
}

outcome inserted(const call& made) {
  const named_matrix given = input_table(made);
  const item& source = made.positional(1);
  const array added = source.find("Closure") != nullptr
                          ? map_closure(made, source, rows_of(given, made.head()))
                          : matrix_beside(made.matrices(), source, given.values);
  if (added.shape() != shape{given.values.shape()[0]}) {
    refuse(span_of(source), "a column of shape {} does not fit shape {}",
           to_list_text(added.shape()), to_list_text(given.values.shape()));
  }
  named_matrix result{concat({given.values, expand_dims(added, 1)}, 1), names_or_numbers(given)};
  result.columns.push_back(to_text(made.positional(0)));
  require_distinct(result.columns, span_of(made.positional(0)));
  return result;
}

outcome sorted_by(const call& made) {
  const named_matrix given = input_table(made);
  std::vector<array> keys;
  for (const std::int64_t number : named_columns(given, made.positionals())) {
    const array key = column_at(given.values, number);
    keys.insert(keys.begin(), made.has_switch("reverse") ? -key : key);
  }
  return given.with(given.values[lexsort(keys)]);
}

outcome rows_where(const call& made) {
  const named_matrix given = made.named_input();
  return given.with(
      filter(given.values, test_closure(made, made.positional(0), rows_of(given, made.head()))));
}

outcome complete_rows(const call& made) {
  const named_matrix given = input_table(made);
  const array looked_at =
      made.positionals().empty()
          ? given.values
          : only({given.values}, named_columns(given, made.positionals()), made.head()).values;
  return given.with(filter(given.values, !any(isnan(looked_at), {1})));
}

outcome rows_at(const call& made) {
  const named_matrix given = made.named_input();
  const item& list = made.positional(0);
  const device where = given.values.device();
  if (given.values.ndim() == 0) refuse(made.head(), "shape [] has no rows");
  const std::int64_t length = given.values.shape()[0];
  array indices;
  if (is_matrix(list)) {
    const array numbers = matrix_beside(made.matrices(), list, given.values);
    if (const auto bad =
            first_position(numbers != floor(numbers) || numbers < -length || numbers >= length)) {
      refuse(span_of(list), "{} is no index into an axis of length {}",
             to_string(element_at(numbers, *bad)), length);
    }
    indices = numbers.astype(i64);
  } else {
    std::vector<std::int64_t> numbers;
    for (const item& index : to_list(list)) {
      const std::int64_t asked = to_integer(index);
      numbers.push_back(checked_index(asked < 0 && asked >= -length ? asked + length : asked,
                                      length, span_of(index)));
    }
    indices = asarray(numbers, where);
  }
  return given.values.ndim() > 1 ? given.with(given.values[indices])
                                 : named_matrix{given.values[indices]};
}

/// Each column of `values` over the rows of each of so many groups.
array by_group(const item& statistic, const array& values, const array& groups, std::int64_t count,
               bool skips_nan) {
  const auto total = [&](const array& terms, double start, reduction how) {
    const array counted =
        skips_nan || how != reduction::sum ? where(isnan(values), start, terms) : terms;
    return scatter_reduce(full({count, values.shape()[1]}, start, terms.dtype(), values.device()),
                          groups, counted, how);
  };
  const std::string& name = to_text(statistic);
  if (name == "sum") return total(values, 0, reduction::sum);
  if (name == "min") return total(values, HUGE_VAL, reduction::min);
  if (name == "max") return total(values, -HUGE_VAL, reduction::max);
  if (name != "mean")
    refuse(span_of(statistic), "unknown statistic \"{}\": use sum, mean, min, max or count", name);
  return total(values, 0, reduction::sum) / total(ones_like(values), 0, reduction::sum);
}

outcome grouped(const call& made) {
  named_matrix given = input_table(made);
  const std::int64_t key = column_number(given, made.positional(0));
  given = {filter(given.values, !isnan(column_at(given.values, key))), names_or_numbers(given)};
  const auto [keys, indices, groups, counts] = unique_all(column_at(given.values, key));
  named_matrix rest = without(given, {key}, made.head());
  if (to_text(made.positional(1)) == "count") {
    rest = {expand_dims(converted(counts, keys.dtype(), int_rounding::refused, made.head()), 1),
            {"count"}};
  } else {
    rest.values =
        by_group(made.positional(1), rest.values, groups, keys.size(), made.has_switch("skip-nan"));
  }
  rest.columns.insert(rest.columns.begin(), given.columns[key]);
  require_distinct(rest.columns, made.head());
  return rest.with(concat({expand_dims(keys, 1), rest.values}, 1));
}

array observations(const call& made) {
  const array values = input_table(made).values;
  return made.has_switch("skip-nan") ? filter(values, !any(isnan(values), {1})) : values;
}

outcome correlations(const call& made) {
  return made.named_input().with(corrcoef(observations(made), variables::in_columns));
}

outcome covariances(const call& made) {
  return made.named_input().with(
      cov(observations(made), variables::in_columns, made.has_switch("sample") ? 1 : 0));
}

constexpr parameter skip_rows_flag{role::flag, "skip-nan", nullptr,
                                   "Leave out the rows that hold NaN"};

}  // namespace

const command_family table_commands{
    {"select",
     "Keep some columns, in this order.",
     "columns choose",
     flow::matrix_to_matrix,
     {first_column, more_columns},
     {{"By name", "[[a b c]; [1 2 3]] | @ from-nu | @ select c a | @ into-nu", "[[3 1]]"}},
     chosen<only>},
    {"reject",
     "Drop some columns.",
     "columns remove",
     flow::matrix_to_matrix,
     {first_column, more_columns},
     {{"By name", "[[a b c]; [1 2 3]] | @ from-nu | @ reject b | @ into-nu", "[[1 3]]"}},
     chosen<without>},
    {"get",
     "Take one column as a vector, which stays on the device.",
     "column",
     flow::matrix_to_matrix,
     {first_column},
     {{"By name", "[[a b]; [1 2] [3 4]] | @ from-nu | @ get b | @ into-nu", "[2 4]"}},
     one_column},
    {"rename",
     "Name the first columns.",
     "columns names header",
     flow::matrix_to_matrix,
     {{role::required, "name", "String", "For the first column"},
      {role::rest, "rest", "String", "For the next"}},
     {{"Name a matrix's columns", "@ identity 2 | @ rename x y | @ get y | @ into-nu", "[0 1]"}},
     renamed},
    {"insert",
     "Add a column.",
     "append derive",
     flow::matrix_to_matrix,
     {{role::required, "name", "String", "Its name"},
      {role::required, "values", "Any", "A vector, or a closure on each row"}},
     {{"From the others",
       "[[a b]; [2 3]] | @ from-nu | @ insert c {|row| $row.a * $row.b } | @ into-nu",
       "[[2 3 6]]"}},
     inserted},
    {"sort-by",
     "Sort the rows by columns, with NaN last.",
     "order rank",
     flow::matrix_to_matrix,
     {first_column, more_columns, reverse_flag},
     {{"Largest first", "[[a b]; [1 5] [2 7]] | @ from-nu | @ sort-by b --reverse | @ into-nu",
       "[[2 7] [1 5]]"}},
     sorted_by},
    {"where",
     "Keep the rows for which a closure is true.",
     "filter rows condition",
     flow::matrix_to_matrix,
     {{role::required, "closure", "Closure",
       "As for map, on a row whose cells are $row.name or $row.0"}},
     {{"By two columns",
       "[[a b]; [1 5] [9 7]] | @ from-nu | @ where {|row| $row.a < $row.b } | @ into-nu",
       "[[1 5]]"}},
     rows_where},
    {"compact",
     "Drop the rows that hold NaN.",
     "missing gaps dropna",
     flow::matrix_to_matrix,
     {{role::rest, "columns", "Column", "The columns to look at; by default all"}},
     {{"One gap", "[[1 NaN] [3 4]] | @ from-nu | @ compact | @ into-nu", "[[3 4]]"}},
     complete_rows},
    {"take",
     "Take the rows at some positions. Negative ones count from the end.",
     "index gather rows",
     flow::matrix_to_matrix,
     {{role::required, "indices", "Any", "A list of ints, or a matrix such as argsort gives"}},
     {{"The last and the first", "[[1 2] [3 4] [5 6]] | @ from-nu | @ take [-1 0] | @ into-nu",
       "[[5 6] [1 2]]"}},
     rows_at},
    {"group-by",
     "Give a row for each value of a column, in ascending order. Rows with NaN there are dropped.",
     "aggregate pivot totals",
     flow::matrix_to_matrix,
     {first_column,
      {role::required, "statistic", "String",
       "sum, mean, min or max of each other column, or count"},
      skip_nan_flag},
     {{"Means", "[[k v]; [2 1] [1 5] [2 3]] | @ from-nu | @ group-by k mean | @ into-nu",
       "[[1 5] [2 2]]"}},
     grouped},
    {"corr",
     "Find the correlation of each pair of columns.",
     "pearson statistics",
     flow::matrix_to_matrix,
     {skip_rows_flag},
     {{"Opposites", "[[1 4] [2 2] [3 0]] | @ from-nu | @ corr | @ into-nu", "[[1 -1] [-1 1]]"}},
     correlations},
    {"cov",
     "Find the covariance of each pair of columns.",
     "variance statistics",
     flow::matrix_to_matrix,
     {sample_flag, skip_rows_flag},
     {{"Of a sample", "[[1 4] [2 2] [3 0]] | @ from-nu | @ cov --sample | @ into-nu",
       "[[1 -2] [-2 4]]"}},
     covariances},
};

}  // namespace fusile::nu
