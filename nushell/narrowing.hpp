#pragma once

#include <fusile/array.hpp>

#include "protocol/values.hpp"

// Numbers on their way into a matrix's dtype. A float may be rounded, but never to an infinity. An
// int must stay exact, unless the user lets it be rounded.
namespace fusile::nu {

enum class int_rounding : std::uint8_t { refused, allowed };

/// Whether `type`, f32 or f64, can take the number.
bool fits(const number& value, dtype type, int_rounding rounding);

/// Says why it cannot. `way_to_round` is what would let an int be rounded.
std::string describe_misfit(const number& value, dtype type, std::string_view way_to_round);
std::string describe_inexact(std::string_view integer, dtype type, std::string_view way_to_round);

/// The ways to round an int, for the commands that have a flag for it and for the rest.
inline constexpr std::string_view round_by_flag = "--round allows rounding it";
inline constexpr std::string_view round_as_float = "as a float, it may be rounded";

/// A number that is to be an element. Refuses any other value, and one that does not fit.
double to_element(const item& value, dtype type);

/// Refuses a number that would spoil arithmetic in `type`: one that does not fit, or becomes 0.
void check_operand(const number& value, dtype type, int_rounding rounding, span at);

/// For an operator by its name in the protocol. A factor's rounding is no larger than that of the
/// product, but a difference, a remainder or a comparison may rest on the digits that are lost.
int_rounding rounding_for(std::string_view operator_name);

/// `values` as `type`. Where some element might not fit, waits for them and refuses one that does
/// not.
array converted(const array& values, dtype type, int_rounding rounding, span at);

/// The subscripts of the first element, in row-major order, at which `mask` is true. Waits.
std::optional<shape> first_position(const array& mask);

/// The element at such a position.
scalar element_at(const array& values, const shape& position);

}  // namespace fusile::nu
