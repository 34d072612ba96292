#pragma once

#include <stdexcept>

namespace fusile {

/// Value types and the functions on them. `fusile` re-exports every name. They live one level down
/// so that argument-dependent lookup finds `sqrt(x)` but never an algorithm named like one in
/// `std`.
namespace core {}
using namespace core;

}  // namespace fusile

namespace fusile::core {

/// The base of everything that Fusile throws. The message names the call and the values.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device, or the limit set on it, has no room for a buffer. Existing arrays stay usable.
class out_of_memory : public error {
 public:
  using error::error;
};

/// A function cannot run on the device. The message names it, and what in it is the cause. No
/// vector has changed.
class not_liftable : public error {
 public:
  using error::error;
};

}  // namespace fusile::core
