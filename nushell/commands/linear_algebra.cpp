#include <cmath>

#include <fusile/elementwise.hpp>
#include <fusile/fft.hpp>
#include <fusile/joining.hpp>
#include <fusile/linalg.hpp>
#include <fusile/reductions.hpp>
#include <fusile/type_limits.hpp>
#include <fusile/views.hpp>

#include "columns.hpp"
#include "command.hpp"

namespace fusile::nu {
namespace {

constexpr parameter right_sides{role::required, "right", "Any",
                                "A vector, or a matrix of several right-hand sides"};

/// One unknown belongs to each column of the input.
named_matrix as_unknowns(const named_matrix& coefficients, const array& found) {
  return found.ndim() == 1 ? coefficients.with(found) : named_matrix{found};
}

outcome solution(const call& made) {
  const named_matrix input = made.named_input();
  const array& coefficients = input.values;
  const item& given = made.positional(0);
  const array sides = matrix_beside(made.matrices(), given, coefficients);
  const shape lengths = coefficients.shape();
  const bool is_square = lengths.rank() == 2 && lengths[0] == lengths[1];
  const bool is_misfit = is_square && (sides.ndim() == 0 || sides.shape()[0] != lengths[0]);
  return as_unknowns(input, blaming(span_of(is_misfit ? given : *made.input_value()),
                                    [&] { return solve(coefficients, sides); }));
}

outcome least_squares(const call& made) {
  named_matrix design = made.named_input();
  require_table(design.values, made.head());
  const item& given = made.positional(0);
  const array sides = matrix_beside(made.matrices(), given, design.values);
  if (made.has_switch("intercept")) {
    design.values = concat(
        {design.values, ones({design.values.shape()[0], 1}, sides.dtype(), sides.device())}, 1);
    if (!design.columns.empty()) design.columns.emplace_back("intercept");
    require_distinct(design.columns, made.head());
  }
  return as_unknowns(design,
                     blaming(span_of(given), [&] { return linalg::lstsq(design.values, sides); }));
}

outcome determinant(const call& made) {
  const array found = linalg::det(made.input());
  return found.ndim() > 0 ? outcome(found) : make_float(found.item<double>(), made.head());
}

outcome singular_values(const call& made) {
  const named_matrix given = made.named_input();
  const auto [u, s, vh] = linalg::svd(given.values);
  return matrix_record{{"u", {u}}, {"s", {s}}, {"vh", given.with(vh)}};
}

outcome eigenvalues(const call& made) {
  const array a = made.input();
  const auto [values, vectors] = linalg::eigh(a);
  // The library reads one triangle, which would give the eigenvalues of another matrix.
  const array allowed = std::sqrt(finfo(a.dtype()).eps) * max(abs(a));
  if (const std::optional<shape> place = first_position(abs(a - matrix_transpose(a)) > allowed)) {
    refuse(made.head(), "the matrix is not symmetric at index {}; `svd` takes any matrix",
           to_list_text(*place));
  }
  return matrix_record{{"values", {values}}, {"vectors", {vectors}}};
}

outcome transform(const call& made) {
  array z = made.input();
  const int axis = made.axis(z).value_or(-1);
  if (const item* imaginary = made.flag("imag"))
    z = make_complex(z, operand_beside(made.matrices(), *imaginary, z, int_rounding::refused));
  const array found = (made.has_switch("inverse") ? fft::ifft : fft::fft)(z, {}, axis, {});
  return matrix_record{{"real", {real(found)}}, {"imag", {imag(found)}}, {"abs", {abs(found)}}};
}

}  // namespace

const command_family linear_algebra_commands{
    {"solve",
     "Find the x for which the square input times x is the argument.",
     "linear system inverse lu",
     flow::matrix_to_matrix,
     {right_sides},
     {{"Two equations", "[[2 1] [1 3]] | @ from-nu | @ solve ([4 7] | @ from-nu) | @ into-nu",
       "[1 2]"}},
     solution},
    {"lstsq",
     "Find the shortest x that brings the input times x nearest to the argument.",
     "least squares regression fit",
     flow::matrix_to_matrix,
     {right_sides, {role::flag, "intercept", nullptr, "Add a last column of ones", 'i'}},
     {{"A line through three points",
       "[[0] [1] [2]] | @ from-nu | @ lstsq --intercept ([1 3 5] | @ from-nu) | @ into-nu",
       "[2 1]"}},
     least_squares},
    {"inv",
     "Invert a square matrix.",
     "inverse reciprocal",
     flow::matrix_to_matrix,
     {},
     {{"Of order two", "[[2 1] [1 1]] | @ from-nu | @ inv | @ into-nu", "[[1 -1] [-1 2]]"}},
     [](const call& made) -> outcome { return linalg::inv(made.input()); }},
    {"det",
     "Find the determinant of a square matrix.",
     "determinant volume",
     flow::matrix_to_any,
     {},
     {{"Of order two", "[[4 1] [2 3]] | @ from-nu | @ det", "10.0"}},
     determinant},
    {"svd",
     "Split a matrix into a record of u, the descending singular values s, and vh.",
     "singular decomposition pca",
     flow::matrix_to_any,
     {},
     {{"The singular values", "[[0 2] [3 0]] | @ from-nu | @ svd | get s | @ into-nu", "[3 2]"}},
     singular_values},
    {"eigh",
     "Find a record of the ascending values and the column vectors of a symmetric matrix.",
     "eigenvalues eigenvectors pca",
     flow::matrix_to_any,
     {},
     {{"The eigenvalues", "[[2 1] [1 2]] | @ from-nu | @ eigh | get values | @ into-nu", "[1 3]"}},
     eigenvalues},
    {"fft",
     "Take the discrete Fourier transform, as a record of real, imag and abs.",
     "fourier spectrum frequency",
     flow::matrix_to_any,
     {{role::flag, "axis", "Int", "The axis, by default the last", 'a'},
      {role::flag, "imag", "Any", "The imaginary part of the input"},
      {role::flag, "inverse", nullptr, "Go from frequencies back to a signal", 'i'}},
     {{"One cycle of a cosine", "[1 0 -1 0] | @ from-nu | @ fft | get abs | @ into-nu",
       "[0 2 0 2]"}},
     transform},
};

}  // namespace fusile::nu
