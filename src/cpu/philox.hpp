#pragma once

#include <fusile/dtype.hpp>

#include "cpu/ir_writer.hpp"

namespace fusile::cpu {

/// The name of the module's `philox_function`.
inline constexpr std::string_view philox_name = "philox";

/// Defines that function. It keeps all four words of each block, so it takes a quarter of the time
/// that `philox_elements` takes for the same words.
void define_philox(ir_writer& ir);

/// The u32 or u64 that starts at each of the word numbers in `positions`.
ir_value philox_elements(ir_writer& ir, dtype type, const ir_value& seed, const ir_value& stream,
                         const ir_value& positions);

}  // namespace fusile::cpu
