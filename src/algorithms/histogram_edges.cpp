#include "algorithms/histogram_edges.hpp"

#include <algorithm>
#include <cmath>

#include <fusile/creation.hpp>

#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/exact.hpp"
#include "ops/operands.hpp"
#include "ops/reducers.hpp"

// An element belongs above an edge if it is at least the edge. So an edge that is rounded up to a
// type that holds the elements parts them exactly as the true edge does.
namespace fusile::algorithms {
namespace {

using ops::exact;
using ops::exact_number;

/// The edges are computed on the host.
constexpr std::int64_t max_bins = 1 << 27;

/// An f64 holds every integer up to this.
constexpr double dense_in_f64 = 0x1p53;

/// In bins of this many floats or more, an edge takes the nearest one, so that an element written
/// as 0.7F lies on the edge 0.7. In narrower bins a float more or less would show in the counts.
constexpr double floats_in_wide_bin = 256;

struct interval {
  exact_number low;
  exact_number high;

  exact_number reach() const { return std::max(extended::abs(low), extended::abs(high)); }
  bool is_whole() const { return low == extended::trunc(low) && high == extended::trunc(high); }
};

/// `margin` either side of `centre`, as far as the finite values of `type` go.
interval around(exact_number centre, exact_number margin, dtype type) {
  const exact_number beyond = std::numeric_limits<exact_number>::max();
  return {std::min(centre, std::max(centre - margin, exact(*ops::rounded_up(-beyond / 2, type)))),
          std::max(centre, std::min(centre + margin, exact(*ops::rounded_down(beyond / 2, type))))};
}

array integer_edges(dtype type, std::int64_t bins, interval span, const device& where) {
  if (span.low == span.high) span = around(span.low, bins, type);
  const auto first = static_cast<__int128_t>(span.low);
  const __int128_t width = static_cast<__int128_t>(span.high) - first;
  std::vector<std::uint64_t> edges(bins + 1);
  for (std::int64_t i = 0; i <= bins; ++i) {
    edges[i] = static_cast<std::uint64_t>(first + (width * i + bins - 1) / bins);
  }
  return from_bytes(std::as_bytes(std::span(edges)), edges.size(), type, where);
}

/// The edges as values of the float `type`, unless two would be equal or one infinite.
std::optional<std::vector<double>> float_edges(dtype type, bool parts_integers, std::int64_t bins,
                                               interval span) {
  const auto nearest = [&](double edge) { return type == f32 ? static_cast<float>(edge) : edge; };
  const exact_number width = span.high - span.low;
  const bool are_narrow = width < bins * floats_in_wide_bin * ops::spacing(span.reach(), type);
  const bool is_exact = parts_integers && span.is_whole();

  // This is NumPy's arithmetic, in halves where the width would overflow.
  const double unit = std::isinf(static_cast<double>(width)) ? 2 : 1;
  const auto start = static_cast<double>(span.low / unit);
  const double step = static_cast<double>(width / unit) / static_cast<double>(bins);

  std::vector<double> edges(bins + 1, nearest(static_cast<double>(span.high)));
  edges[0] = nearest(static_cast<double>(span.low));
  for (std::int64_t i = 1; i < bins; ++i) {
    const exact_number edge = span.low + width * i / bins;
    edges[i] = nearest(is_exact ? static_cast<double>(edge)
                                : (start + static_cast<double>(i) * step) * unit);
    if (are_narrow || (is_exact && edges[i] == std::trunc(edges[i]))) {
      edges[i] = ops::rounded_up(edge, type)->as<double>();
    }
  }
  const bool are_apart = std::ranges::adjacent_find(edges, std::greater_equal()) == edges.end();
  if (!are_apart || std::isinf(edges.front()) || std::isinf(edges.back())) return {};
  return edges;
}

}  // namespace

array even_edges(dtype element, std::int64_t bins, scalar low, scalar high, const device& where) {
  if (bins < 1 || bins > max_bins) {
    fail("histogram: the number of bins is {}, and must be from 1 to {}", bins, max_bins);
  }
  interval span{exact(low), exact(high)};
  if (!extended::isfinite(span.high - span.low) || span.low > span.high) {
    fail("histogram: the range from {} to {} must be finite and must not decrease", low, high);
  }
  if (is_integer(element) && span.reach() > dense_in_f64 && span.is_whole() &&
      span.low >= exact(ops::lowest(element)) && span.high <= exact(ops::highest(element))) {
    return integer_edges(element, bins, span, where);
  }

  const dtype usual = ops::accumulator_for(ops::real_type(element));
  if (span.low == span.high) {
    span = around(span.low, std::max<exact_number>(0.5, 2 * bins * ops::spacing(span.low, usual)),
                  usual);
  }
  dtype type = usual;
  auto edges = float_edges(type, !is_float(element), bins, span);
  if (!edges && type == f32) {
    type = f64;
    edges = float_edges(type, !is_float(element), bins, span);
  }
  if (!edges) {
    fail(
        "histogram: {} has no distinct, finite edges for {} bins from {} to {}; ask for fewer "
        "bins or another range",
        type, bins, low, high);
  }
  return asarray(*edges, type, where);
}

}  // namespace fusile::algorithms
