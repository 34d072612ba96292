#include <fusile/elementwise.hpp>
#include <fusile/ordering.hpp>
#include <fusile/reductions.hpp>
#include <fusile/statistics.hpp>

#include "command.hpp"

namespace fusile::nu {
namespace {

constexpr parameter axis_flag{role::flag, "axis", "Int",
                              "Reduce only this axis, from 0, and give a matrix without it", 'a'};

using reducer = array (*)(const array& values, const axes& along, const call& made);

using plain_function = array (*)(const array&, const axes&, keep_axes);
using spread_function = array (*)(const array&, const axes&, double, keep_axes);

template <plain_function Function, plain_function Skipping = Function>
array plain(const array& values, const axes& along, const call& made) {
  return (made.has_switch("skip-nan") ? Skipping : Function)(values, along, {});
}

template <spread_function Function, spread_function Skipping>
array spread(const array& values, const axes& along, const call& made) {
  return (made.has_switch("skip-nan") ? Skipping : Function)(values, along,
                                                             made.has_switch("sample") ? 1 : 0, {});
}

array norm(const array& values, const axes& along, const call& made) {
  const item* given = made.flag("order");
  const double order = given != nullptr ? to_real(*given) : 2;
  const array counted =
      made.has_switch("skip-nan") ? where(isnan(values), order < 0 ? HUGE_VAL : 0, values) : values;
  return blaming(given != nullptr ? span_of(*given) : made.head(),
                 [&] { return vector_norm(counted, along, order); });
}

array share(const array& values, const axes& along, const call& made) {
  const item& given = made.positional(0);
  const double q = to_real(given);
  if (!(q >= 0) || q > 1) refuse(span_of(given), "the share is {}, and must be from 0 to 1", q);
  return made.has_switch("skip-nan") ? nanquantile(values, q, along) : quantile(values, q, along);
}

template <plain_function Position>
array position(const array& values, const axes& along, const call& made) {
  const std::optional<int> axis = made.axis(values);
  if (axis && values.dtype() == f32 && values.shape()[*axis] > (1 << 24)) {
    refuse(span_of(*made.flag("axis")), "f32 cannot hold every position along this axis; use f64");
  }
  array found = Position(values, along, {});
  if (const std::optional<shape> lacking = first_position(found < 0)) {
    refuse(made.head(), "every element{} is NaN, so there is no position to give",
           lacking->empty() ? "" : " for the result at index " + to_list_text(*lacking));
  }
  return found;
}

template <reducer Reduce>
outcome reduce(const call& made) {
  const array values = made.input();
  if (const std::optional<int> axis = made.axis(values)) {
    const array result = blaming(span_of(*made.flag("axis")), [&] {
      return Reduce(values, {*axis}, made).astype(values.dtype());
    });
    return std::cmp_equal(*axis + 1, values.ndim()) ? named_matrix{result}
                                                    : made.named_input().with(result);
  }
  const scalar result = Reduce(values, all_axes, made).item();
  return is_float(result.type()) ? make_float(result.as<double>(), made.head())
                                 : make_int(result.as<std::int64_t>(), made.head());
}

}  // namespace

const command_family reduction_commands{
    {"sum",
     "Add up the elements. NaN spreads, and no elements give 0.",
     "total reduce count",
     flow::matrix_to_any,
     {axis_flag, skip_nan_flag},
     {{"All elements", "[[1 2] [3 4]] | @ from-nu | @ sum", "10.0"},
      {"Each column", "[[1 2] [3 4]] | @ from-nu | @ sum --axis 0 | @ into-nu", "[4 6]"}},
     reduce<plain<sum, nansum>>},
    {"max",
     "Find the largest element. It skips NaN, and gives -inf if nothing is left.",
     "maximum greatest reduce",
     flow::matrix_to_any,
     {axis_flag, skip_nan_flag},
     {{"NaN is skipped", "[2 NaN 7] | @ from-nu | @ max", "7.0"}},
     reduce<plain<nanmax>>},
    {"min",
     "Find the smallest element. It skips NaN, and gives inf if nothing is left.",
     "minimum least reduce",
     flow::matrix_to_any,
     {axis_flag, skip_nan_flag},
     {{"Each row", "[[1 2] [4 3]] | @ from-nu | @ min --axis 1 | @ into-nu", "[1 3]"}},
     reduce<plain<nanmin>>},
    {"mean",
     "Average the elements. NaN spreads, and no elements are an error.",
     "average avg reduce",
     flow::matrix_to_any,
     {axis_flag, skip_nan_flag},
     {{"Each column", "[[1 2] [3 4]] | @ from-nu | @ mean --axis 0 | @ into-nu", "[2 3]"}},
     reduce<plain<mean, nanmean>>},
    {"variance",
     "Find the variance of the elements.",
     "var spread statistics",
     flow::matrix_to_any,
     {axis_flag, sample_flag, skip_nan_flag},
     {{"Of a population", "[1 2 3 4] | @ from-nu | @ variance", "1.25"}},
     reduce<spread<var, nanvar>>},
    {"stddev",
     "Find the standard deviation of the elements.",
     "std spread statistics",
     flow::matrix_to_any,
     {axis_flag, sample_flag, skip_nan_flag},
     {{"Of a sample", "[1 3 5] | @ from-nu | @ stddev --sample", "2.0"}},
     reduce<spread<stddev, nanstd>>},
    {"norm",
     "Find the Euclidean norm of the elements, or another.",
     "length magnitude frobenius",
     flow::matrix_to_any,
     {axis_flag,
      skip_nan_flag,
      {role::flag, "order", "Number", "The power: 2 by default, inf for the largest"}},
     {{"A vector's length", "[3 4] | @ from-nu | @ norm", "5.0"}},
     reduce<norm>},
    {"argmax",
     "Find the position of the first largest element, in row-major order. It skips NaN.",
     "index maximum",
     flow::matrix_to_any,
     {axis_flag, skip_nan_flag},
     {{"The first of two", "[2 7 1 7] | @ from-nu | @ argmax", "1"}},
     reduce<position<nanargmax>>},
    {"argmin",
     "Find the position of the first smallest element, in row-major order. It skips NaN.",
     "index minimum",
     flow::matrix_to_any,
     {axis_flag, skip_nan_flag},
     {{"NaN is skipped", "[NaN 7 1 7] | @ from-nu | @ argmin", "2"}},
     reduce<position<nanargmin>>},
    {"median",
     "Find the middle element, or the mean of the two. NaN spreads.",
     "quantile statistics",
     flow::matrix_to_any,
     {axis_flag, skip_nan_flag},
     {{"With a gap", "[1 NaN 4 9] | @ from-nu | @ median --skip-nan", "4.0"}},
     reduce<plain<median, nanmedian>>},
    {"quantile",
     "Find the value below which a share of the elements lie. NaN spreads.",
     "percentile quartile statistics",
     flow::matrix_to_any,
     {{role::required, "share", "Number", "From 0 to 1"}, axis_flag, skip_nan_flag},
     {{"Between two elements", "[0 4 8] | @ from-nu | @ quantile 0.25", "2.0"}},
     reduce<share>},
};

}  // namespace fusile::nu
