#include <fusile/elementwise.hpp>
#include <fusile/matrices.hpp>
#include <fusile/views.hpp>

#include "closure/compiler.hpp"
#include "command.hpp"

namespace fusile::nu {
namespace {

constexpr parameter other_operand{role::required, "other", "NumberOrAny",
                                  "A number, or a matrix of the same shape"};
constexpr parameter broadcast_flag{role::flag, "broadcast", nullptr,
                                   "Stretch the argument, with axes aligned from the right", 'b'};

template <array (*Function)(const operand&, const operand&), int_rounding Rounding>
outcome combine(const call& made) {
  const named_matrix given = made.named_input();
  const array& left = given.values;
  return given.with(Function(left, operand_beside(made.matrices(), made.positional(0), left,
                                                  Rounding, made.has_switch("broadcast"))));
}

template <array (*Function)(const operand&, const operand&)>
array as_mask(const operand& a, const operand& b) {
  return Function(a, b).astype(a.dtype());
}

outcome negated(const call& made) {
  const named_matrix given = made.named_input();
  return given.with((!given.values).astype(given.values.dtype()));
}

outcome scale(const call& made) {
  const array values = made.input();
  const item& given = made.positional(0);
  const double factor = to_real(given);
  check_operand(given.as<number>(), values.dtype(), int_rounding::allowed, span_of(given));
  return made.named_input().with(values * factor);
}

array dot(const array& left, const array& right, span at) {
  const auto refuse_because = [&](std::string_view why) {
    refuse(at, "cannot multiply shape {} by {}: {}", to_list_text(left.shape()),
           to_list_text(right.shape()), why);
  };
  for (const std::size_t rank : {left.ndim(), right.ndim()}) {
    if (rank != 1 && rank != 2) refuse_because("each must have 1 or 2 axes");
  }
  if (left.shape()[left.ndim() - 1] != right.shape()[0]) refuse_because("the inner lengths differ");
  return blaming(at, [&] { return matmul(left, right); });
}

outcome product(const call& made) {
  const std::span<const item> factors = made.positionals();
  array left = made.input();
  array right = matrix_beside(made.matrices(), made.positional(0), left);
  if (made.has_switch("swap")) std::swap(left, right);
  array result = dot(left, right, span_of(factors[0]));
  if (made.has_switch("multall")) {
    for (const item& factor : factors.subspan(1)) {
      result = dot(result, matrix_beside(made.matrices(), factor, result), span_of(factor));
    }
  }
  if (result.ndim() == 0) return make_float(result.item<double>(), made.head());
  return result;
}

outcome map_elements(const call& made) {
  const named_matrix given = made.named_input();
  const item& closure = made.positional(0);
  if (made.has_switch("rows")) {
    if (made.positionals().size() > 1)
      refuse(span_of(made.positional(1)), "with --rows, join this matrix to the input first");
    return map_closure(made, closure, rows_of(given, made.head()));
  }
  closure_input input{given.values};
  if (made.positionals().size() > 1) {
    const array other = matrix_beside(made.matrices(), made.positional(1), given.values);
    operand_beside(made.matrices(), made.positional(1), given.values, int_rounding::refused,
                   /*may_stretch=*/true);
    input.second = broadcast_to(other, given.values.shape());
  }
  return given.with(map_closure(made, closure, input));
}

}  // namespace

const command_family arithmetic_commands{
    {"add",
     "Add a number or a matrix, element by element.",
     "plus offset",
     flow::matrix_to_matrix,
     {other_operand, broadcast_flag},
     {{"Add to each row", "@ identity 2 | @ add --broadcast ([10 20] | @ from-nu) | @ into-nu",
       "[[11 20] [10 21]]"}},
     combine<add, int_rounding::refused>},
    {"subtract",
     "Subtract a number or a matrix, element by element.",
     "minus difference centre",
     flow::matrix_to_matrix,
     {other_operand, broadcast_flag},
     {{"Subtract a number", "[1 2] | @ from-nu | @ subtract 1 | @ into-nu", "[0 1]"}},
     combine<subtract, int_rounding::refused>},
    {"divide",
     "Divide by a number or a matrix, element by element.",
     "quotient ratio normalize",
     flow::matrix_to_matrix,
     {other_operand, broadcast_flag},
     {{"Divide each row", "@ ones 2 2 | @ divide --broadcast ([2 4] | @ from-nu) | @ into-nu",
       "[[0.5 0.25] [0.5 0.25]]"}},
     combine<divide, int_rounding::allowed>},
    {"scale",
     "Multiply each element by a number.",
     "times scalar",
     flow::matrix_to_matrix,
     {{role::required, "factor", "Number", "The number"}},
     {{"Triple a vector", "[1 2] | @ from-nu | @ scale 3 | @ into-nu", "[3 6]"}},
     scale},
    {"multiply",
     "Take the dot product of matrices or vectors. That of two vectors is a float.",
     "dot matmul product chain",
     flow::matrix_to_any,
     {{role::required, "other", "Any", "The matrix or vector on the right"},
      {role::rest, "rest", "Any", "Further factors, which count only with --multall"},
      {role::flag, "swap", nullptr, "Exchange the first two operands", 's'},
      {role::flag, "multall", nullptr, "Go on with the rest, from left to right", 'a'}},
     {{"Square a matrix", "let m = [[1 2] [3 4]] | @ from-nu; $m | @ multiply $m | @ into-nu",
       "[[7 10] [15 22]]"},
      {"Two vectors", "[1 2] | @ from-nu | @ multiply ([3 4] | @ from-nu)", "11.0"}},
     product},
    {"and",
     "Give 1 where neither element is 0, and else 0.",
     "mask logical both",
     flow::matrix_to_matrix,
     {other_operand, broadcast_flag},
     {{"Between two bounds", "let v = @ arange 4; $v > 0 | @ and ($v < 3) | @ into-nu",
       "[0 1 1 0]"}},
     combine<as_mask<logical_and>, int_rounding::allowed>},
    {"or",
     "Give 1 where either element is not 0, and else 0.",
     "mask logical either",
     flow::matrix_to_matrix,
     {other_operand, broadcast_flag},
     {{"Outside two bounds", "let v = @ arange 4; $v < 1 | @ or ($v > 2) | @ into-nu",
       "[1 0 0 1]"}},
     combine<as_mask<logical_or>, int_rounding::allowed>},
    {"not",
     "Give 1 where the element is 0, and else 0.",
     "mask logical invert",
     flow::matrix_to_matrix,
     {},
     {{"Invert a mask", "[0 2] | @ from-nu | @ not | @ into-nu", "[1 0]"}},
     negated},
    {"map",
     "Compile a closure into the kernel, and apply it to each element.",
     "each apply elementwise kernel",
     flow::matrix_to_matrix,
     {{role::required, "closure", "Closure",
       "Arithmetic, comparisons, if, match, let, captured numbers and math commands"},
      {role::optional, "other", "Any",
       "A matrix for the closure's second parameter, which broadcasts"},
      {role::flag, "rows", nullptr, "Call the closure on each row, and give a vector"}},
     {{"Branch on each element",
       "[-1 4] | @ from-nu | @ map {|x| if $x > 0 { 1 / ($x | math sqrt) } else { 0 } } | @ "
       "into-nu",
       "[0 0.5]"},
      {"Two matrices",
       "[1 5] | @ from-nu | @ map {|x, y| [$x $y] | math max } ([3 4] | @ from-nu) | @ into-nu",
       "[3 5]"},
      {"From each row",
       "[[a b]; [2 3] [4 5]] | @ from-nu | @ map --rows {|row| $row.a * $row.b } | @ into-nu",
       "[6 20]"}},
     map_elements},
};

}  // namespace fusile::nu
