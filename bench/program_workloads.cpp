#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "parallel.hpp"
#include "program_inputs.hpp"
#include "workload.hpp"

namespace bench {
namespace {

std::int64_t small(std::int64_t /*size*/) { return small_size; }

fu::device_vector<float> small_vector(const fu::array& values) {
  fu::device_vector<float> first(values.slice({fu::range(0, small_size)}) * 1);
  fu::eval(first);
  return first;
}

job small_sum(const device_inputs& in) {
  return giving_numbers(
      [x = small_vector(in.x)] { return std::vector<double>{fu::reduce(x.begin(), x.end())}; });
}

expectations expect_small_sum(const host_inputs& in) {
  return {number(std::accumulate(in.x.begin(), in.x.begin() + small_size, 0.0))};
}

job small_transforms(const device_inputs& in) {
  return {[x = small_vector(in.x), start = small_vector(in.y)] {
    fu::device_vector<float> v = start;
    for (int turn = 0; turn < transform_count; ++turn) {
      fu::transform(v.begin(), v.end(), x.begin(), v.begin(),
                    [](auto old, auto added) { return old * damping + added; });
    }
    return arrays{v.array()};
  }};
}

expectations expect_small_transforms(const host_inputs& in) {
  const auto element = [&in](std::int64_t i) {
    double v = in.y[i];
    for (int turn = 0; turn < transform_count; ++turn) v = v * damping + in.x[i];
    return v;
  };
  return {{small_size, element}};
}

job upload(const device_inputs& in) {
  return {.compute = [&in] { return arrays{fu::asarray(in.host.x, in.x.device())}; },
          .only_transfers = true};
}

job download(const device_inputs& in) {
  const auto values = std::make_shared<std::vector<float>>(in.host.size);
  const auto compute = [values, &in] {
    in.x.copy_to(std::as_writable_bytes(std::span(*values)), fu::f32);
    return arrays{};
  };
  const auto outputs = [values] { return std::vector<host_values>(1, *values); };
  return {.compute = compute, .on_host = outputs, .only_transfers = true};
}

fu::array first_rows(const fu::array& values, std::int64_t rows, std::int64_t length) {
  return values.slice({fu::range(0, rows * length)}).reshape({rows, length});
}

/// Each point's nearest centre. As in the peer, the kernel holds the centres as parameters.
template <int... Dimensions>
fu::array labels(const fu::array& points, const std::vector<float>& centres,
                 std::integer_sequence<int, Dimensions...> /*all*/) {
  const auto label = [&](const auto&... coordinates) {
    fu::expr<float> least = INFINITY;
    fu::expr<int> nearest = 0;
    for (int c = 0; c < centre_count; ++c) {
      const float* centre = &centres[c * dimensions];
      // Half the squared distance, less a term that all of a point's share.
      fu::expr<float> cost = ((centre[Dimensions] * centre[Dimensions]) + ...) / 2;
      ((cost -= coordinates * centre[Dimensions]), ...);
      nearest = fu::where(cost < least, c, nearest);
      least = fu::minimum(cost, least);
    }
    return fu::cast<std::uint8_t>(nearest);
  };
  return fu::map<float>(label, points.slice({fu::range(), Dimensions})...);
}

arrays k_means_step(const device_inputs& in) {
  const fu::array points = first_rows(in.x, point_count(in.host.size), dimensions);
  const fu::array centres = first_rows(in.y, centre_count, dimensions);
  const fu::array nearest =
      labels(points, centres.to_vector<float>(), std::make_integer_sequence<int, dimensions>());
  fu::eval(nearest);

  const auto totals = [&](const fu::shape& lengths, fu::dtype type, const fu::operand& values) {
    return scatter_reduce(fu::zeros(lengths, type, points.device()), nearest, values,
                          fu::reduction::sum);
  };
  const fu::array counts = totals(centre_count, fu::u32, 1).reshape({-1, 1}).astype(fu::f32);
  return {where(counts > 0, totals(centres.shape(), fu::f32, points) / counts, centres)};
}

int nearest_centre(const host_inputs& in, std::int64_t point) {
  std::array<double, centre_count> distances{};
  for (int i = 0; i < centre_count * dimensions; ++i) {
    const double gap = in.x[point * dimensions + i % dimensions] - in.y[i];
    distances[i / dimensions] += gap * gap;
  }
  return static_cast<int>(std::ranges::min_element(distances) - distances.begin());
}

expectations expect_centres(const host_inputs& in) {
  const std::int64_t points = point_count(in.size);
  std::vector<int> nearest(points);
  for_each_block(points, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) nearest[i] = nearest_centre(in, i);
  });
  std::vector<double> sums(centre_count * dimensions);
  std::vector<double> counts(centre_count);
  for (std::int64_t i = 0; i < points; ++i) {
    counts[nearest[i]] += 1;
    for (int d = 0; d < dimensions; ++d) {
      sums[nearest[i] * dimensions + d] += in.x[i * dimensions + d];
    }
  }
  const auto element = [&in, sums, counts](std::int64_t i) {
    return counts[i / dimensions] > 0 ? sums[i] / counts[i / dimensions] : in.y[i];
  };
  // In f32, a point that is almost as near to two centres may go to either.
  return {{centre_count * dimensions, element, 2e-4}};
}

std::int64_t plate_size(std::int64_t size) { return plate_side(size) * plate_side(size); }

job heat_step(const device_inputs& in) {
  const std::int64_t side = plate_side(in.host.size);
  const fu::array start = first_rows(in.x, side, side) * 1;
  fu::eval(start);
  return {[start] {
    const fu::range before(0, -2);
    const fu::range inside(1, -1);
    const fu::range after(2, {});
    fu::array plate = start;
    const fu::array neighbours = plate.slice({before, inside}) + plate.slice({after, inside}) +
                                 plate.slice({inside, before}) + plate.slice({inside, after});
    plate.set({inside, inside}, neighbours * 0.25);
    return arrays{plate};
  }};
}

expectations expect_plate(const host_inputs& in) {
  const auto element = [&x = in.x, side = plate_side(in.size)](std::int64_t i) -> double {
    const auto is_edge = [side](std::int64_t at) { return at == 0 || at == side - 1; };
    if (is_edge(i / side) || is_edge(i % side)) return x[i];
    return (double{x[i - side]} + x[i + side] + x[i - 1] + x[i + 1]) / 4;
  };
  return {{plate_size(in.size), element}};
}

}  // namespace

std::vector<workload> program_workloads() {
  return {
      {"small-sum", 0, small_sum, expect_small_sum, small},
      {"small-transforms", 0, small_transforms, expect_small_transforms, small},
      {"upload", 4, upload, copy_workload.expect},
      {"download", 4, download, copy_workload.expect},
      {"k-means", 4 * dimensions, computing(k_means_step), expect_centres, point_count},
      {"heat", 8, heat_step, expect_plate, plate_size},
  };
}

}  // namespace bench
