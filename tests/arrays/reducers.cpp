#include "reducers.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace fusile_test {
namespace {

/// The elements that fold into one result, in row-major order.
using group = host_array;

fu::dtype same_type(fu::dtype type) { return type; }
fu::dtype index_type(fu::dtype /*type*/) { return fu::i64; }
fu::dtype truth_type(fu::dtype /*type*/) { return fu::boolean; }
fu::dtype mean_type(fu::dtype type) { return is_float(type) ? type : fu::f64; }
fu::dtype sum_type(fu::dtype type) {
  return is_float(type) ? type : fu::integer_type(8, !is_unsigned_integer(type));
}

real total(const group& g) { return std::accumulate(g.values.begin(), g.values.end(), 0.L); }
real average(const group& g) { return total(g) / g.values.size(); }

real product(const group& g) {
  return std::accumulate(g.values.begin(), g.values.end(), 1.L, std::multiplies());
}

real squared_distance(const group& g, real centre) {
  real squares = 0;
  for (const real value : g.values) squares += (value - centre) * (value - centre);
  return squares;
}

real variance(const group& g) { return squared_distance(g, average(g)) / g.values.size(); }
real nonzeros(const group& g) { return g.values.size() - std::ranges::count(g.values, 0); }

/// Of the largest element if `direction` is 1, and of the smallest if it is -1.
std::size_t position_of_extreme(const group& g, int direction) {
  std::size_t best = 0;
  for (std::size_t i = 0; i < g.values.size(); ++i) {
    if (std::isnan(g.values[i])) return i;
    if (direction * g.values[i] > direction * g.values[best]) best = i;
  }
  return best;
}

real largest_number(const group& g) {
  const real start = is_float(g.type) ? -inf : lowest(g.type);
  return std::accumulate(g.values.begin(), g.values.end(), start, fmaxl);
}

real smallest_number(const group& g) {
  const real start = is_float(g.type) ? inf : highest(g.type);
  return std::accumulate(g.values.begin(), g.values.end(), start, fminl);
}

struct reducer {
  fu::array (*on_device)(const fu::array&, const fu::axes&, fu::keep_axes);
  fu::dtype (*type)(fu::dtype);
  real (*on_host)(const group&);
  real ulps = 0;
};

const std::map<std::string, reducer>& reducers() {
  static const std::map<std::string, reducer> table{
      {"sum", {fu::sum, sum_type, total}},
      {"prod", {fu::prod, sum_type, product}},
      {"mean", {fu::mean, mean_type, average, 4}},
      {"var", {fu::var, mean_type, variance, 64}},
      {"stddev", {fu::stddev, mean_type, [](const group& g) { return sqrtl(variance(g)); }, 64}},
      {"vector_norm",
       {fu::vector_norm, mean_type, [](const group& g) { return sqrtl(squared_distance(g, 0)); },
        4}},
      {"max",
       {fu::max, same_type, [](const group& g) { return g.values[position_of_extreme(g, 1)]; }}},
      {"min",
       {fu::min, same_type, [](const group& g) { return g.values[position_of_extreme(g, -1)]; }}},
      {"nanmax", {fu::nanmax, same_type, largest_number}},
      {"nanmin", {fu::nanmin, same_type, smallest_number}},
      {"argmax",
       {fu::argmax, index_type, [](const group& g) -> real { return position_of_extreme(g, 1); }}},
      {"argmin",
       {fu::argmin, index_type, [](const group& g) -> real { return position_of_extreme(g, -1); }}},
      {"all",
       {fu::all, truth_type,
        [](const group& g) -> real { return nonzeros(g) == g.values.size(); }}},
      {"any", {fu::any, truth_type, [](const group& g) -> real { return nonzeros(g) > 0; }}},
      {"count_nonzero", {fu::count_nonzero, index_type, nonzeros}},
  };
  return table;
}

}  // namespace

std::vector<std::string> all_reductions() {
  std::vector<std::string> names;
  for (const auto& entry : reducers()) names.push_back(entry.first);
  return names;
}

void expect_reductions(const std::vector<std::string>& names, const mirrored& x,
                       const std::vector<int>& along, fu::keep_axes keep) {
  const int rank = static_cast<int>(x.host.lengths.rank());
  host_array kept{x.host.type, x.host.lengths};
  fu::shape lengths;
  for (int axis = 0; axis < rank; ++axis) {
    const bool folds = std::ranges::any_of(along, [&](int a) { return (a + rank) % rank == axis; });
    if (folds) kept.lengths[axis] = 1;
    if (!folds || keep == fu::keepdims) lengths.push_back(kept.lengths[axis]);
  }
  std::vector<group> groups(lengths.elements(), {x.host.type});
  auto next = x.host.values.begin();
  tabulate(x.host.type, x.host.lengths, [&](const coordinates& at) {
    return groups[kept.position(at)].values.emplace_back(*next++);
  });

  SCOPED_TRACE(testing::Message() << x.host.type << ' ' << x.host.lengths << " along "
                                  << testing::PrintToString(along));
  std::vector<expectation> results;
  for (const std::string& name : names) {
    const reducer& row = reducers().at(name);
    host_array expected{row.type(x.host.type), lengths};
    for (const group& elements : groups) expected.values.push_back(row.on_host(elements));
    const real ulps = expected.type == fu::f16 ? std::min(row.ulps, 1.L) : row.ulps;
    results.push_back(
        {name, row.on_device(x.device, along, keep), expected, {.ulps = ulps, .any_zero = true}});
  }
  expect_all(results);
}

}  // namespace fusile_test
