#include "host_costs.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <future>
#include <random>
#include <stdexcept>

#include <fmt/core.h>

#include <fusile/fusile.hpp>

namespace bench {
namespace {

namespace fu = fusile;

constexpr int operations = 100;
constexpr int length = 1024;

template <class Work>
double microseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The median time of recording the operations and starting their work, over their number.
template <class Record>
double per_operation(const Record& record) {
  std::array<double, 501> times{};
  for (double& time : times) {
    fu::reset_counters();
    time = microseconds_of([&] { fu::eval(record()); });
    fu::synchronize();
    if (fu::counters().kernels_launched == 0) throw std::runtime_error("no kernel was launched");
  }
  std::ranges::sort(times);
  return times[times.size() / 2] / operations;
}

/// A pipeline that no cache is likely to hold.
fu::array new_pipeline(const fu::array& x) {
  std::random_device choices;
  const auto chain = [&](auto element) {
    for (int i = 0; i < 24; ++i) element = choices() % 2 == 0 ? sin(element) : erf(element);
    return element;
  };
  return fu::map<float>(chain, x);
}

}  // namespace

void print_host_costs(const fu::device& where) {
  const fu::array x = fu::asarray(std::vector<float>(length, 1), where);
  const fu::device_vector<float> added(x);
  const double arithmetic = per_operation([&] {
    fu::array y = x;
    for (int turn = 0; turn < operations / 2; ++turn) y = y * 0.5F + x;
    return y;
  });
  const double transforms = per_operation([&] {
    fu::device_vector<float> v = added;
    for (int turn = 0; turn < operations; ++turn) {
      fu::transform(v.begin(), v.end(), added.begin(), v.begin(),
                    [](auto a, auto b) { return a * 0.5F + b; });
    }
    return v;
  });
  fmt::print("{}: {:.2f} us for each array operation, {:.2f} us for each transform\n", where.id(),
             arithmetic, transforms);

  const auto warm_call = [&] { return sum(x).item<float>(); };
  warm_call();
  fu::reset_counters();
  std::future<double> compile = std::async(
      std::launch::async, [&] { return microseconds_of([&] { fu::eval(new_pipeline(x)); }); });
  double longest = 0;
  int calls = 0;
  for (; compile.wait_for(std::chrono::seconds(0)) != std::future_status::ready; ++calls) {
    longest = std::max(longest, microseconds_of(warm_call));
  }
  if (fu::counters().kernels_compiled == 0) throw std::runtime_error("no kernel was compiled");
  fmt::print("{}: the longest of {} warm calls took {:.2f} ms beside a compile of {:.0f} ms\n",
             where.id(), calls, longest / 1000, compile.get() / 1000);
}

}  // namespace bench
