#include <functional>
#include <map>

#include "checks.hpp"

namespace fusile_test {
namespace {

/// Each works along the last axes, so leading axes of length one change none of its elements.
std::map<std::string, std::function<fu::array(const fu::array&)>> functions() {
  using x = const fu::array&;
  const fu::array pair = fu::asarray({1, 0});
  return {
      {"quantile", [](x a) { return quantile(a, 0.25, {-1}, fu::keepdims); }},
      {"quantiles", [](x a) { return quantile(a, {0.25, 1}, {-1}); }},
      // The last bits of a float reduction may depend on the shape.
      {"var", [](x a) { return round(var(a, fu::keepdims) * 10000); }},
      {"argmax", [](x a) { return argmax(a, {-2}, fu::keepdims); }},
      {"vector_norm", [](x a) { return vector_norm(a, {-1}, 3, fu::keepdims); }},
      {"cumulative_prod", [](x a) { return cumulative_prod(a, -2, {}, /*include_initial=*/true); }},
      {"top_k", [](x a) { return top_k(a, 1, -2).indices; }},
      {"searchsorted", [=](x a) { return searchsorted(flip(pair), a); }},
      {"take", [=](x a) { return take(a, pair, -1); }},
      {"take_along_axis", [](x a) { return take_along_axis(a, argsort(a), -1); }},
      {"filter", [](x a) { return filter(a, any(a > 2, {-1})); }},
      {"nonzero", [](x a) { return nonzero(a).back(); }},
      {"histogram", [](x a) { return histogram(a, 2).counts; }},
      {"matmul", [](x a) { return matmul(a, a); }},
      {"matmul by a vector", [=](x a) { return matmul(pair.astype(fu::f32), a); }},
      {"solve for a vector", [=](x a) { return solve(a, pair.astype(fu::f32)); }},
      {"trace", [](x a) { return trace(tril(a)); }},
      {"roll", [](x a) { return roll(repeat(tile(a, {2}), 2, -2), 1, -1); }},
      {"concat", [](x a) { return fu::concat({a, a}, -1); }},
  };
}

TEST(GreatestRank, GivesWhatFewerAxesGive) {
  const fu::array few = upload({fu::f32, {3, 2, 2}, {4, 1, 0, 2, 1, 2, 2, 1, -1, 3, 5, 1}});
  std::vector<int> lengths(fu::max_rank - 3, 1);
  lengths.insert(lengths.end(), {3, 2, 2});
  for (const auto& [name, function] : functions()) {
    SCOPED_TRACE(name);
    EXPECT_TRUE(holds(function(few.reshape(lengths)), download(function(few)).values));
  }
  EXPECT_EQ(quantile(few.reshape(lengths), 0.5, fu::keepdims).ndim(), fu::max_rank);
  EXPECT_ERROR(quantile(few.reshape(lengths), {0.5, 1}, fu::keepdims), "quantile", "16 axes");
}

TEST(GreatestRank, GroupsRows) {
  std::vector<int> lengths(fu::max_rank, 1);
  lengths.front() = 1200;
  const fu::array rows = fu::ones(lengths);
  const fu::array target = rows.slice({fu::range(0, 2)});
  EXPECT_TRUE(
      holds(scatter_reduce(target, fu::arange(1200) % 2, rows, fu::reduction::sum), {601, 601}));
}

}  // namespace
}  // namespace fusile_test
