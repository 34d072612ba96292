#include <gmock/gmock.h>

#include <memory>
#include <string>

#include <fusile/detail/small_vector.hpp>

namespace fusile_test {
namespace {

using fusile::detail::small_vector;
using testing::ElementsAre;
using testing::ElementsAreArray;

/// Lengths on both sides of the room inside.
class SmallVector : public testing::TestWithParam<int> {
 protected:
  using owners = small_vector<std::shared_ptr<int>, 2>;

  owners filled() const { return owners(GetParam(), token); }
  long copies() const { return token.use_count() - 1; }

  const std::shared_ptr<int> token = std::make_shared<int>();
};

INSTANTIATE_TEST_SUITE_P(Lengths, SmallVector, testing::Values(0, 1, 2, 3, 9));

TEST_P(SmallVector, CopiesMovesAndDestroysEachElementOnce) {
  {
    owners first = filled();
    const owners copy = first;
    EXPECT_EQ(copies(), 2 * GetParam());
    const owners moved = std::move(first);
    EXPECT_EQ(copies(), 2 * GetParam());
    EXPECT_TRUE(moved == copy);
    EXPECT_FALSE(moved == owners(GetParam() + 1, token));
  }
  EXPECT_EQ(copies(), 0);
}

TEST_P(SmallVector, AssignmentReplacesAnyLengthAndSurvivesItself) {
  for (const int before : {0, 2, 5}) {
    owners target(before, token);
    target = filled();
    const owners& same = target;
    target = same;
    EXPECT_THAT(target, ElementsAreArray(filled()));
    EXPECT_EQ(copies(), GetParam());
  }
}

TEST(SmallVectorGrowth, KeepsOrderAndMayAddItsOwnElements) {
  const std::string word(40, 'a');
  small_vector<std::string, 2> words{word, "b"};
  words.push_back(words.front());
  words.append(small_vector<std::string, 1>{"c", "d"});
  words.pop_back();
  EXPECT_THAT(words, ElementsAre(word, "b", word, "c"));
  words.resize(1);
  words.resize(2);
  EXPECT_THAT(words, ElementsAre(word, ""));
}

}  // namespace
}  // namespace fusile_test
