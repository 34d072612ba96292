#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

// Where the libraries of CUDA's toolkit may be. A machine often has several, and few of them are
// known to the loader.
namespace fusile::cuda {

/// A release of CUDA, or of one of its libraries.
struct version {
  int major;
  int minor;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that comparisons are made with.
  friend auto operator<=>(const version&, const version&) = default;
};

inline constexpr int oldest_major = 12;

/// What to give `dlopen` for a library such as "nvrtc", from `newest_major` down to the oldest. For
/// each version, its bare name comes first, and then its path in each toolkit that has it. The
/// number in the library's name may be `behind` that of its release of CUDA.
std::vector<std::string> toolkit_libraries(std::string_view stem, int newest_major, int behind = 0);

}  // namespace fusile::cuda
