#pragma once

#include <gmock/gmock.h>
#include <thrust/device_vector.h>

#include <cstdint>
#include <string>
#include <vector>

/// Fails a test in which a call runs on the host.
class OnDevice : public ::testing::Test {
 protected:
  void SetUp() override { fusile::reset_counters(); }
  void TearDown() override { EXPECT_EQ(fusile::counters().host_fallbacks, 0U); }
};

/// Numbers of every size, with the edge cases first.
inline std::vector<unsigned> sample_words(unsigned count = 777) {
  std::vector<unsigned> words{0, 1, 2, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
  for (unsigned i = 0; words.size() < count; ++i) words.push_back(i * 2654435761U >> i % 29);
  return words;
}

/// `f` of each input on the device, and natively.
template <class T, class F>
auto both_results(const std::vector<T>& inputs, F f) {
  using result = decltype(f(inputs[0]));
  const fusile::device_vector<T> given(inputs);
  fusile::device_vector<result> made(inputs.size());
  fusile::transform(given.begin(), given.end(), made.begin(), f);
  std::vector<result> expected(inputs.size());
  std::transform(inputs.begin(), inputs.end(), expected.begin(), f);
  return std::pair(made.to_vector(), expected);
}

template <class F>
void expect_as_native(F f) {
  const auto [made, expected] = both_results(sample_words(), f);
  EXPECT_EQ(made, expected);
}

/// The message of the error that `body` throws.
template <class Error = fusile::error>
std::string error_of(const auto& body) {
  try {
    body();
  } catch (const Error& thrown) {
    return thrown.what();
  }
  return "nothing was thrown";
}
