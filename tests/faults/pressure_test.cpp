#include <future>
#include <latch>

#include "checks.hpp"
#include "child_process.hpp"

// Every kind of kernel, while memory is short or many threads want the device.
namespace fusile_test {
namespace {

using numbers = std::vector<std::int64_t>;

/// Takes the only handle to its input, so that results may be written over it.
struct workload {
  std::string name;
  fu::array (*record)(fu::array x);
};

void PrintTo(const workload& shown, std::ostream* out) { *out << shown.name; }

fu::array sorted_by_tens(fu::array x) {
  fu::device_vector<int> keys(std::exchange(x, {}));
  fu::stable_sort(keys.begin(), keys.end(), [](auto a, auto b) { return a / 10 < b / 10; });
  return keys.array();
}

fu::array without_odd_ones(fu::array x) {
  fu::device_vector<int> all(std::exchange(x, {}));
  all.erase(fu::remove_if(all.begin(), all.end(), [](auto a) { return a % 2 == 1; }), all.end());
  return all.array();
}

fu::array with_last_row_reversed(fu::array x) {
  x.set({-1}, flip(x.slice({-1})));
  return x;
}

template <class Generator>
fu::array with_noise(const fu::array& x) {
  Generator source(7);
  return x + fu::random::bits(source, x.shape());
}

/// Several tiles of any kernel, and a multiple of none.
fu::array input() { return upload(noise(fu::i32, {151 * 133}, 0, 999)); }
fu::array matrix(const fu::array& x) { return x.reshape({151, 133}); }

// NOLINTBEGIN(performance-unnecessary-value-param)
const std::vector<workload> workloads{
    {"Map", [](fu::array x) { return (x * 3 + 1).astype(fu::i8); }},
    {"Transpose", [](fu::array x) { return ascontiguousarray(transpose(matrix(x))); }},
    {"Update", [](fu::array x) { return with_last_row_reversed(matrix(std::exchange(x, {}))); }},
    {"Reduce", [](fu::array x) { return max(matrix(x), {1}, fu::keepdims) + sum(matrix(x), {0}); }},
    {"Scan", [](fu::array x) { return cumulative_sum(x, 0, fu::i32); }},
    {"Compact", without_odd_ones},
    {"Scatter", [](fu::array x) { return scatter_reduce(x, x, 1, fu::reduction::sum); }},
    {"Bins", [](fu::array x) { return bincount(x); }},
    {"RadixSort", [](fu::array x) { return fu::sort(x); }},
    {"MergeSort", sorted_by_tens},
    {"Product", [](fu::array x) { return matmul(matrix(x), transpose(matrix(x))); }},
    {"Philox", [](fu::array x) { return with_noise<fu::random::philox>(x); }},
    {"Mtgp32", [](fu::array x) { return with_noise<fu::random::mtgp32>(x); }},
};
// NOLINTEND(performance-unnecessary-value-param)

numbers result_of(const workload& work) {
  const fu::array pending = work.record(input());
  return pending.to_vector<std::int64_t>();
}

class ShortOfMemory : public testing::TestWithParam<workload> {
 protected:
  void TearDown() override { device.set_memory_limit(device.memory()); }

  const fu::device device = fu::default_device();
};

TEST_P(ShortOfMemory, WorkRefusedAtEachAllocationStillGivesItsResult) {
  const std::uint64_t idle = fu::counters().bytes_in_use;
  const numbers expected = result_of(GetParam());
  numbers actual;
  int refusals = 0;
  {
    // A reversed view is copied to be read, so memory is needed even after work in place.
    const fu::array pending = flip(GetParam().record(input()));
    for (std::uint64_t limit = idle; actual.empty(); limit += 256 + (limit - idle) / 64) {
      ASSERT_LT(limit - idle, 16U << 20U);
      device.set_memory_limit(limit);
      try {
        actual = pending.to_vector<std::int64_t>();
      } catch (const fu::out_of_memory&) {
        ++refusals;
      }
    }
  }
  EXPECT_GT(refusals, 0);
  EXPECT_EQ(numbers(actual.rbegin(), actual.rend()), expected);
  EXPECT_EQ(fu::counters().bytes_in_use, idle);
}

INSTANTIATE_TEST_SUITE_P(Kernels, ShortOfMemory, testing::ValuesIn(workloads),
                         testing::PrintToStringParamName());

/// Runs `work` on sixteen threads, which start together.
void on_sixteen_threads(const std::function<void(int)>& work) {
  constexpr int count = 16;
  std::latch start(count);
  std::vector<std::future<void>> threads(count);
  for (int number = 0; number < count; ++number) {
    threads[number] = std::async(std::launch::async, [&, number] {
      start.arrive_and_wait();
      work(number);
    });
  }
  for (auto& thread : threads) thread.get();
}

TEST(SixteenThreads, RunEveryKindOfKernelBesideTrimsAndRefusals) {
  std::vector<numbers> expected;
  std::ranges::transform(workloads, std::back_inserter(expected), result_of);
  const std::uint64_t idle = fu::counters().bytes_in_use;
  on_sixteen_threads([&](int thread) {
    for (int turn = 0; turn < 4; ++turn) {
      const std::size_t chosen = (thread + 3 * turn) % workloads.size();
      EXPECT_EQ(result_of(workloads[chosen]), expected[chosen]) << workloads[chosen].name;
      if (thread == 0) fu::default_device().trim();
      if (thread == 1) fu::synchronize();
      EXPECT_ERROR(fu::eval(fu::zeros({1LL << 50})), "out of memory");
    }
  });
  EXPECT_EQ(fu::counters().bytes_in_use, idle);
}

TEST(SixteenThreads, ShareAnIndexCheckAndAVector) {
  const fu::array tens = fu::arange(0, 160, 10);
  const fu::array good = take(tens, flip(fu::arange(16)));
  const fu::array bad = take(tens, fu::arange(17));
  const fu::device_vector<std::int64_t> shared(good + 1);
  on_sixteen_threads([&](int thread) {
    EXPECT_ERROR((bad + thread).to_vector<int>(), "take", "index 16");
    EXPECT_EQ(good.slice({thread}).item<int>(), 150 - 10 * thread);
    EXPECT_EQ(shared[thread], 151 - 10 * thread);
    fu::device_vector<std::int64_t> own = shared;
    own[thread] = 0;
    EXPECT_EQ(fu::reduce(own.begin(), own.end()), 1216 - (151 - 10 * thread));
  });
}

TEST(SixteenThreads, CompileSideBySideAndBesideWarmCalls) {
  if (child_role().empty()) {
    const scratch_folder cache;
    EXPECT_EQ(run_child("compiler", {{"FUSILE_CACHE_DIR", cache.path()}, {"FUSILE_LOG", ""}}), "");
    return;
  }
  const fu::array x = stored(fu::arange(100));
  const auto warm_call = [&](int added) {
    EXPECT_EQ(sum(x + added).item<int>(), 4950 + 100 * added);
  };
  warm_call(0);
  const fu::array shared = cumulative_sum(x) - max(x);
  std::atomic<int> compiling = 8;
  on_sixteen_threads([&](int thread) {
    if (thread >= 8) {
      while (compiling > 0) {
        warm_call(thread);
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      }
      return;
    }
    // Two threads want each kernel, and all want one result whose kernels are independent.
    fu::array own = shared;
    for (int turn = 0; turn < thread / 2; ++turn) own = own + x;
    const int top = max(own).item<int>();
    --compiling;
    EXPECT_EQ(top, 4950 - 99 + thread / 2 * 99);
  });
}

TEST(SixteenThreads, MayBeTheFirstToUseTheLibrary) {
  if (child_role().empty()) {
    const scratch_folder cache;
    EXPECT_EQ(run_child("racer", {{"FUSILE_CACHE_DIR", cache.path()}, {"FUSILE_LOG", ""}}), "");
    return;
  }
  on_sixteen_threads([](int thread) {
    const fu::device where = thread % 4 == 0 ? fu::device("cpu") : fu::default_device();
    EXPECT_EQ(sum(fu::arange(1000, where) + thread).item<int>(), 499'500 + 1000 * thread);
  });
}

TEST(Captures, HundredsOfArraysAreReadOrRefused) {
  const auto total_of = [](int count) {
    std::vector<fu::array_view<int>> tables;
    tables.reserve(count);
    for (int i = 0; i < count; ++i) tables.push_back(fu::asarray({0, i}).view<int>());
    const auto add_all = [&](auto position) {
      auto total = tables[0][position];
      for (int i = 1; i < count; ++i) total += tables[i][position];
      return total;
    };
    return fu::map<int>(add_all, fu::asarray({1})).item<int>();
  };
  EXPECT_ERROR(total_of(500), "502 arrays", "3840 bytes", "split it");
  if (on_software_vulkan()) GTEST_SKIP() << "lavapipe takes many seconds to compile the rest";
  EXPECT_EQ(total_of(200), 199 * 200 / 2);
}

}  // namespace
}  // namespace fusile_test
