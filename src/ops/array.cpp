#include <fusile/array.hpp>

#include "base/fail.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"

namespace fusile::core {

const ops::array_state& array::real_state() const {
  if (!state_) fail("array: this handle has no value: it was never assigned, or was moved from");
  return *state_;
}

const ops::array_state& array::state() const {
  if (imaginary_) ops::refuse_complex("this call", dtype());
  return real_state();
}

shape array::shape() const { return real_state().values.lengths(); }
std::size_t array::ndim() const { return real_state().values.lengths().size(); }
std::int64_t array::size() const { return real_state().values.lengths().elements(); }
device array::device() const { return real_state().where; }
bool array::is_contiguous() const { return real_state().values.map.is_contiguous(); }

dtype array::dtype() const {
  const core::dtype part = real_state().values.type();
  return imaginary_ ? result_type(part, c64) : part;
}

dtype operand::dtype() const {
  if (const array* values = if_array()) return values->dtype();
  const scalar* number = if_scalar();
  return number != nullptr ? number->type() : result_type(if_complex_number()->first.type(), c64);
}

array array::astype(core::dtype type) const { return ops::converted("astype", *this, type); }

}  // namespace fusile::core
