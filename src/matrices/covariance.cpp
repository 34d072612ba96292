#include <fusile/creation.hpp>
#include <fusile/statistics.hpp>
#include <fusile/views.hpp>

#include "base/fail.hpp"
#include "matrices/batch.hpp"
#include "ops/complex.hpp"
#include "ops/reducers.hpp"

namespace fusile::core {
namespace {

/// A column for each variable, with a mean of zero. Starting from the first observation makes that
/// exact for a constant one.
array centred(const char* call, const array& x, variables laid) {
  ops::refuse_complex(call, x.dtype());
  if (x.ndim() != 2)
    fail("{}: shape {} is not a matrix; stack the variables into one", call, x.shape());
  const array columns = (laid == variables::in_rows ? transpose(x) : x)
                            .astype(ops::accumulator_for(matrices::inexact_type(x.dtype())));
  if (columns.shape()[0] == 0) fail("{}: shape {} has no observations", call, x.shape());
  const array shifted = columns - columns[0];
  return shifted - mean(shifted, {0});
}

}  // namespace

array cov(const array& x, variables laid, double correction) {
  if (!(correction >= 0)) fail("cov: the correction, {}, must be 0 or more", correction);
  const array deviations = centred("cov", x, laid);
  const double divisor = static_cast<double>(deviations.shape()[0]) - correction;
  return (matmul(transpose(deviations), deviations) / (divisor > 0 ? divisor : NAN))
      .astype(matrices::inexact_type(x.dtype()));
}

array corrcoef(const array& x, variables laid) {
  const array deviations = centred("corrcoef", x, laid);
  const array units = deviations / vector_norm(deviations, {0});
  const array cosines = clip(matmul(transpose(units), units), -1, 1);
  return where(eye(cosines.shape()[0], boolean, x.device()), round(cosines), cosines)
      .astype(matrices::inexact_type(x.dtype()));
}

}  // namespace fusile::core
