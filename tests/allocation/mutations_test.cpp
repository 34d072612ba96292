// A mutation is all or nothing: whichever allocation fails, both vectors stay as they were.

#include <numeric>

#include "checks.hpp"
#include "failing_new.hpp"

namespace fusile_test {
namespace {

using namespace fu::placeholders;
using ints = std::vector<int>;
using vector = fu::device_vector<int>;

constexpr int length = 300;

ints scrambled(int step) {
  ints values(length);
  for (int i = 0; i < length; ++i) values[i] = i * step % length;
  return values;
}

/// What has happened to the vectors before the call.
struct history {
  /// About a thousand make the next write start the earlier ones, which takes device memory.
  int part_writes = 0;
  bool has_host_writes = false;
  bool has_raw_pointer = false;
};

struct vectors {
  explicit vectors(const history& past) {
    for (int turn = 0; turn < past.part_writes; ++turn)
      fu::fill_n(v.begin() + 3 * (turn % 64), 2, turn);
    if (past.has_raw_pointer) {
      raw = static_cast<int*>(fu::detail::expose(v.begin().storage(), fu::detail::layout_of<int>(),
                                                 /*on_demand=*/false));
      raw[200] = 1;
    }
    if (past.has_host_writes) v[7] = v[250] = w[9] = 5;
  }

  /// By algorithm, and again element by element and through the pointer, which must agree.
  std::pair<ints, ints> contents(bool has_pointer) const {
    const ints all = v.to_vector();
    for (std::size_t i = 0; i < all.size(); i += 25) {
      EXPECT_EQ(v[i], all[i]);
      if (has_pointer && raw != nullptr) {
        EXPECT_EQ(raw[i], all[i]);
      }
    }
    return {all, w.to_vector()};
  }

  vector v = scrambled(7);
  vector w = scrambled(11);

  /// Shares the first buffer, so that no write has the memory that it needs.
  const vector earlier = v;
  int* raw = nullptr;
};

struct mutation {
  std::string name;
  void (*apply)(vector& v, vector& w);
};

void PrintTo(const mutation& shown, std::ostream* out) { *out << shown.name; }

auto both(vector& v, vector& w) { return fu::make_zip_iterator(v.begin() + 1, w.begin() + 2); }
auto part(vector& v) { return v.begin() + 20; }

const std::vector<mutation> mutations{
    {"Set", [](vector& v, vector&) { v[100] = 1; }},
    {"Add", [](vector& v, vector&) { v[100] += 1; }},
    {"SwapElements", [](vector& v, vector& w) { swap(v[1], w[2]); }},
    {"PushBack", [](vector& v, vector&) { v.push_back(1); }},
    {"PopBack", [](vector& v, vector&) { v.pop_back(); }},
    {"Clear", [](vector& v, vector&) { v.clear(); }},
    {"Shorten", [](vector& v, vector&) { v.resize(50); }},
    {"Lengthen", [](vector& v, vector&) { v.resize(500); }},
    {"LengthenWith", [](vector& v, vector&) { v.resize(500, 3); }},
    {"Reserve", [](vector& v, vector&) { v.reserve(500); }},
    {"ShrinkToFit", [](vector& v, vector&) { v.shrink_to_fit(); }},
    {"Insert", [](vector& v, vector&) { v.insert(part(v), {1, 2, 3}); }},
    {"InsertOne", [](vector& v, vector&) { v.insert(v.end(), 4); }},
    {"Append", [](vector& v, vector& w) { v.insert(v.end(), w.begin(), w.end()); }},
    {"Erase", [](vector& v, vector&) { v.erase(part(v), part(v) + 9); }},
    {"Assign", [](vector& v, vector&) { v.assign({1, 2, 3}); }},
    {"AssignCopies", [](vector& v, vector&) { v.assign(400, 1); }},
    {"AssignVector", [](vector& v, vector& w) { v = w; }},
    {"Eval", [](vector& v, vector& w) { fu::eval(v, w); }},
    {"Fill", [](vector& v, vector&) { fu::fill_n(part(v), 9, 1); }},
    {"Upload", [](vector& v, vector&) { fu::copy_n(ints(9, 1).begin(), 9, part(v)); }},
    {"Strided",
     [](vector& v, vector&) { fu::fill_n(fu::make_strided_iterator(part(v), 3), 9, 1); }},
    {"Masked", [](vector& v, vector&) { fu::replace_if(part(v), v.end(), _1 > 9, 1); }},
    {"Zip", [](vector& v, vector& w) { fu::fill_n(both(v, w), 9, {1, 2}); }},
    {"SwapRanges", [](vector& v, vector&) { fu::swap_ranges(v.begin(), part(v), v.begin() + 90); }},
    {"Reverse", [](vector& v, vector&) { fu::reverse(part(v), v.end()); }},
    {"Gather", [](vector& v, vector& w) { fu::gather(w.begin(), part(w), v.begin(), part(v)); }},
    {"Scatter",
     [](vector& v, vector& w) { fu::scatter(w.begin(), w.end(), w.begin(), v.begin()); }},
    {"ScatterFew",
     [](vector& v, vector& w) { fu::scatter(part(w), part(w) + 3, w.begin() + 26, v.begin()); }},
    {"Scan", [](vector& v, vector&) { fu::inclusive_scan(part(v), v.end(), part(v)); }},
    {"Remove", [](vector& v, vector&) { fu::remove_if(v.begin(), v.end(), _1 > 9); }},
    {"Partition", [](vector& v, vector&) { fu::partition(v.begin(), v.end(), _1 > 9); }},
    {"SortByKey", [](vector& v, vector& w) { fu::sort_by_key(part(v), v.end(), w.begin()); }},
    {"ReduceByKey",
     [](vector& v, vector& w) {
       fu::reduce_by_key(v.begin(), part(v), w.begin(), part(v), part(w));
     }},
    {"Transform", [](vector& v, vector& w) { fu::transform(part(w), w.end(), part(v), -_1); }},
    {"ForEach", [](vector& v, vector&) { fu::for_each(part(v), v.end(), _1 += 1); }},
    {"Generate", [](vector& v, vector&) { fu::generate_n(part(v), 9, [] { return 1; }); }},
    {"Differences", [](vector& v, vector&) { fu::adjacent_difference(part(v), v.end(), part(v)); }},
    {"Shuffle", [](vector& v, vector&) { fu::shuffle(part(v), v.end(), fu::random::philox(1)); }},
    {"Sort", [](vector& v, vector&) { fu::sort(part(v), v.end(), _1 % 7 < _2 % 7); }},
    {"ScanByKey",
     [](vector& v, vector& w) { fu::exclusive_scan_by_key(part(w), w.end(), part(v), part(v)); }},
    {"CopyIf", [](vector& v, vector& w) { fu::copy_if(w.begin(), w.end(), part(v), _1 < 9); }},
    {"UniqueByKey",
     [](vector& v, vector& w) {
       fu::unique_by_key(part(v), v.end(), part(w), _1 / 99 == _2 / 99);
     }},
    {"PartitionCopy",
     [](vector& v, vector& w) {
       fu::partition_copy(v.begin(), part(v), part(v), part(w), _1 > 50);
     }},
    {"Bounds",
     [](vector& v, vector& w) {
       fu::lower_bound(v.begin() + 60, v.begin() + 70, w.begin(), part(w), part(w));
     }},
    {"Merge",
     [](vector& v, vector& w) { fu::merge(part(v), part(v) + 9, part(w), part(w) + 5, part(v)); }},
    {"SetByKey",
     [](vector& v, vector& w) {
       fu::set_union_by_key(part(v), part(v) + 9, part(w), part(w) + 5, v.begin(), w.begin(),
                            part(v), part(w));
     }},
    {"OnHost",
     [](vector& v, vector& w) {
       fu::for_each_n(both(v, w), 9, fu::on_host([](auto t) { std::swap(get<0>(t), get<1>(t)); }));
     }},
};

class FailedAllocation : public testing::TestWithParam<mutation> {
 protected:
  void TearDown() override { device.set_memory_limit(device.memory()); }

  /// Calls `attempt` with 0, 1, 2 and so on, on fresh vectors, until it says that nothing failed.
  template <class Attempt>
  void sweep(const history& past, const Attempt& attempt) {
    SCOPED_TRACE(testing::Message() << past.part_writes << " part writes");
    const auto before = vectors(past).contents(true);
    vectors undisturbed(past);
    GetParam().apply(undisturbed.v, undisturbed.w);
    const auto after = undisturbed.contents(false);

    for (auto [number, has_failed] = std::pair(0, true); has_failed; ++number) {
      vectors tried(past);
      bool has_thrown = true;
      try {
        has_failed = attempt(number, [&] { GetParam().apply(tried.v, tried.w); });
        has_thrown = false;
      } catch (const std::bad_alloc&) {     // NOLINT(bugprone-empty-catch)
      } catch (const fu::out_of_memory&) {  // NOLINT(bugprone-empty-catch)
      }
      refusals += has_thrown ? 1 : 0;
      device.set_memory_limit(device.memory());
      ASSERT_EQ(tried.contents(has_thrown), has_thrown ? before : after) << "attempt " << number;
      ASSERT_EQ(tried.earlier.to_vector(), scrambled(7));
    }
  }

  const fu::device device = fu::default_device();
  int refusals = 0;
};

int part_writes_that_stay_pending() {
  vectors tried({});
  int count = 0;
  const auto write = [&] { fu::fill_n(tried.v.begin() + 3 * (count % 64), 2, count); };
  while (count < 8 || cost_of(write).launches == 0) {
    if (count < 8) write();
    ++count;
  }
  return count;
}

TEST_P(FailedAllocation, OnTheDeviceChangesNothing) {
  const auto under_limit = [&](int number, const auto& call) {
    device.set_memory_limit(fu::counters().bytes_in_use + 400 * number);
    call();
    return false;
  };
  sweep({}, under_limit);
  refusals = 0;
  const int longest = part_writes_that_stay_pending();
  for (const int part_writes : {longest - 1, longest}) sweep({part_writes}, under_limit);
  if (GetParam().name == "Fill") {
    EXPECT_GT(refusals, 0) << "no history was long enough to start pending work";
  }
  sweep({.part_writes = 2, .has_host_writes = true}, under_limit);
  sweep({.part_writes = 2, .has_raw_pointer = true}, under_limit);
}

// Each device buffer has a handle on the host, so this also fails those one by one.
TEST_P(FailedAllocation, OnTheHostChangesNothing) {
  if (device.id() != "cpu") GTEST_SKIP() << "drivers do not survive a failure of operator new";
  const auto with_failure = [](int number, const auto& call) {
    const failing_new failure(number);
    call();
    return failing_new::has_failed();
  };
  sweep({}, with_failure);
  sweep({.part_writes = 2, .has_host_writes = true}, with_failure);
  sweep({.part_writes = 2, .has_raw_pointer = true}, with_failure);
  const bool only_shortens =
      GetParam().name == "PopBack" || GetParam().name == "Clear" || GetParam().name == "Shorten";
  EXPECT_EQ(refusals == 0, only_shortens);
}

INSTANTIATE_TEST_SUITE_P(Vectors, FailedAllocation, testing::ValuesIn(mutations),
                         testing::PrintToStringParamName());

TEST(FailedGrowth, LeavesTheOldElementsWithinReach) {
  vector v{1, 2, 3};
  v.resize(1LL << 50);
  v.back() = 4;
  EXPECT_THROW(fu::reduce(v.begin(), v.end()), fu::out_of_memory);
  EXPECT_THROW(v.reserve(1LL << 51), fu::out_of_memory);
  EXPECT_EQ(fu::reduce(v.begin(), v.begin() + 3), 6);
  v.resize(4);
  EXPECT_EQ(v.to_vector(), (ints{1, 2, 3, 0}));
}

}  // namespace
}  // namespace fusile_test
