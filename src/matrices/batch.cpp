#include "matrices/batch.hpp"

#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/writing.hpp"
#include "math/float_format.hpp"
#include "matrices/checks.hpp"
#include "ops/nodes.hpp"
#include "ops/operands.hpp"
#include "ops/reducers.hpp"

namespace fusile::matrices {

array identities(const array& like, std::int64_t rows, std::int64_t columns) {
  return broadcast_to(eye(rows, columns, like.dtype(), like.device()),
                      {like.shape()[0], rows, columns});
}

array units_of(const char* call, const array& a, const axes& along) {
  const auto power_below = [](ops::composer&, const graph::values& given) -> graph::values {
    const int limit = math::format_of(given[0].type()).bias() - 1;
    const graph::value exponent = math::decompose(given[0]).exponent;
    return {math::power_of_two(
        emit(graph::op::maximum, emit(graph::op::minimum, exponent, limit), -limit))};
  };
  return algorithms::map_columns(call, {max(abs(a), along, keepdims)}, power_below).front();
}

batch::batch(const char* call, const array& x, kind needed)
    : lengths_(x.shape()), type_(inexact_type(x.dtype())) {
  (needed == kind::square ? check_square : check_has_matrices)(call, x);
  const std::size_t down = x.ndim() - 2;
  const std::int64_t count = algorithms::replace_axes(lengths_, down, down + 2, {}).elements();
  values_ = ops::converted(call, x, ops::accumulator_for(type_))
                .reshape({count, lengths_[down], lengths_[down + 1]});
}

array batch::restored(const array& result) const {
  const shape own = algorithms::replace_axes(result.shape(), 0, 1, {});
  const bool narrows = is_float(result.dtype()) && is_float(type_);
  return ascontiguousarray(narrows ? result.astype(type_) : result)
      .reshape(algorithms::replace_axes(lengths_, lengths_.size() - 2, lengths_.size(), own));
}

std::string batch::name_of(std::int64_t number) const { return name_of_matrix(lengths_, number); }

linear_system::linear_system(const char* call, const array& given, const array& sides)
    : type_(inexact_type(ops::common_type(call, given, sides))) {
  ops::check_same_device(call, given.device(), sides.device());
  check_has_matrices(call, given);
  const std::int64_t m = given.shape()[given.ndim() - 2];
  const std::int64_t n = given.shape()[given.ndim() - 1];
  const array columns = sides.ndim() == 1 ? expand_dims(sides, 1) : sides;
  if (sides.ndim() == 0 || columns.shape()[columns.ndim() - 2] != m) {
    fail("{}: a matrix of shape {} needs a right-hand side of {} rows, not shape {}", call,
         given.shape(), m, sides.shape());
  }
  const shape common = common_batch(call, given.shape(), sides.shape());
  const std::int64_t count = columns.shape()[columns.ndim() - 1];
  lengths_ = followed_by(common, sides.ndim() == 1 ? shape{n} : shape{n, count});
  ops::check_shape(call, lengths_);
  const auto prepared = [&](const array& x, std::int64_t width) {
    const array typed = ops::converted(call, x, ops::accumulator_for(type_));
    return broadcast_to(typed, followed_by(common, {m, width}))
        .reshape({common.elements(), m, width});
  };
  a_ = prepared(given, n);
  b_ = prepared(columns, count);
}

array linear_system::zeros() const { return core::zeros(lengths_, type_, a_.device()); }

array linear_system::restored(const array& solutions) const {
  return ascontiguousarray(solutions.astype(type_)).reshape(lengths_);
}

std::string name_of_matrix(const shape& lengths, std::int64_t number) {
  return lengths.size() == 2 ? fmt::format("the matrix of shape {}", lengths)
                             : fmt::format("matrix {} of the batch of shape {}", number, lengths);
}

finite_matrices::finite_matrices(const array& a) : flags_(all(isfinite(a), {1, 2})) {}

array finite_matrices::or_else(const array& x, const operand& replacement) const {
  return where(algorithms::lay_along(flags_, 0, x.ndim()), x, replacement);
}

array finite_matrices::or_nan(const array& result) const {
  return is_complex(result.dtype()) ? or_else(result, std::complex(NAN, NAN))
                                    : or_else(result, NAN);
}

}  // namespace fusile::matrices
