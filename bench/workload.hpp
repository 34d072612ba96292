#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include <fusile/fusile.hpp>

#include "host_inputs.hpp"
#include "measure.hpp"

namespace bench {

namespace fu = fusile;

using arrays = std::vector<fu::array>;
using expectations = std::vector<expectation>;

/// The inputs as evaluated arrays on one device.
struct device_inputs {
  device_inputs(const host_inputs& host, const fu::device& where);

  const host_inputs& host;
  fu::array x;
  fu::array y;
  fu::array matrix;
};

/// Fusile's side of a row, once its inputs are in place.
struct job {
  /// The work, as a user of Fusile writes it. The arrays are evaluated together.
  std::function<arrays()> compute;

  /// Restores what `compute` consumes. It and the device work that it starts are not timed.
  std::function<void()> reset = [] {};

  /// Stands in for the arrays where `compute` leaves its results in host memory.
  std::function<std::vector<host_values>()> on_host;

  /// Every other job must launch a kernel.
  bool only_transfers = false;
};

/// A row of the benchmark. A peer joins it by name: see peers.hpp.
struct workload {
  std::string_view name;

  /// The least traffic to and from memory that does the job, for each element.
  double bytes_per_element;

  /// Makes and evaluates any inputs of the row's own, outside the timing.
  std::function<job(const device_inputs&)> prepare;

  /// What each of the job's arrays must hold. May refer to the inputs.
  std::function<expectations(const host_inputs&)> expect;

  /// How many elements the row works on, given the size of `x`.
  std::function<std::int64_t(std::int64_t)> elements = std::identity();

  /// The row whose peers stand beside this one.
  std::string_view peers_of = name;
};

/// Another way for Fusile to do the work of a row, with the same checks and peers.
inline workload variant_of(workload row, std::string_view name,
                           std::function<job(const device_inputs&)> prepare) {
  row.name = name;
  row.prepare = std::move(prepare);
  return row;
}

/// The `prepare` of a row that needs only the common inputs.
inline auto computing(arrays (*compute)(const device_inputs&)) {
  return [compute](const device_inputs& in) { return job{[compute, &in] { return compute(in); }}; };
}

/// A job whose `compute` waits, and returns a number for each output.
job giving_numbers(const std::function<std::vector<double>()>& compute);

/// An output that is a single number.
inline expectation number(double value, double tolerance = expectation{}.tolerance) {
  return {1, [value](std::int64_t) { return value; }, tolerance};
}

/// Reads an array and writes another: the ceiling for every workload bound by memory.
extern const workload copy_workload;

/// Element-wise work, reductions, random numbers and matrix axes.
std::vector<workload> array_workloads();

/// Scans, compactions and sorts of device vectors.
std::vector<workload> algorithm_workloads();

/// A few of those in f64.
std::vector<workload> f64_workloads();

/// Arrays of random numbers from each generator.
std::vector<workload> random_workloads();

/// Matrix products.
std::vector<workload> product_workloads();

/// Small calls, transfers, and steps of whole programs.
std::vector<workload> program_workloads();

/// Every row but the copy, in the order of the table.
std::vector<workload> all_workloads();

/// Fusile's side of a workload. Each run records the statements afresh, throws if that launched
/// nothing, and leaves the number of launches in `kernels`. Fetching throws if work was left
/// undone.
contender fusile_contender(const workload& work, const device_inputs& inputs,
                           std::uint64_t& kernels);

}  // namespace bench
