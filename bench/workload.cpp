#include "workload.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace bench {
namespace {

host_values fetch(const fu::array& result) {
  // `eval` leaves a view's rearranging to its reader, which would put work outside the timing.
  if (!result.is_contiguous()) throw std::runtime_error("an output is a view, not a result");
  if (result.dtype() == fu::f32) return result.to_vector<float>();
  if (result.dtype() == fu::u32) return result.to_vector<std::uint32_t>();
  return result.to_vector<double>();
}

}  // namespace

device_inputs::device_inputs(const host_inputs& host, const fu::device& where)
    : host(host),
      x(fu::asarray(host.x, where)),
      y(fu::asarray(host.y, where)),
      matrix(x.slice({fu::range(0, host.size / columns * columns)}).reshape({-1, columns})) {
  fu::eval(x, y, matrix);
  fu::synchronize();
}

job giving_numbers(const std::function<std::vector<double>()>& compute) {
  const auto numbers = std::make_shared<std::vector<double>>();
  const auto keep = [=] {
    *numbers = compute();
    return arrays{};
  };
  const auto outputs = [=] {
    std::vector<host_values> each;
    for (const double number : *numbers) each.emplace_back(std::vector{number});
    return each;
  };
  return {.compute = keep, .on_host = outputs};
}

std::vector<workload> all_workloads() {
  std::vector<workload> all;
  for (const auto family : {
           array_workloads,
           algorithm_workloads,
           f64_workloads,
           random_workloads,
           product_workloads,
           program_workloads,
       }) {
    for (const workload& work : family()) all.push_back(work);
  }
  return all;
}

contender fusile_contender(const workload& work, const device_inputs& inputs,
                           std::uint64_t& kernels) {
  const auto results = std::make_shared<std::vector<fu::array>>();
  const auto task = std::make_shared<job>(work.prepare(inputs));
  const auto reset = [task, results] {
    results->clear();  // While they live, an equal expression could reuse them and do nothing.
    task->reset();
    fu::synchronize();
  };
  const auto run = [task, &kernels, results] {
    const std::uint64_t before = fu::counters().kernels_launched;
    *results = task->compute();
    fu::eval(*results);
    for (const fu::array& result : *results) {
      if (result.ndim() == 0) result.item();
    }
    if (std::ranges::any_of(*results, &fu::array::ndim)) fu::synchronize();
    kernels = fu::counters().kernels_launched - before;
    if (kernels == 0 && !task->only_transfers) throw std::runtime_error("no kernel ran");
  };
  const auto outputs = [task, results] {
    if (task->on_host) return task->on_host();
    std::vector<host_values> fetched;
    const std::uint64_t before = fu::counters().kernels_launched;
    for (const fu::array& result : *results) fetched.push_back(fetch(result));
    if (fu::counters().kernels_launched != before) {
      throw std::runtime_error("a kernel ran after the timing");
    }
    return fetched;
  };
  return {run, outputs, reset};
}

}  // namespace bench
