#include <fusile/creation.hpp>
#include <fusile/indexing.hpp>
#include <fusile/joining.hpp>
#include <fusile/ordering.hpp>
#include <fusile/views.hpp>

#include "closure/compiler.hpp"
#include "columns.hpp"
#include "command.hpp"
#include "commands/conversion.hpp"

namespace fusile::nu {
namespace {

constexpr parameter index_argument{role::required, "index", "Int", "The position, from 0"};
constexpr parameter replacement{role::required, "values", "Any", "A list of numbers, or a vector"};

outcome reshaped(const call& made) {
  const array values = made.input();
  const std::span<const item> given = made.positionals();
  const bool flattens = made.has_switch("flatten");
  if (given.empty() && !flattens) refuse(made.head(), "reshape needs lengths, or --flatten");

  const shape lengths = flattens ? shape{values.size()} : to_shape(given, 1);
  if (lengths.elements() != values.size()) {
    refuse({span_of(given.front()).start, span_of(given.back()).end},
           "cannot reshape {}, which has {} elements, to {}, which has {}",
           to_list_text(values.shape()), values.size(), to_list_text(lengths), lengths.elements());
  }
  if (values.size() > 0 && !values.is_contiguous()) {
    refuse(made.head(),
           "cannot reshape a matrix that is not contiguous in row-major order, as after a "
           "transpose; `vulkan matrix scale 1` makes a copy that is");
  }
  return values.reshape(lengths);
}

/// The subscripts of the row, for axis 0, or the column that the first argument names.
std::vector<subscript> line_of(const call& made, const array& values, std::size_t axis) {
  if (axis == 0 ? values.ndim() == 0 : values.ndim() != 2) {
    refuse(made.head(), "shape {} has no {}", to_list_text(values.shape()),
           axis == 0 ? "rows" : "columns: that takes 2 axes");
  }
  const item& index = made.positional(0);
  std::vector<subscript> part(axis, range());
  part.emplace_back(checked_index(to_integer(index), values.shape()[axis], span_of(index)));
  return part;
}

template <std::size_t Axis>
outcome get_line(const call& made) {
  const array values = made.input();
  const array line = values.slice(line_of(made, values, Axis));
  return download(line.reshape({line.size()}), made.head());
}

array to_vector_beside(const call& made, const item& given, const array& other) {
  if (is_matrix(given)) return matrix_beside(made.matrices(), given, other);
  std::vector<double> numbers;
  for (const item& element : to_list(given)) numbers.push_back(to_element(element, other.dtype()));
  return upload(numbers, {numbers.size()}, other.dtype(), other.device());
}

template <std::size_t Axis>
outcome set_line(const call& made) {
  array values = made.input();
  const std::vector<subscript> part = line_of(made, values, Axis);
  const shape lengths = values.slice(part).shape();
  const item& given = made.positional(1);
  const array line = to_vector_beside(made, given, values);
  if (line.size() != lengths.elements()) {
    refuse(span_of(given), "the {} has length {}, but {} values were given",
           Axis == 0 ? "row" : "column", lengths.elements(), line.size());
  }
  values.set(part, line.reshape(lengths));
  return made.named_input().with(values);
}

subscript to_subscript(const item& given, std::int64_t length) {
  const auto from_start = [&](std::int64_t index) { return index < 0 ? index + length : index; };
  if (given.get_if<number>() != nullptr) {
    const std::int64_t index = to_integer(given);
    return checked_index(index < -length ? index : from_start(index), length, span_of(given));
  }
  const std::optional<int_range> asked = if_int_range(given);
  if (!asked)
    refuse(span_of(given), "expected an int or a range of ints, found {}", type_of(given));

  // Nushell reads 1..-1 as counting down, but here it runs up to the last element.
  const bool ends_from_back = asked->start >= 0 && asked->end.value_or(0) < 0;
  const std::int64_t step = asked->step == -1 && ends_from_back ? 1 : asked->step;
  const std::int64_t first = from_start(asked->start);
  if (first < 0 && step < 0) return range(0, 0);
  if (!asked->end) return range(std::max<std::int64_t>(first, 0), {}, step);

  const std::int64_t end = std::clamp<std::int64_t>(from_start(*asked->end), -1, length);
  const std::int64_t stop = end + (asked->includes_end ? (step > 0 ? 1 : -1) : 0);
  if (stop < 0 && step > 0) return range(0, 0);
  if (stop < 0) return range(first, {}, step);
  return range(std::max<std::int64_t>(first, 0), stop, step);
}

outcome sliced(const call& made) {
  const array values = made.input();
  std::vector<subscript> part;
  for (const item& given : made.positionals()) {
    if (part.size() == values.ndim()) {
      refuse(span_of(given), "shape {} has no axis for this", to_list_text(values.shape()));
    }
    part.push_back(to_subscript(given, values.shape()[part.size()]));
  }
  named_matrix result = made.named_input().with(ascontiguousarray(values.slice(part)));
  if (result.columns.empty() || part.size() < values.ndim()) return result;
  // The same subscript, applied to the numbers of the columns.
  const array kept = arange(result.columns.size(), values.device())[part.back()];
  const std::vector<std::string> all = std::exchange(result.columns, {});
  if (kept.ndim() == 0) return result;
  for (const std::int64_t number : kept.to_vector<std::int64_t>())
    result.columns.push_back(all[number]);
  return result;
}

/// Side by side, columns that have no name, or one that is taken, are named by their position.
std::vector<std::string> joined_names(const call& made, int axis) {
  named_matrix first = made.named_input();
  std::vector<std::string> names = first.columns;
  if (names.empty()) return names;
  const bool adds_columns = std::cmp_equal(axis + 1, first.values.ndim());
  for (const item& given : made.positionals()) {
    named_matrix next = made.matrices().named(given);
    if (!adds_columns) {
      if (!next.columns.empty() && next.columns != names) return {};
      continue;
    }
    next.columns.resize(next.values.shape()[axis]);
    for (std::string& name : next.columns) {
      for (std::size_t number = names.size(); name.empty() || std::ranges::count(names, name) > 0;
           ++number)
        name = fmt::format("col{}", number);
      names.push_back(name);
    }
  }
  return names;
}

outcome joined(const call& made) {
  std::vector<array> pieces{made.input()};
  const array first = pieces.front();
  const int axis = made.axis(first).value_or(0);
  for (const item& given : made.positionals()) {
    pieces.push_back(matrix_beside(made.matrices(), given, first));
    shape lengths = pieces.back().shape();
    if (lengths.rank() == first.ndim() && !lengths.empty()) lengths[axis] = first.shape()[axis];
    if (lengths != first.shape()) {
      refuse(span_of(given), "cannot join shapes {} and {} along axis {}: the other axes differ",
             to_list_text(first.shape()), to_list_text(pieces.back().shape()), axis);
    }
  }
  return named_matrix{ascontiguousarray(concat(pieces, axis)), joined_names(made, axis)};
}

/// Sorting across the columns leaves them no names.
template <array (*Function)(const array&, int, bool)>
outcome sorted(const call& made) {
  const named_matrix given = made.named_input();
  const int axis = made.axis(given.values).value_or(-1);
  const array found = Function(given.values, axis, made.has_switch("reverse"));
  const array result =
      ascontiguousarray(converted(found, given.values.dtype(), int_rounding::refused, made.head()));
  return axis < 0 || std::cmp_equal(axis + 1, result.ndim()) ? named_matrix{result}
                                                             : given.with(result);
}

outcome filtered(const call& made) {
  const array values = made.input();
  const item& given = made.positional(0);
  if (given.find("Closure") != nullptr) return filter(values, test_closure(made, given, {values}));
  const array mask = matrix_beside(made.matrices(), given, values);
  const array kept = blaming(span_of(given), [&] { return filter(values, mask); });
  return mask.ndim() < values.ndim() ? made.named_input().with(kept) : named_matrix{kept};
}

}  // namespace

const command_family arrangement_commands{
    {"transpose",
     "Reverse the order of the axes, with no copy.",
     "flip swap axes",
     flow::matrix_to_matrix,
     {},
     {{"Rows become columns", "[[1 2 3]] | @ from-nu | @ transpose | @ into-nu", "[[1] [2] [3]]"}},
     [](const call& made) -> outcome { return transpose(made.input()); }},
    {"reshape",
     "Give the elements of a row-major matrix another shape.",
     "flatten dimensions",
     flow::matrix_to_matrix,
     {{role::rest, "lengths", "Int", "The new length of each axis"},
      {role::flag, "flatten", nullptr, "Make a vector", 'f'}},
     {{"Fold a vector", "@ arange 4 | @ reshape 2 2 | @ into-nu", "[[0 1] [2 3]]"},
      {"Flatten a matrix", "@ identity 2 | @ reshape --flatten | @ into-nu", "[1 0 0 1]"}},
     reshaped},
    {"get-row",
     "Fetch one row as a flat list.",
     "index read",
     flow::matrix_to_any,
     {index_argument},
     {{"The second row", "[[1 2] [3 4]] | @ from-nu | @ get-row 1", "[3 4]"}},
     get_line<0>},
    {"get-col",
     "Fetch one column as a list.",
     "index read column",
     flow::matrix_to_any,
     {index_argument},
     {{"The second column", "[[1 2] [3 4]] | @ from-nu | @ get-col 1", "[2 4]"}},
     get_line<1>},
    {"set-row",
     "Make a copy with one row replaced.",
     "update write",
     flow::matrix_to_matrix,
     {index_argument, replacement},
     {{"A new first row", "@ identity 2 | @ set-row 0 [5 6] | @ into-nu", "[[5 6] [0 1]]"}},
     set_line<0>},
    {"set-col",
     "Make a copy with one column replaced.",
     "update write column",
     flow::matrix_to_matrix,
     {index_argument, replacement},
     {{"A new first column", "@ identity 2 | @ set-col 0 [5 6] | @ into-nu", "[[5 0] [6 1]]"}},
     set_line<1>},
    {"slice",
     "Take a part of each axis. Negative positions count from the end.",
     "range submatrix select rows columns",
     flow::matrix_to_matrix,
     {{role::rest, "parts", "NumberOrAny",
       "For each axis a range, or an int, which drops the axis"}},
     {{"All but the first", "@ arange 4 | @ slice 1.. | @ into-nu", "[1 2 3]"},
      {"The last column", "[[1 2] [3 4]] | @ from-nu | @ slice 0.. (-1) | @ into-nu", "[2 4]"}},
     sliced},
    {"concat",
     "Join matrices end to end.",
     "append concatenate stack",
     flow::matrix_to_matrix,
     {{role::required, "other", "Any", "The matrix that comes next"},
      {role::rest, "rest", "Any", "Further matrices"},
      {role::flag, "axis", "Int", "The axis that grows, 0 by default", 'a'}},
     {{"Add a column", "@ identity 2 | @ concat --axis 1 (@ ones 2 1) | @ into-nu",
       "[[1 0 1] [0 1 1]]"}},
     joined},
    {"sort",
     "Sort along an axis, with NaN last.",
     "order rank ascending descending",
     flow::matrix_to_matrix,
     {{role::flag, "axis", "Int", "The axis, by default the last", 'a'}, reverse_flag},
     {{"A vector", "[3 1 2] | @ from-nu | @ sort | @ into-nu", "[1 2 3]"}},
     sorted<sort>},
    {"argsort",
     "Find the positions that would sort each line along an axis, with NaN last.",
     "order rank indices",
     flow::matrix_to_matrix,
     {{role::flag, "axis", "Int", "The axis, by default the last", 'a'}, reverse_flag},
     {{"A vector", "[3 1 2] | @ from-nu | @ argsort | @ into-nu", "[1 2 0]"}},
     sorted<argsort>},
    {"filter",
     "Keep the elements, as a vector, or the rows that a mask marks.",
     "where select mask compact",
     flow::matrix_to_matrix,
     {{role::required, "mask", "Any",
       "A matrix that is not 0 for each element or row to keep, or a closure as for map"}},
     {{"By a mask", "let v = [3 -1 2] | @ from-nu; $v | @ filter ($v > 0) | @ into-nu", "[3 2]"},
      {"By a closure", "@ arange 5 | @ filter {|x| $x mod 2 == 1 } | @ into-nu", "[1 3]"}},
     filtered},
};

}  // namespace fusile::nu
