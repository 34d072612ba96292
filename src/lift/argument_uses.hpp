#pragma once

#include "lift/program.hpp"

namespace fusile::lift {

/// Follows the addresses that `detail::lifted_argument` has marked. A functor is given copies of
/// its elements, so this refuses one that reaches from an argument to its neighbours. Gives whether
/// it may assign to an argument.
bool check_argument_uses(const program& code);

}  // namespace fusile::lift
