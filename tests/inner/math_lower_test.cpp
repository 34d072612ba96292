#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "graph/arithmetic.hpp"
#include "math/lower.hpp"
#include "math/philox.hpp"
#include "math_interpreter.hpp"

namespace fusile::math::testing {
namespace {

using graph::op;
using graph::value;

TEST(MathLower, LeavesOnlyPrimitivesOfEveryOperationAndType) {
  namespace flags = graph::op_flags;
  for (std::size_t number = 0; number < graph::op_table.size(); ++number) {
    const auto code = static_cast<op>(number);
    const graph::op_traits& row = graph::traits(code);
    if ((row.flags & (flags::control_flow | flags::uses_table)) != 0) continue;
    if (row.gives == graph::typing::given || code == op::copy || code == op::select) continue;
    for (const dtype type : {boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, f32, f64}) {
      if (!admits(row.takes, type)) continue;
      const graph::function lowered = lower(single_operation(code, type), {});
      for (const graph::instruction& line : lowered.body) {
        ASSERT_TRUE(graph::has_flag(line.code, flags::primitive) && line.type != f16)
            << row.name << ' ' << type;
      }
    }
  }
}

TEST(MathLower, KeepsTheTargetsOwnOperationsEvenInsideRoutines) {
  const target device{.has_own = [](op code, dtype type) {
    return (code == op::exp && type == f32) || code == op::half_to_float;
  }};
  const graph::function half_tanh = lower(single_operation(op::tanh, f16), device);
  EXPECT_TRUE(half_tanh.uses(op::exp));
  EXPECT_TRUE(half_tanh.uses(op::half_to_float));
  EXPECT_FALSE(half_tanh.uses(op::float_to_half));
  EXPECT_FALSE(lower(single_operation(op::exp, f64), device).uses(op::exp));
}

TEST(MathLower, HoldsHalfParametersAndTablesAsBitsUnderTheirNumbers) {
  graph::builder code;
  const value sum = code.parameter(f16, 3) + code.read(f16, 5, code.argument(i64));
  const graph::function lowered = lower(code.finish({sum}), {});
  using ::testing::_;
  using ::testing::FieldsAre;
  EXPECT_THAT(lowered.body, ::testing::Contains(FieldsAre(op::parameter, u16, _, 3)));
  EXPECT_THAT(lowered.body, ::testing::Contains(FieldsAre(op::read, u16, _, 5)));
  EXPECT_THAT(lowered.result_types(), ::testing::ElementsAre(u16));
}

TEST(MathLower, CarriesHalvesThroughLoops) {
  graph::builder code;
  const value x = code.begin_loop(std::array{code.argument(f16)})[0];
  code.loop_while(x + 1 > x);
  code.end_loop(std::array{x + 1});
  EXPECT_EQ(interpreter(code.finish({x}))(scalar(2000).astype(f16)).as<int>(), 2048);
}

// An H100 has time for about 85 instructions while it moves three f32.
TEST(MathCost, ATypicalChainStaysBoundByMemory) {
  graph::builder code;
  const value x = code.argument(f32);
  const value y = code.argument(f32);
  const value chain = emit(op::sqrt, x * x + y * y) * emit(op::exp, -x) + emit(op::log, 1 + y);
  interpreter run(code.finish({chain}), all_modes.back());
  EXPECT_FLOAT_EQ(run(3.0F, 4.0F).as<float>(), 1.8583733F);
  EXPECT_LE(run.executed(), 80);
}

TEST(MathCost, OnlyLargeAnglesTakeTheLongReduction) {
  interpreter run(single_operation(op::sin, f32));
  run(6000.0F);
  EXPECT_LE(run.executed(), 40);
  run(1e30F);
  EXPECT_GT(run.executed(), 100);
}

/// The fields of each row of philox-vectors.tsv that has this layout.
std::vector<std::vector<std::string>> philox_rows(std::string_view layout) {
  std::vector<std::vector<std::string>> rows;
  std::ifstream file(FUSILE_TEST_DATA "/philox-vectors.tsv");
  for (std::string line; std::getline(file, line);) {
    std::istringstream text(line);
    std::vector<std::string> fields;
    for (std::string field; std::getline(text, field, '\t');) fields.push_back(field);
    if (fields.size() > 1 && fields[1] == layout) rows.push_back(fields);
  }
  return rows;
}

/// The hexadecimal words of a field, after any `name=`.
std::vector<std::uint64_t> words_of(const std::string& field) {
  std::istringstream text(field.substr(field.find('=') + 1));
  std::vector<std::uint64_t> words;
  for (std::uint64_t word = 0; text >> std::hex >> word;) words.push_back(word);
  return words;
}

TEST(MathPhilox, BlocksAreRandom123sKnownAnswers) {
  interpreter run(philox_block());
  const auto rows = philox_rows("block");
  ASSERT_EQ(rows.size(), 3);
  for (const auto& row : rows) {
    const std::vector key = words_of(row[2]);
    const std::vector counter = words_of(row[3]);
    run(std::array<scalar, 3>{key[0] | key[1] << 32, counter[2] | counter[3] << 32,
                              counter[0] | counter[1] << 32});
    for (int i = 0; i < 4; ++i) EXPECT_EQ(run.result(i).bits(), words_of(row[7])[i]);
  }
}

TEST(MathPhilox, WordsAreCurandsStreams) {
  interpreter run(single_operation(op::philox, u64, u32));
  const auto rows = philox_rows("stream");
  ASSERT_EQ(rows.size(), 9);
  for (const auto& row : rows) {
    std::uint64_t position = std::stoull(row[4]);
    for (const std::uint64_t word : words_of(row[7])) {
      const std::array<scalar, 3> inputs{std::stoull(row[2]), std::stoull(row[3]), position++};
      EXPECT_EQ(run(inputs).bits(), word);
    }
  }
}

}  // namespace
}  // namespace fusile::math::testing
