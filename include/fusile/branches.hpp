#pragma once

#include <fusile/detail/trace.hpp>

namespace fusile::core {

/// `condition ? if_true() : if_false()`, for functions on elements. Unlike with `where`, the side
/// that is not chosen does not run, so it may be costly or hold a loop that would not end.
///
/// Both sides take no argument, and give a number, or a pair or tuple of them. Their results meet
/// in the types that `where` would give. On a traced condition each side is traced once.
template <detail::number Condition, class IfTrue, class IfFalse>
auto if_else(const Condition& condition, const IfTrue& if_true, const IfFalse& if_false) {
  using first = detail::result_t<IfTrue>;
  using second = detail::result_t<IfFalse>;
  static_assert(detail::element<first> && detail::element<second>,
                "each side of if_else must return a number, or a pair or tuple of numbers");
  using result = decltype(core::where(condition, std::declval<first>(), std::declval<second>()));
  const auto result_of = [](const auto& side) {
    const auto convert = []<class Wanted>(const Wanted& /*zero*/, const auto& leaf) {
      return core::cast<Wanted>(leaf);
    };
    return detail::map_leaves(convert, detail::host_t<result>{}, side());
  };

  if constexpr (detail::any_traced<Condition>) {
    const auto first_arm = [&](const detail::symbols& /*none*/) {
      return detail::flatten(result_of(if_true));
    };
    const auto second_arm = [&](const detail::symbols& /*none*/) {
      return detail::flatten(result_of(if_false));
    };
    return detail::unflatten<result>(detail::trace_branch(core::cast<bool>(condition).symbol(),
                                                          detail::symbol_function(first_arm),
                                                          detail::symbol_function(second_arm)));
  } else {
    return core::cast<bool>(condition) ? result(result_of(if_true)) : result(result_of(if_false));
  }
}

}  // namespace fusile::core
