#include "self_tests.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include <fusile/fusile.hpp>

#include "expect.hpp"

namespace cli {
namespace {

namespace fu = fusile;

/// Odd lengths that span many workgroups, so that kernels meet ragged ends and each other.
constexpr int rows = 1'021;
constexpr int columns = 983;
constexpr int count = rows * columns;

template <class T, class F>
std::vector<T> tabulated(const F& f, int length = count) {
  std::vector<T> values(length);
  for (int i = 0; i < length; ++i) values[i] = static_cast<T>(f(i));
  return values;
}

/// Bits that look random, from the finaliser of SplitMix64.
std::uint64_t scrambled(int i) {
  std::uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// From -8 to 7, so that float sums of them are exact in any order.
int small(int i) { return static_cast<int>(scrambled(i) % 16) - 8; }

/// In (0, 1).
double fraction(int i) { return (scrambled(i) >> 11 | 1) * 0x1p-53; }

template <class T>
void expect(std::string_view what, const fu::array& actual, const std::vector<T>& expected) {
  expect_equal(what, actual.to_vector<T>(), expected);
}

void transfers() {
  const auto words = tabulated<std::uint32_t>(scrambled, 10 * count);
  expect("round trip", fu::asarray(words), words);
}

template <class T>
void integers_of() {
  const auto a = tabulated<T>(scrambled);
  const auto b = tabulated<T>([](int i) { return scrambled(i + 1) % 100; });
  const auto wrapped = [&](int i) { return static_cast<std::uint64_t>(a[i]) * b[i] + 1; };
  const fu::array x = fu::asarray(a);
  const fu::array y = fu::asarray(b);
  const std::string type = to_string(x.dtype());
  expect(type + " x * y + 1", x * y + 1, tabulated<T>(wrapped));
  expect(type + " x / y", x / y, tabulated<T>([&](int i) { return b[i] == 0 ? 0 : a[i] / b[i]; }));
}

void integers() {
  integers_of<std::int8_t>();
  integers_of<std::uint16_t>();
  integers_of<std::int32_t>();
  integers_of<std::int64_t>();
}

template <class T>
void arithmetic() {
  const auto a = tabulated<T>(fraction);
  const fu::array x = fu::asarray(a);
  expect("x * x - x", x * x - x, tabulated<T>([&](int i) { return a[i] * a[i] - a[i]; }));

  const fu::array odd = fu::asarray<T>({NAN, INFINITY, -INFINITY, -0.F, 2.5});
  expect<T>("x * 0", odd * 0, {NAN, NAN, NAN, -0.F, 0});
  expect<T>("maximum", maximum(odd, 1), {NAN, INFINITY, 1, 1, 2.5});
  expect<int>("to i32", odd.astype(fu::i32), {0, INT32_MAX, INT32_MIN, 0, 2});
}

void halves() {
  const fu::array x = fu::asarray({0.1F, 2049.F, 2051.F, -65504.F, 65520.F}).astype(fu::f16);
  eval(x);
  expect<float>("rounding", x, {0x1.998p-4, 2048, 2052, -65504, INFINITY});
  expect<float>("rounding between operations", x + 1 - x, {0x1.ffcp-1, 0, 0, 0, NAN});

  const fu::array y = fu::asarray({-0.5F, 1.5F, 2.5F, -1023.5F}).astype(fu::f16);
  expect<float>("round", round(y), {-0.F, 2, 2, -1024});
  expect<float>("trunc", trunc(y), {-0.F, 1, 2, -1023});
}

template <class T>
void maths() {
  constexpr int samples = 20'011;
  const auto a = tabulated<T>([](int i) { return 80 * fraction(i); }, samples);
  const fu::array x = fu::asarray(a);
  const auto compare = [&](const char* name, const fu::array& y, long double (*f)(long double)) {
    const auto exact = tabulated<long double>([&](int i) { return f(a[i]); }, samples);
    expect_close(name, y.to_vector<T>(), exact, 4);
  };
  compare("3 / x", 3 / x, [](auto v) { return 3 / v; });
  compare("sqrt", sqrt(x), std::sqrt);
  compare("exp", exp(x), std::exp);
  compare("log", log(x), std::log);
  compare("sin", sin(x), std::sin);
  compare("tanh", tanh(x), std::tanh);
  compare("sin of large angles", sin(x * 0x1p40F), [](auto v) { return std::sin(v * 0x1p40L); });
}

/// Halves and whole numbers of every size, with their neighbours, where rounding goes wrong.
template <class T>
void rounding() {
  std::vector<T> a{0, std::numeric_limits<T>::denorm_min(), INFINITY, NAN};
  for (int power = -2; power < 70; ++power) {
    for (const double step : {0.0, 0.5, 1.0, 1.5}) {
      const T middle = static_cast<T>(std::ldexp(1, power) + step);
      a.insert(a.end(), {std::nextafter(middle, T{0}), middle, std::nextafter(middle, 2 * middle)});
    }
  }
  for (std::size_t i = a.size(); i-- > 0;) a.push_back(-a[i]);

  const fu::array x = fu::asarray(a);
  const auto compare = [&](const char* name, const fu::array& y, T (*f)(T)) {
    expect(name, y, tabulated<T>([&](int i) { return f(a[i]); }, static_cast<int>(a.size())));
  };
  compare("floor", floor(x), std::floor);
  compare("ceil", ceil(x), std::ceil);
  compare("trunc", trunc(x), std::trunc);
  compare("round", round(x), std::nearbyint);
  compare("pow(-1, x)", pow(-1, x), [](T v) { return std::pow(T{-1}, v); });
}

/// Functions whose results are normal, so that a device which flushes has no excuse.
template <class T>
void subnormals() {
  constexpr int samples = std::numeric_limits<T>::digits - 1;
  constexpr T smallest_normal = std::numeric_limits<T>::min();
  const auto a =
      tabulated<T>([](int i) { return std::ldexp(smallest_normal * 0.7L, -i); }, samples);
  const fu::array x = fu::asarray(a);
  const auto compare = [&](const char* name, const fu::array& y, long double (*f)(long double)) {
    const auto exact = tabulated<long double>([&](int i) { return f(a[i]); }, samples);
    expect_close(name, y.to_vector<T>(), exact, 4);
  };
  compare("log", log(x), std::log);
  compare("log2", log2(x), std::log2);
  compare("sqrt", sqrt(x), std::sqrt);
  compare("pow(x, 0.25)", pow(x, 0.25), [](auto v) { return std::pow(v, 0.25L); });
  compare("a quotient", smallest_normal / x, [](auto v) { return smallest_normal / v; });

  const fu::array negative = fu::asarray<T>({-smallest_normal / 3});
  expect<T>("log of a negative number", log(negative), {NAN});
  expect<T>("sqrt of a negative number", sqrt(negative), {NAN});
}

void views() {
  const fu::array x = fu::asarray(tabulated<int>(small)).reshape({rows, columns});
  expect("transpose", transpose(x),
         tabulated<int>([](int i) { return small(i % rows * columns + i / rows); }));
  expect("flip and broadcast", flip(x) - x.slice({0}),
         tabulated<int>([](int i) { return small(count - 1 - i) - small(i % columns); }));
}

/// Each kernel reads what the last one wrote at the far end, which shows a missing barrier.
void launch_order() {
  constexpr int turns = 100;
  fu::array x = fu::asarray(tabulated<int>(small));
  for (int turn = 0; turn < turns; ++turn) eval(x = flip(x) + 1);
  expect("the last result", x, tabulated<int>([](int i) { return small(i) + turns; }));
}

void loops() {
  const auto collatz_steps = [](auto start) {
    const auto is_unfinished = [](auto state) { return state.first != 1; };
    const auto step = [](auto state) {
      const auto [n, steps] = state;
      return std::pair(fu::where(n % 2 == 0, n / 2, 3 * n + 1), steps + 1);
    };
    return fu::while_loop(std::pair(start, 0), is_unfinished, step).second;
  };
  constexpr int starts = 10'007;
  expect("while_loop", fu::map<int>(collatz_steps, fu::arange(1, starts + 1, fu::i32)),
         tabulated<int>([&](int i) { return collatz_steps(i + 1); }, starts));
}

void reductions() {
  auto a = tabulated<float>(small);
  a[count / 3] = a[count - 1] = 9;
  std::vector<float> of_rows(rows);
  std::vector<float> of_columns(columns);
  for (int i = 0; i < count; ++i) {
    of_rows[i / columns] += a[i];
    of_columns[i % columns] += a[i];
  }
  const fu::array x = fu::asarray(a).reshape({rows, columns});
  expect<float>("sum", sum(x), {std::reduce(a.begin(), a.end())});
  expect("sums of rows", sum(x, {1}), of_rows);
  expect("sums of columns", sum(x, {0}), of_columns);
  expect<std::int64_t>("argmax", argmax(x), {count / 3});
}

void scans() {
  auto a = tabulated<int>(small);
  const fu::array x = fu::asarray(a);
  std::vector<int> positive;
  std::ranges::copy_if(a, std::back_inserter(positive), [](int v) { return v > 0; });
  std::partial_sum(a.begin(), a.end(), a.begin());
  expect("cumulative_sum", cumulative_sum(x), a);
  expect("filter", filter(x, x > 0), positive);
}

/// Lengths around every width that a subgroup may have, whatever the driver reports.
void subgroups() {
  const auto is_positive = [](auto v) { return v > 0; };
  for (int width = 4; width <= 1024; width *= 2) {
    for (const int length : {width - 1, width + 1}) {
      const std::string of_length = fmt::format(" of {}", length);
      expect("cumulative_sum" + of_length, cumulative_sum(fu::ones({length}, fu::i32)),
             tabulated<int>([](int i) { return i + 1; }, length));

      auto a = tabulated<int>(small, length);
      fu::device_vector<int> v = a;
      fu::stable_partition(v.begin(), v.end(), is_positive);
      std::ranges::stable_partition(a, is_positive);
      expect("stable_partition" + of_length, v.array(), a);

      fu::sort(v.begin(), v.end());
      std::ranges::sort(a);
      expect("sort" + of_length, v.array(), a);
    }
  }
}

void repeats() {
  const fu::array x = fu::asarray(tabulated<float>(fraction));
  const auto first = cumulative_sum(x).to_vector<float>();
  for (int turn = 0; turn < 5; ++turn) expect("cumulative_sum", cumulative_sum(x), first);
}

void radix_sort() {
  const auto keys = tabulated<float>([](int i) { return small(i) / fraction(i % 1000); });
  auto order = tabulated<std::int64_t>(std::identity());
  std::ranges::stable_sort(order, {}, [&](std::int64_t i) { return keys[i]; });
  expect("argsort", argsort(fu::asarray(keys)), order);
}

void merge_sort() {
  const auto by_remainder = [](auto a, auto b) { return a % 1000 < b % 1000; };
  auto keys = tabulated<int>(scrambled, 100'003);
  fu::device_vector<int> v = keys;
  fu::sort(v.begin(), v.end(), by_remainder);
  std::ranges::stable_sort(keys, by_remainder);
  expect("sort with a comparator", v.array(), keys);
}

void indexing() {
  const auto places = tabulated<int>([](int i) { return scrambled(i) % rows; });
  std::vector<std::int64_t> hits(rows);
  for (const int place : places) ++hits[place];
  const fu::array indices = fu::asarray(places);
  expect("take", take(fu::asarray(hits), indices),
         tabulated<std::int64_t>([&](int i) { return hits[places[i]]; }));
  expect("bincount", bincount(indices), hits);
}

template <class T>
void products() {
  constexpr int height = 131;
  constexpr int depth = 203;
  constexpr int width = 137;
  // Sums of these are exact in f32, but not in a matrix mode of reduced precision.
  const auto a = tabulated<T>([](int i) { return small(i) * 1025; }, height * depth);
  const auto b = tabulated<T>([](int i) { return 3 * small(i + count); }, depth * width);
  const auto element = [&](int i) {
    T total = 0;
    for (int k = 0; k < depth; ++k) total += a[i / width * depth + k] * b[k * width + i % width];
    return total;
  };
  expect("matmul",
         matmul(fu::asarray(a).reshape({height, depth}), fu::asarray(b).reshape({depth, width})),
         tabulated<T>(element, height * width));
}

void generators() {
  // The C++26 standard gives this word of a default std::philox4x32.
  fu::random::philox philox(20'111'115);
  expect<std::uint32_t>("Philox word 9999", fu::random::bits(philox, 10'000).slice({-1}),
                        {1'955'073'260});

  // These are cuRAND's, from either side of the end of the streams' first turn.
  fu::random::mtgp32 mtgp32(42);
  expect<std::uint32_t>("MTGP32 words from 49150",
                        fu::random::bits(mtgp32, 49'154).slice({fu::range(-4, {})}),
                        {0x84ab7ea6, 0xec9e2441, 0xed3165da, 0xafd68463});
}

}  // namespace

std::vector<self_test> self_tests() {
  return {{"transfers", transfers},
          {"integers", integers},
          {"f32 arithmetic", arithmetic<float>},
          {"f64 arithmetic", arithmetic<double>},
          {"f16", halves},
          {"f32 maths", maths<float>},
          {"f64 maths", maths<double>},
          {"f32 rounding", rounding<float>},
          {"f64 rounding", rounding<double>},
          {"f32 subnormals", subnormals<float>},
          {"f64 subnormals", subnormals<double>},
          {"views", views},
          {"launch order", launch_order},
          {"loops", loops},
          {"reductions", reductions},
          {"subgroups", subgroups},
          {"scans", scans},
          {"repeatability", repeats},
          {"radix sort", radix_sort},
          {"merge sort", merge_sort},
          {"indexing", indexing},
          {"integer matrices", products<int>},
          {"f32 matrices", products<float>},
          {"f64 matrices", products<double>},
          {"random numbers", generators}};
}

}  // namespace cli
