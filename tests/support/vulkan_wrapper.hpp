#pragma once

#include <vulkan/vulkan_core.h>

namespace fusile_test {

/// A function that gives `Wrapper` the `real` one and its arguments. Each wrapper serves one name.
template <class Wrapper, class Result, class... Arguments>
PFN_vkVoidFunction wrapped(Result (*real)(Arguments...), Wrapper /*wrapper*/) {
  static Result (*kept)(Arguments...);
  kept = real;
  return reinterpret_cast<PFN_vkVoidFunction>(
      +[](Arguments... arguments) -> Result { return Wrapper()(kept, arguments...); });
}

}  // namespace fusile_test
