#include <algorithm>

#include <fusile/mpi/reductions.hpp>

#include "rows.hpp"

namespace fusile::mpi {
namespace {

using namespace detail;
using plain = core::array;

struct scan_kind {
  const char* call;
  plain (*scan)(const plain&, std::optional<int>, std::optional<dtype>);
  plain (*total)(const plain&, const axes&, keep_axes);
  plain (*join)(const operand&, const operand&);
};

/// Each rank scans its rows, and joins them to the total of those before. Finding its own total
/// takes a pass of its own, which leaves the scan lazy.
array scanned(const scan_kind& kind, const array& x, std::optional<int> axis,
              std::optional<dtype> asked) {
  const auto own = [&](const plain& rows) { return kind.scan(rows, axis, asked); };
  const dtype type = own(blank_like(x)).dtype();
  if (is_on_one_rank(x) || x.size() == 0 || resolve_axis(kind.call, axis.value_or(0), x) != 0)
    return on_own_rows(x, own);

  const dtype working = working_type(type);
  const array converted = x.astype(type).astype(working);
  const std::vector<bool> holders = holders_of(*x.parts());
  const int rank = group_of(x).rank();
  const plain total =
      on_own_rows(converted, [&](const plain& rows) {
        return holders[rank] ? kind.total(rows, {0}, keepdims).astype(working) : rows;
      }).local();
  const plain totals = rows_of_all(kind.call, group_of(x), total, {holders.begin(), holders.end()});
  const std::int64_t earlier = std::count(holders.begin(), holders.begin() + rank, true);
  return on_own_rows(converted, [&](const plain& rows) {
    const plain alone = kind.scan(rows, 0, working);
    if (earlier == 0) return alone.astype(type);
    return kind.join(kind.total(rows_of(totals, {0, earlier}), {0}, {}).astype(working), alone)
        .astype(type);
  });
}

}  // namespace

inline namespace functions {

array cumulative_sum(const array& x, std::optional<int> axis, std::optional<dtype> type) {
  const auto scan = [](const plain& rows, std::optional<int> along, std::optional<dtype> as) {
    return core::cumulative_sum(rows, along, as);
  };
  return scanned({"cumulative_sum", scan, core::sum, core::add}, x, axis, type);
}

array cumulative_prod(const array& x, std::optional<int> axis, std::optional<dtype> type) {
  const auto scan = [](const plain& rows, std::optional<int> along, std::optional<dtype> as) {
    return core::cumulative_prod(rows, along, as);
  };
  return scanned({"cumulative_prod", scan, core::prod, core::multiply}, x, axis, type);
}

array cumulative_max(const array& x, std::optional<int> axis) {
  const auto scan = [](const plain& rows, std::optional<int> along, std::optional<dtype> /*as*/) {
    return core::cumulative_max(rows, along);
  };
  return scanned({"cumulative_max", scan, core::max, core::maximum}, x, axis, {});
}

array cumulative_min(const array& x, std::optional<int> axis) {
  const auto scan = [](const plain& rows, std::optional<int> along, std::optional<dtype> /*as*/) {
    return core::cumulative_min(rows, along);
  };
  return scanned({"cumulative_min", scan, core::min, core::minimum}, x, axis, {});
}

}  // namespace functions
}  // namespace fusile::mpi
