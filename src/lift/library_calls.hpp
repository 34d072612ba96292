#pragma once

#include <string_view>

#include "lift/data.hpp"

// The functions of libm, and the intrinsics of LLVM, that a lifted functor may call.
namespace fusile::lift {

// Declared in fusile/detail/lifting.hpp.
inline constexpr std::string_view is_lifted_symbol = "_ZN6fusile6detail9is_liftedEv";
inline constexpr std::string_view lifted_address_symbol =
    "_ZN6fusile6detail14lifted_addressEPKNS0_14vector_storageEi";
inline constexpr std::string_view lifted_argument_symbol = "_ZN6fusile6detail15lifted_argumentEPvm";

/// The results of a function on numbers, or none if it is unknown. Those that C gives through
/// pointers come last. The integers among the `arguments` are unsigned.
values call_library(std::string_view symbol, const values& arguments);

}  // namespace fusile::lift
