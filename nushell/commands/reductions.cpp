#include <fusile/cumulative.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

#include "command.hpp"

namespace fusile::nu {
namespace {

constexpr parameter axis_flag{role::flag, "axis", "Int",
                              "Reduce only this axis, from 0, and give a matrix without it", 'a'};
constexpr parameter sample_flag{role::flag, "sample", nullptr, "Divide by n - 1, not n", 's'};

using reducer = array (*)(const array& values, const axes& along, const call& made);

template <array (*Function)(const array&, const axes&, keep_axes)>
array plain(const array& values, const axes& along, const call& /*made*/) {
  return Function(values, along, {});
}

template <array (*Function)(const array&, const axes&, double, keep_axes)>
array spread(const array& values, const axes& along, const call& made) {
  return Function(values, along, made.has_switch("sample") ? 1 : 0, {});
}

array norm(const array& values, const axes& along, const call& made) {
  const item* order = made.flag("order");
  if (order == nullptr) return vector_norm(values, along);
  return blaming(span_of(*order), [&] { return vector_norm(values, along, to_real(*order)); });
}

/// The position of what `Extreme` finds, which skips NaN where `argmax` would stop at it.
template <array (*Extreme)(const array&, const axes&, keep_axes)>
array position(const array& values, const axes& along, const call& made) {
  const std::optional<int> axis = made.axis(values);
  if (axis && values.dtype() == f32 && values.shape()[*axis] > (1 << 24)) {
    refuse(span_of(*made.flag("axis")), "f32 cannot hold every position along this axis; use f64");
  }
  array found = argmax(values == Extreme(values, along, keepdims), along);
  if (const std::optional<shape> lacking = first_position(all(isnan(values), along))) {
    refuse(made.head(), "every element{} is NaN, so there is no position to give",
           lacking->empty() ? "" : " for the result at index " + to_list_text(*lacking));
  }
  return found;
}

template <reducer Reduce>
outcome reduce(const call& made) {
  const array values = made.input();
  if (const std::optional<int> axis = made.axis(values)) {
    return blaming(span_of(*made.flag("axis")),
                   [&] { return Reduce(values, {*axis}, made).astype(values.dtype()); });
  }
  const scalar result = Reduce(values, all_axes, made).item();
  return is_float(result.type()) ? make_float(result.as<double>(), made.head())
                                 : make_int(result.as<std::int64_t>(), made.head());
}

outcome running_sum(const call& made) {
  const array values = made.input();
  const std::optional<int> axis = made.axis(values);
  return cumulative_sum(axis ? values : values.reshape({values.size()}), axis);
}

}  // namespace

const command_family reduction_commands{
    {"sum",
     "Add up the elements. NaN spreads, and no elements give 0.",
     "total reduce count",
     flow::matrix_to_any,
     {axis_flag},
     {{"All elements", "[[1 2] [3 4]] | @ from-nu | @ sum", "10.0"},
      {"Each column", "[[1 2] [3 4]] | @ from-nu | @ sum --axis 0 | @ into-nu", "[4 6]"}},
     reduce<plain<sum>>},
    {"max",
     "Find the largest element. It skips NaN, and gives -inf if nothing is left.",
     "maximum greatest reduce",
     flow::matrix_to_any,
     {axis_flag},
     {{"NaN is skipped", "[2 NaN 7] | @ from-nu | @ max", "7.0"}},
     reduce<plain<nanmax>>},
    {"min",
     "Find the smallest element. It skips NaN, and gives inf if nothing is left.",
     "minimum least reduce",
     flow::matrix_to_any,
     {axis_flag},
     {{"Each row", "[[1 2] [4 3]] | @ from-nu | @ min --axis 1 | @ into-nu", "[1 3]"}},
     reduce<plain<nanmin>>},
    {"mean",
     "Average the elements. NaN spreads, and no elements are an error.",
     "average avg reduce",
     flow::matrix_to_any,
     {axis_flag},
     {{"Each column", "[[1 2] [3 4]] | @ from-nu | @ mean --axis 0 | @ into-nu", "[2 3]"}},
     reduce<plain<mean>>},
    {"variance",
     "Find the variance of the elements.",
     "var spread statistics",
     flow::matrix_to_any,
     {axis_flag, sample_flag},
     {{"Of a population", "[1 2 3 4] | @ from-nu | @ variance", "1.25"}},
     reduce<spread<var>>},
    {"stddev",
     "Find the standard deviation of the elements.",
     "std spread statistics",
     flow::matrix_to_any,
     {axis_flag, sample_flag},
     {{"Of a sample", "[1 3 5] | @ from-nu | @ stddev --sample", "2.0"}},
     reduce<spread<stddev>>},
    {"norm",
     "Find the Euclidean norm of the elements, or another.",
     "length magnitude frobenius",
     flow::matrix_to_any,
     {axis_flag, {role::flag, "order", "Number", "The power: 2 by default, inf for the largest"}},
     {{"A vector's length", "[3 4] | @ from-nu | @ norm", "5.0"}},
     reduce<norm>},
    {"argmax",
     "Find the position of the first largest element, in row-major order. It skips NaN.",
     "index maximum",
     flow::matrix_to_any,
     {axis_flag},
     {{"The first of two", "[2 7 1 7] | @ from-nu | @ argmax", "1"}},
     reduce<position<nanmax>>},
    {"argmin",
     "Find the position of the first smallest element, in row-major order. It skips NaN.",
     "index minimum",
     flow::matrix_to_any,
     {axis_flag},
     {{"NaN is skipped", "[NaN 7 1 7] | @ from-nu | @ argmin", "2"}},
     reduce<position<nanmin>>},
    {"cumsum",
     "Take running totals.",
     "cumulative scan prefix",
     flow::matrix_to_matrix,
     {{role::flag, "axis", "Int", "Run along this axis; by default, through all as a vector", 'a'}},
     {{"Of a vector", "[1 2 3] | @ from-nu | @ cumsum | @ into-nu", "[1 3 6]"}},
     running_sum},
};

}  // namespace fusile::nu
