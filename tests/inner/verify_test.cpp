#include "graph/verify.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "graph/arithmetic.hpp"

namespace fusile::graph {
namespace {

/// `while (x < 100) x = x < 0 ? -x : x * 2;`
function loop_with_a_branch() {
  builder code;
  const value x = code.begin_loop(std::array{code.argument(i32)}).front();
  code.loop_while(x < 100);
  code.begin_if(x < 0);
  const value negated = -x;
  code.begin_else();
  const value doubled = x * 2;
  code.end_loop(code.end_if(std::array{negated}, std::array{doubled}));
  return code.finish({x});
}

class Verifier : public testing::Test {
 protected:
  std::uint32_t position_of(op wanted) const {
    return std::ranges::find(code.body, wanted, &instruction::code) - code.body.begin();
  }

  instruction& first(op wanted) { return code.body.at(position_of(wanted)); }

  void expect_refused(const std::string& words) {
    EXPECT_THAT([&] { verify(code); }, testing::ThrowsMessage<error>(testing::HasSubstr(words)));
    code = loop_with_a_branch();
  }

  function code = loop_with_a_branch();
};

TEST_F(Verifier, TakesWhatTheBuilderWrites) { EXPECT_NO_THROW(verify(code)); }

TEST_F(Verifier, RefusesValuesOutOfScope) {
  first(op::multiply).operands[0] = position_of(op::negate);
  expect_refused("an operand is not in scope");
  first(op::negate).operands[0] = position_of(op::multiply);
  expect_refused("an operand is not in scope");
  first(op::loop_next).operands[1] = position_of(op::multiply);
  expect_refused("an operand is not in scope");
  std::swap(first(op::phi).operands[1], first(op::phi).operands[2]);
  expect_refused("not in scope at the end of its arm");
  code.results[0] = position_of(op::phi);
  expect_refused("a result is not in scope");
}

TEST_F(Verifier, RefusesWrongTypes) {
  first(op::negate).type = f32;
  expect_refused("the result has the wrong type");
  first(op::literal).type = u32;
  expect_refused("the operands differ in type");
  first(op::negate).code = op::sqrt;
  expect_refused("not defined for its operands");
  first(op::if_begin).operands[0] = position_of(op::variable);
  expect_refused("the first operand has the wrong type");
  first(op::argument).immediate = 1;
  expect_refused("no such argument");
}

TEST_F(Verifier, RefusesBrokenStructure) {
  code.body.pop_back();
  expect_refused("loop_end is missing");
  first(op::if_else).code = op::if_end;
  expect_refused("if_else is missing");
  code.body.push_back({op::if_end});
  expect_refused("no open loop or branch");
}

TEST(DeadCode, ALoopOrBranchStaysOnlyForAResultOrAnEffect) {
  for (const bool reports : {false, true}) {
    builder code;
    const value x = code.argument(i32);
    const value counted = code.inline_function(loop_with_a_branch(), std::array{x}).front();
    if (reports) code.report(0, cast(u64, counted));
    const function made = code.finish({x + 1});
    EXPECT_EQ(made.uses(op::loop_begin), reports);
    EXPECT_EQ(made.uses(op::if_begin), reports);
    EXPECT_NO_THROW(verify(made));
  }
}

}  // namespace
}  // namespace fusile::graph
