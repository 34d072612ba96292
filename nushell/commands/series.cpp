#include <fusile/creation.hpp>
#include <fusile/cumulative.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/grouping.hpp>
#include <fusile/joining.hpp>
#include <fusile/reductions.hpp>
#include <fusile/rolling.hpp>
#include <fusile/sets.hpp>
#include <fusile/views.hpp>

#include "columns.hpp"
#include "command.hpp"

// Running and rolling statistics, and counts of values.
namespace fusile::nu {
namespace {

constexpr parameter running_axis{role::flag, "axis", "Int",
                                 "Run along this axis; by default, through all as a vector", 'a'};
constexpr parameter down_the_rows{role::flag, "axis", "Int", "The axis, by default 0", 'a'};

named_matrix along(const named_matrix& given, int axis, const array& result) {
  const array packed = ascontiguousarray(result);
  return std::cmp_equal(axis + 1, given.values.ndim()) ? named_matrix{packed} : given.with(packed);
}

array sums(const array& x, std::optional<int> axis) { return cumulative_sum(x, axis); }
array products(const array& x, std::optional<int> axis) { return cumulative_prod(x, axis); }

/// `Neutral` is the sign of an infinity for an extreme.
template <array (*Totals)(const array&, std::optional<int>), int Neutral, bool IsExtreme = false>
outcome running(const call& made) {
  const named_matrix given = made.named_input();
  const std::optional<int> axis = made.axis(given.values);
  array values = axis ? given.values : given.values.reshape({given.values.size()});
  if (made.has_switch("skip-nan"))
    values = where(isnan(values), IsExtreme ? Neutral * HUGE_VAL : Neutral, values);
  return axis ? along(given, *axis, Totals(values, axis)) : named_matrix{Totals(values, axis)};
}

outcome differences(const call& made) {
  const named_matrix given = made.named_input();
  const int axis = made.axis(given.values).value_or(0);
  return along(given, axis, diff(given.values, axis));
}

outcome rolled(const call& made) {
  const named_matrix given = made.named_input();
  const array& x = given.values;
  const int axis = made.axis(x).value_or(0);
  const std::string& name = to_text(made.positional(0));
  const std::int64_t window = to_integer(made.positional(1));
  const double correction = made.has_switch("sample") ? 1 : 0;
  return along(
      given, axis, blaming(span_of(made.positional(1)), [&] {
        if (name == "sum") return rolling::sum(x, window, axis);
        if (name == "mean") return rolling::mean(x, window, axis);
        if (name == "min") return rolling::min(x, window, axis);
        if (name == "max") return rolling::max(x, window, axis);
        if (name == "median") return rolling::median(x, window, axis);
        if (name == "variance") return rolling::variance(x, window, axis, correction);
        if (name == "stddev") return rolling::stddev(x, window, axis, correction);
        refuse(span_of(made.positional(0)),
               "unknown statistic \"{}\": use sum, mean, min, max, median, variance or stddev",
               name);
      }));
}

outcome binned(const call& made) {
  const array values = made.input();
  const dtype type = values.dtype();
  const std::int64_t bins = made.positionals().empty() ? 10 : to_integer(made.positional(0));
  const auto end = [&](const char* flag, const array& extreme) {
    return made.flag(flag) != nullptr ? made.real_flag(flag, 0, type) : extreme.item<double>();
  };
  const auto [counts, edges] =
      histogram(values, bins, end("min", nanmin(values)), end("max", nanmax(values)));
  const array exact = converted(counts, type, int_rounding::refused, made.head());
  return named_matrix{
      stack({edges[range(0, -1)].astype(type), edges[range(1, {})].astype(type), exact}, 1),
      {"from", "to", "count"}};
}

outcome distinct(const call& made) {
  const named_matrix given = made.named_input();
  const bool of_rows = made.has_switch("rows");
  if (of_rows) require_table(given.values, made.head());
  const auto [values, counts] =
      unique_counts(given.values, of_rows ? std::optional(0) : std::nullopt);
  if (!made.has_switch("count")) return of_rows ? given.with(values) : named_matrix{values};
  std::vector<std::string> names =
      of_rows ? names_or_numbers(given) : std::vector<std::string>{"value"};
  names.emplace_back("count");
  require_distinct(names, made.head());
  const array exact = converted(counts, values.dtype(), int_rounding::refused, made.head());
  return named_matrix{concat({of_rows ? values : expand_dims(values, 1), expand_dims(exact, 1)}, 1),
                      names};
}

}  // namespace

const command_family series_commands{
    {"cumsum",
     "Take running totals.",
     "cumulative scan prefix",
     flow::matrix_to_matrix,
     {running_axis, skip_nan_flag},
     {{"Of a vector", "[1 2 3] | @ from-nu | @ cumsum | @ into-nu", "[1 3 6]"}},
     running<sums, 0>},
    {"cumprod",
     "Take running products.",
     "cumulative scan compound",
     flow::matrix_to_matrix,
     {running_axis, skip_nan_flag},
     {{"Over a gap", "[2 NaN 3] | @ from-nu | @ cumprod --skip-nan | @ into-nu", "[2 2 6]"}},
     running<products, 1>},
    {"cummax",
     "Find the largest element so far.",
     "cumulative scan running maximum",
     flow::matrix_to_matrix,
     {running_axis, skip_nan_flag},
     {{"Of a vector", "[2 1 3] | @ from-nu | @ cummax | @ into-nu", "[2 2 3]"}},
     running<cumulative_max, -1, true>},
    {"cummin",
     "Find the smallest element so far.",
     "cumulative scan running minimum",
     flow::matrix_to_matrix,
     {running_axis, skip_nan_flag},
     {{"Of a vector", "[2 1 3] | @ from-nu | @ cummin | @ into-nu", "[2 1 1]"}},
     running<cumulative_min, 1, true>},
    {"diff",
     "Subtract from each element the one before it.",
     "difference change delta",
     flow::matrix_to_matrix,
     {down_the_rows},
     {{"Of a vector", "[1 4 9] | @ from-nu | @ diff | @ into-nu", "[3 5]"}},
     differences},
    {"rolling",
     "Take a statistic of each window of consecutive elements.",
     "moving average window smooth",
     flow::matrix_to_matrix,
     {{role::required, "statistic", "String", "sum, mean, min, max, median, variance or stddev"},
      {role::required, "window", "Int", "The number of elements in a window"},
      down_the_rows,
      sample_flag},
     {{"A moving average", "[1 3 5 9] | @ from-nu | @ rolling mean 2 | @ into-nu", "[2 4 7]"}},
     rolled},
    {"histogram",
     "Count the elements in bins of one width, as rows of from, to and count. It skips NaN.",
     "bins distribution",
     flow::matrix_to_matrix,
     {{role::optional, "bins", "Int", "How many, by default 10"},
      {role::flag, "min", "Number", "Where the first starts; by default at the smallest element"},
      {role::flag, "max", "Number", "Where the last ends; by default at the largest"}},
     {{"Two bins", "[0 1 NaN 4] | @ from-nu | @ histogram 2 | @ into-nu", "[[0 2 2] [2 4 1]]"}},
     binned},
    {"unique",
     "List the distinct elements in ascending order.",
     "distinct uniq duplicates",
     flow::matrix_to_matrix,
     {{role::flag, "rows", nullptr, "List the distinct rows"},
      {role::flag, "count", nullptr, "Add a column that says how often each occurs", 'c'}},
     {{"With counts", "[3 1 3] | @ from-nu | @ unique --count | @ into-nu", "[[1 1] [3 2]]"}},
     distinct},
};

}  // namespace fusile::nu
