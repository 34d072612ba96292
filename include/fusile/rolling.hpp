#pragma once

#include <cstdint>

#include <fusile/array.hpp>

// A statistic of each window of consecutive elements along an axis. An axis of `n` gives
// `n - window + 1` results, typed as the reduction of the same name. The time does not grow with
// the window. A result depends on its own window alone, so a NaN or a huge element spoils no other.
namespace fusile::rolling {

array sum(const array& x, std::int64_t window, int axis = -1);
array mean(const array& x, std::int64_t window, int axis = -1);
array min(const array& x, std::int64_t window, int axis = -1);
array max(const array& x, std::int64_t window, int axis = -1);

/// The sum of squared deviations over `window - correction`, and its root.
array variance(const array& x, std::int64_t window, int axis = -1, double correction = 0);
array stddev(const array& x, std::int64_t window, int axis = -1, double correction = 0);

/// Typed as `mean`. Unlike the others it may start its work at once, and its time grows with the
/// logarithm of the window.
array median(const array& x, std::int64_t window, int axis = -1);

}  // namespace fusile::rolling
