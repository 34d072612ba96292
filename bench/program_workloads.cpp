#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>

#include <fusile/on_host.hpp>

#include "../examples/k_means.hpp"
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

// The route that an unchanged Thrust functor takes.
job host_functor(const device_inputs& in) {
  const auto part_of = [&](const fu::array& values) {
    fu::device_vector<float> part(values.slice({fu::range(0, host_functor_size(in.host.size))}) *
                                  1);
    fu::eval(part);
    return part;
  };
  const auto compute = [x = part_of(in.x), y = part_of(in.y), out = part_of(-in.y)]() mutable {
    fu::transform(x.begin(), x.end(), y.begin(), out.begin(),
                  fu::on_host([](float a, float b) { return saxpy_factor * a + b; }));
    return arrays{out.array()};
  };
  return {.compute = compute, .only_transfers = true};
}

expectations expect_host_functor(const host_inputs& in) {
  const auto element = [&](std::int64_t i) { return double{saxpy_factor} * in.x[i] + in.y[i]; };
  return {{host_functor_size(in.size), element}};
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

template <auto NearestCentres>
arrays k_means_step(const device_inputs& in) {
  const fu::array points = first_rows(in.x, point_count(in.host.size), dimensions);
  const fu::array centres = first_rows(in.y, centre_count, dimensions);
  return {k_means::moved_centres(centres, points, NearestCentres(centres, points))};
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
    plate.set({inside, inside}, neighbours / 4);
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
  const workload clustering{"k-means", 4 * dimensions,
                            computing(k_means_step<k_means::nearest_centres>), expect_centres,
                            point_count};
  return {
      {"small-sum", 0, small_sum, expect_small_sum, small},
      {"small-transforms", 0, small_transforms, expect_small_transforms, small},
      {"host-functor", 12, host_functor, expect_host_functor, host_functor_size},
      {"upload", 4, upload, copy_workload.expect},
      {"download", 4, download, copy_workload.expect},
      clustering,
      variant_of(clustering, "k-means-product",
                 computing(k_means_step<k_means::nearest_centres_by_product>)),
      {"heat", 8, heat_step, expect_plate, plate_size},
  };
}

}  // namespace bench
