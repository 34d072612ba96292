#include <fusile/array.hpp>

#include "base/fail.hpp"
#include "ops/nodes.hpp"

namespace fusile::core {

const ops::array_state& array::state() const {
  if (!state_) fail("array: this handle has no value: it was never assigned, or was moved from");
  return *state_;
}

shape array::shape() const { return state().values.lengths(); }
std::size_t array::ndim() const { return state().values.lengths().size(); }
std::int64_t array::size() const { return state().values.lengths().elements(); }
dtype array::dtype() const { return state().values.type(); }
device array::device() const { return state().where; }
bool array::is_contiguous() const { return state().values.map.is_contiguous(); }
array array::astype(core::dtype type) const { return ops::converted("astype", *this, type); }

}  // namespace fusile::core
