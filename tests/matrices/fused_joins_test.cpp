#include <fusile/fusile.hpp>

#include "checks.hpp"

namespace fusile_test {
namespace {

using fu::range;

TEST(FusedJoins, TakeOneKernelWithTheirPiecesAndReaders) {
  const host_array a = noise(fu::i32, {50, 70}, 0, 99);
  const host_array b = noise(fu::i32, {50, 70}, -99, 0);
  const fu::array x = upload(a);
  const fu::array y = upload(b);
  const auto expect = [](const fu::array& joined, const host_array& expected) {
    const fu::array next = joined + 1;
    const cost spent = cost_of([&] { fu::eval(next); });
    EXPECT_EQ(spent.launches, 1U) << expected.lengths;
    EXPECT_LT(spent.extra_bytes, 6 * expected.values.size());
    EXPECT_TRUE(matches(next - 1, expected));
  };

  expect(fu::stack({x + y, x * 2, y}, 2),
         tabulate(fu::i32, {50, 70, 3}, [&](const coordinates& at) {
           const coordinates own{at[0], at[1]};
           return std::array{a.at(own) + b.at(own), 2 * a.at(own), b.at(own)}[at[2]];
         }));
  expect(fu::stack({x - y, y}), tabulate(fu::i32, {2, 50, 70}, [&](const coordinates& at) {
           const coordinates own{at[1], at[2]};
           return at[0] == 0 ? a.at(own) - b.at(own) : b.at(own);
         }));
  const fu::array differences = x.slice({range(), range(1, {})}) - x.slice({range(), range(0, -1)});
  expect(fu::concat({fu::zeros({50, 2}, fu::i32), differences, flip(y, {1})}, 1),
         tabulate(fu::i32, {50, 141}, [&](const coordinates& at) -> real {
           if (at[1] < 2) return 0;
           if (at[1] < 71) return a.at({at[0], at[1] - 1}) - a.at({at[0], at[1] - 2});
           return b.at({at[0], 140 - at[1]});
         }));

  fu::array padded = fu::full({53, 74}, 7);
  padded.set({range(1, -2), range(3, -1)}, x * y);
  expect(padded, tabulate(fu::i32, {53, 74}, [&](const coordinates& at) -> real {
           const coordinates own{at[0] - 1, at[1] - 3};
           return own[0] >= 0 && own[0] < 50 && own[1] >= 0 && own[1] < 70 ? a.at(own) * b.at(own)
                                                                           : 7;
         }));
}

TEST(FusedJoins, InALoopCompileFewKernels) {
  fu::array history = stored(fu::zeros(2));
  const fu::array latest = stored(fu::ones(3));
  fu::reset_counters();
  for (int turn = 1; turn <= 300; ++turn) history = fu::concat({history, latest * turn});
  EXPECT_EQ(sum(history).item<float>(), 3 * 300 * 301 / 2);
  EXPECT_LE(fu::counters().kernels_compiled, 12U);
}

}  // namespace
}  // namespace fusile_test
