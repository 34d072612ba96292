#include "streaming.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

#include <fmt/core.h>

#include <fusile/fusile.hpp>

#include "timing.hpp"

// Pipelines beside their slowest stage, calls beside a busy device, and rolling maxima.
namespace bench {
namespace {

namespace fu = fusile;

constexpr int batches = 48;

/// The downloads that may be under way while the next batch goes up.
constexpr std::size_t depth = 3;

bool print_row(std::string_view name, double ms, std::string_view beside, double beside_ms,
               bool is_right) {
  fmt::print("{:22}\t{}\t{:.3f}\t{:24}\t{:.3f}\t{:.2f}\t{}\n", name, fu::default_device().id(), ms,
             beside, beside_ms, beside_ms / ms, is_right ? "" : "wrong result");
  return is_right;
}

/// Adds `turns` to each element, one at a time.
fu::array slowly_plus(const fu::array& x, int turns) {
  return fu::map<float>(
      [=](auto start) {
        return fu::for_loop(0, turns, start, [](auto /*turn*/, auto sum) { return sum + 1.F; });
      },
      x);
}

void finish(const fu::array& x) {
  fu::eval(x);
  fu::synchronize();
}

/// So many turns that they take about `ms` on this array.
int turns_taking(const fu::array& x, double ms) {
  int turns = 1;
  for (;; turns *= 4) {
    const double taken = median_milliseconds([&] { finish(slowly_plus(x, turns)); }, 0);
    if (taken > ms / 4 || turns >= 1 << 20)
      return static_cast<int>(std::clamp(turns * ms / taken, 1., 1e7));
  }
}

/// Starts a copy to one of `depth + 1` places, and gives a future of its last number.
using downloader = std::function<std::future<float>(const fu::array&, std::size_t place)>;

/// The mean of the last numbers of the batches that `next_batch` gives.
float download_each(const downloader& download, const std::function<fu::array()>& next_batch) {
  std::deque<std::future<float>> copies;
  double total = 0;
  for (int batch = 0; batch < batches || !copies.empty(); ++batch) {
    if (batch < batches) copies.push_back(download(next_batch(), batch % (depth + 1)));
    if (copies.size() <= depth && batch < batches) continue;
    total += copies.front().get();
    copies.pop_front();
  }
  return static_cast<float>(total / batches);
}

struct pipeline {
  const char* name;
  /// The time of its kernels over that of its slower copies.
  double kernel_share;
  /// The last of each so many results is downloaded.
  std::int64_t thinning = 1;
};

template <class Vector>
bool time_pipeline(const pipeline& kind, std::int64_t size, double seconds,
                   const downloader& download) {
  Vector input(size);
  for (std::int64_t i = 0; i < size; ++i) input[i] = static_cast<float>(i % 1000);
  const auto thinned = [&](const fu::array& all) {
    return all.slice({fu::range(kind.thinning - 1, {}, kind.thinning)}).copy();
  };
  const fu::array x = fu::asarray(input);
  const fu::array result = thinned(x);
  const auto upload_all = [&] {
    for (int batch = 0; batch < batches; ++batch) fu::asarray(input);
  };
  const auto download_all = [&] { download_each(download, [&] { return fu::array(result); }); };
  const double up = median_milliseconds(upload_all, seconds);
  const double down = median_milliseconds(download_all, seconds);
  const double both = median_milliseconds(
      [&] {
        std::future<void> beside = std::async(std::launch::async, download_all);
        upload_all();
        beside.get();
      },
      seconds);

  const int turns = turns_taking(x, kind.kernel_share * std::max(up, down) / batches);
  const auto compute = [&](const fu::array& batch) {
    const fu::array all = slowly_plus(batch, turns);
    fu::eval(all);
    return kind.thinning == 1 ? all : thinned(all);
  };
  const double kernels = median_milliseconds(
      [&] {
        for (int batch = 0; batch < batches; ++batch) fu::eval(compute(x));
        fu::synchronize();
      },
      seconds);
  float last = 0;
  const double whole = median_milliseconds(
      [&] { last = download_each(download, [&] { return compute(fu::asarray(input)); }); },
      seconds);
  const bool is_right = last == input.back() + static_cast<float>(turns);
  print_row(kind.name, whole, fmt::format("max({:.1f}, {:.1f}, {:.1f})", up, kernels, down),
            std::max({up, kernels, down}), is_right);
  return print_row("", whole, "both copies at once", both, is_right);
}

bool time_pipelines(std::int64_t size, double seconds) {
  std::vector<fu::pinned_vector<float>> places(depth + 1, fu::pinned_vector<float>(size));
  const auto to_pinned = [&](const fu::array& x, std::size_t place) {
    const std::span to = std::span(places[place]).first(x.size());
    return std::async(std::launch::deferred, [to, copy = x.copy_to_async(to)]() mutable {
      copy.get();
      return to.back();
    });
  };
  const auto to_vector = [](const fu::array& x, std::size_t /*place*/) {
    return std::async(std::launch::deferred,
                      [copy = x.to_vector_async<float>()]() mutable { return copy.get().back(); });
  };
  bool is_right = true;
  for (const pipeline& kind :
       {pipeline{"pipeline-kernels", 2}, {"pipeline-uploads", 0.7, 16}, {"pipeline-copies", 0.7}})
    is_right = time_pipeline<fu::pinned_vector<float>>(kind, size, seconds, to_pinned) && is_right;
  return time_pipeline<std::vector<float>>({"pipeline-vectors", 0.7}, size, seconds, to_vector) &&
         is_right;
}

/// Each call is timed while a kernel of 0.7 s runs, which another thread is waiting for.
bool time_calls_beside_kernel(std::int64_t size) {
  const std::vector<float> values(1 << 20, 1);
  const fu::array finished = fu::asarray(values) * 2;
  const fu::array x = fu::zeros(size);
  fu::eval(x, finished);
  const int turns = turns_taking(x, 700);
  const double kernel = milliseconds_of([&] { finish(slowly_plus(x, turns)); });

  fu::array slow = slowly_plus(x, turns);
  print_row("eval", milliseconds_of([&] { fu::eval(slow); }), "the kernel", kernel, true);
  fu::synchronize();
  slow = slowly_plus(x, turns);
  auto waiter = std::async(std::launch::async, [&] { return max(slow).item<float>(); });
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  std::vector<float> read;
  const double reading = milliseconds_of([&] { read = finished.to_vector<float>(); });
  const double uploading = milliseconds_of([&] { fu::asarray(values); });
  const bool is_right = waiter.get() == static_cast<float>(turns) && read.back() == 2;
  print_row("read-beside-kernel", reading, "the kernel", kernel, is_right);
  return print_row("upload-beside-kernel", uploading, "the kernel", kernel, is_right);
}

void maxima_by_deque(const std::vector<float>& x, std::size_t window, std::vector<float>& maxima) {
  std::deque<std::size_t> falling;
  for (std::size_t i = 0; i < x.size(); ++i) {
    while (!falling.empty() && x[falling.back()] <= x[i]) falling.pop_back();
    falling.push_back(i);
    if (falling.front() + window <= i) falling.pop_front();
    if (i + 1 >= window) maxima[i + 1 - window] = x[falling.front()];
  }
}

bool time_rolling_max(std::int64_t size, std::int64_t window, double seconds) {
  fu::random::philox generator;
  const fu::array x = cumulative_sum(fu::random::normal(generator, {size}));
  const std::vector<float> on_host = x.to_vector<float>();
  std::vector<float> expected(size - window + 1);
  const double deque =
      median_milliseconds([&] { maxima_by_deque(on_host, window, expected); }, seconds);
  const bool is_right = fu::rolling::max(x, window).to_vector<float>() == expected;
  const double ours = median_milliseconds([&] { finish(fu::rolling::max(x, window)); }, seconds);
  return print_row(fmt::format("rolling-max-{}", window), ours, "a deque", deque, is_right);
}

}  // namespace

bool print_streaming_table(const options& chosen) {
  std::vector<fu::device> devices(chosen.devices.begin(), chosen.devices.end());
  if (devices.empty()) devices.push_back(fu::default_device());
  const std::int64_t size = std::max<std::int64_t>(chosen.sizes.front() / 256, 1 << 10) * 16;
  fmt::print("{:22}\tdevice\tms\t{:24}\tits_ms\tratio\tfault\n", "workload", "beside");
  bool is_right = true;
  for (const fu::device& where : devices) {
    fu::set_default_device(where);
    if (where.id() != "cpu") is_right = time_pipelines(size, chosen.seconds) && is_right;
    is_right = time_calls_beside_kernel(size) && is_right;
    for (const std::int64_t window : {10, 1000, 10'000})
      is_right = time_rolling_max(size, window, chosen.seconds) && is_right;
  }
  return is_right;
}

}  // namespace bench
