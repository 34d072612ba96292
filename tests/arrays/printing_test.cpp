#include <algorithm>
#include <sstream>

#include "checks.hpp"

namespace fusile_test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

TEST(Printing, NestsOneListForEachAxis) {
  const fu::array x = fu::asarray({1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_EQ(to_string(x.slice({0})), "1");
  EXPECT_EQ(to_string(x), "[1, 2, 3, 4, 5, 6, 7, 8]");
  EXPECT_EQ(to_string(x.reshape({2, 2, 2}).slice({0})), "[[1, 2],\n [3, 4]]");
  EXPECT_EQ(to_string(x.reshape({2, 2, 2})), "[[[1, 2],\n  [3, 4]],\n\n [[5, 6],\n  [7, 8]]]");
  EXPECT_EQ(to_string(fu::zeros({0})), "[]");
}

TEST(Printing, ShowsAViewInItsOwnOrder) {
  EXPECT_EQ(to_string(transpose(fu::asarray({1, 2, 3, 4}).reshape({2, 2}))), "[[1, 3],\n [2, 4]]");
}

TEST(Printing, ElementsReadBackAsThemselves) {
  EXPECT_EQ(to_string(fu::asarray({0.1F, 2.5F})), "[0.1, 2.5]");
  EXPECT_EQ(to_string(upload(listed(fu::f32, {nan, inf}))), "[nan, inf]");
  EXPECT_EQ(to_string(upload(listed(fu::f16, {0.5}))), "[0.5]");
  EXPECT_EQ(to_string(upload(listed(fu::i8, {-65}))), "[-65]");
  EXPECT_EQ(to_string(fu::asarray({~0ULL})), "[18446744073709551615]");
  EXPECT_EQ(to_string(fu::asarray({true, true})), "[true, true]");
}

TEST(Printing, ALargeArrayShowsAndComputesOnlyItsEnds) {
  EXPECT_THAT(to_string(fu::arange(1000)), Not(HasSubstr("...")));
  EXPECT_THAT(to_string(fu::arange(1001)),
              AllOf(HasSubstr("..."), Not(HasSubstr("500")), EndsWith("1000]")));
  const fu::array huge = fu::arange(1LL << 40).reshape({1 << 20, 1 << 20});
  std::string text;
  EXPECT_LT(cost_of([&] { text = to_string(huge); }).extra_bytes, 1 << 20);
  EXPECT_THAT(text, AllOf(HasSubstr("1048575]"), EndsWith("1099511627775]]")));
}

TEST(Printing, ASummaryIsShortWhateverTheShape) {
  std::vector<std::int64_t> one_long_axis(fu::max_rank, 1);
  one_long_axis.back() = 1LL << 40;
  for (const fu::shape& lengths : std::vector<fu::shape>{std::vector(12, 6), std::vector(16, 2),
                                                         std::vector(16, 11), one_long_axis}) {
    const std::string text = to_string(fu::arange(lengths.elements()).reshape(lengths));
    EXPECT_LT(text.size(), 100'000) << lengths;
    EXPECT_THAT(text, AllOf(HasSubstr("0, "), HasSubstr("..."))) << lengths;
    EXPECT_EQ(std::ranges::count(text, '['), std::ranges::count(text, ']')) << lengths;
  }
  EXPECT_EQ(to_string(fu::arange(2000)), "[0, 1, 2, ..., 1997, 1998, 1999]");
  EXPECT_THAT(to_string(fu::arange(7776).reshape(std::vector(5, 6))), EndsWith("7775]]]]]"));
}

TEST(Printing, StreamsTakeEveryValueType) {
  std::ostringstream out;
  out << fu::asarray({1, 2}) << ' ' << fu::shape{2, 3} << ' ' << fu::shape{} << ' ' << fu::u16
      << ' ' << fu::device("cpu");
  EXPECT_EQ(out.str(), "[1, 2] (2, 3) () u16 cpu");
}

}  // namespace
}  // namespace fusile_test
