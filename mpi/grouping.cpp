#include <algorithm>

#include <fusile/mpi/algorithms.hpp>
#include <fusile/mpi/creation.hpp>
#include <fusile/mpi/reductions.hpp>

#include "rows.hpp"

// Choosing, counting and combining elements by masks and indices.
namespace fusile::mpi {
namespace {

using namespace detail;
using plain = core::array;

plain joined_by(const char* call, group& ranks, const plain& partial, reduction how) {
  return combine(
      call, ranks, {partial}, std::vector(ranks.size(), true),
      [&](const std::vector<plain>& columns) {
        const plain all = asarray({0, ranks.size()}, partial.device());
        return core::squeeze(segmented_reduce(columns[0], all, how), 0).astype(partial.dtype());
      });
}

/// What changes nothing when it is combined, for so many rows like those of `like`.
plain identities(const plain& like, std::int64_t rows, reduction how) {
  const plain of_nothing = segmented_reduce(core::zeros(1, like.dtype(), like.device()),
                                            core::zeros(2, i64, like.device()), how);
  return broadcast_to(of_nothing.astype(like.dtype()), with_rows(like.shape(), rows)).copy();
}

/// The distinct rows that this rank's indices name, and the ranks that hold them.
class row_requests {
 public:
  row_requests(const char* call, const partition& parts, const plain& indices)
      : call_(call), ranks_(parts.ranks.state()) {
    std::vector<std::int64_t> borders;
    ranks_.together(call, [&] {
      const std::int64_t rows = parts.rows();
      const plain flat = indices.reshape({indices.size()});
      const plain bad = core::filter(flat, (flat < -rows) | (flat >= rows));
      if (bad.size() > 0)
        fail("index {} is out of range for {} rows", to_string(bad.slice({0})), rows);
      auto [distinct, places] =
          unique_inverse(where(flat < 0, flat.astype(i64) + rows, flat.astype(i64)));
      borders =
          searchsorted(distinct, asarray(parts.starts, indices.device())).to_vector<std::int64_t>();
      distinct_ = std::move(distinct);
      places_ = places.reshape(indices.shape());
    });
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      asked_.push_back({borders[rank], borders[rank + 1]});
      asked_counts_.push_back(asked_.back().count());
    }
    served_counts_ = ranks_.from_each(asked_counts_);
    served_ = to_holders(distinct_) - parts.first_row();
  }

  std::int64_t count() const { return distinct_.size(); }

  /// For each index, which of the distinct rows it names.
  const plain& places() const { return places_; }

  /// Those of this rank's own rows that the ranks have named, in the order of the ranks.
  const plain& served() const { return served_; }

  /// From a row for each distinct one to a row for each that is served, and back.
  plain to_holders(const plain& rows) const {
    return exchange(call_, ranks_, rows, asked_, served_counts_);
  }
  plain from_holders(const plain& rows) const {
    std::vector<row_range> runs;
    for (std::int64_t end = 0; const std::int64_t count : served_counts_) {
      runs.push_back({end, end + count});
      end += count;
    }
    return exchange(call_, ranks_, rows, runs, asked_counts_);
  }

 private:
  const char* call_;
  group& ranks_;
  plain distinct_;
  plain places_;
  plain served_;
  std::vector<row_range> asked_;
  std::vector<std::int64_t> asked_counts_;
  std::vector<std::int64_t> served_counts_;
};

const partition& first_partition(std::initializer_list<const array*> arrays) {
  return *(*std::ranges::find_if(arrays, [](const array* x) {
            return x->parts() != nullptr;
          }))->parts();
}

std::int64_t bins_for(const array& x, std::int64_t min_length) {
  return x.size() == 0 || !is_integer(x.dtype())
             ? min_length
             : std::max(max(x).item<std::int64_t>() + 1, min_length);
}

}  // namespace

array detail::filter(const array& x, const array& mask) {
  const char* call = "filter";
  if (!x.parts() && !mask.parts()) return array(core::filter(x.local(), mask.local()));
  const shape lengths = x.shape();
  const shape leading = mask.shape();
  if (leading.empty() || leading.size() > lengths.size() ||
      !std::equal(leading.begin(), leading.end(), lengths.begin()))
    fail("{}: the mask has shape {}, which is not the start of {}", call, to_string(leading),
         to_string(lengths));
  const partition& parts = first_partition({&x, &mask});
  const plain own = rows_as(call, x, parts);
  const plain own_mask = rows_as(call, mask, parts);
  plain kept;
  parts.ranks.state().together(call, [&] { kept = core::filter(own, own_mask); });
  return {kept, partition_of(parts.ranks, parts.ranks.state().from_all({kept.shape()[0]}))};
}

array detail::take(const array& x, const array& indices, std::optional<int> axis) {
  const char* call = "take";
  core::take(blank_like(x), blank_like(indices), axis);
  const bool takes_rows = !axis || resolve_axis(call, *axis, x) == 0;
  if (!takes_rows) {
    const plain all = indices;
    return on_own_rows(x, [&](const plain& own) { return core::take(own, all, axis); });
  }
  if (is_on_one_rank(x))
    return on_own_rows(indices, [&](const plain& own) { return core::take(x.local(), own, axis); });
  if (!axis && x.ndim() > 1) return take(x.reshape({x.size()}), indices, 0);

  const row_requests requests(call, *x.parts(), indices.local());
  const plain served = on_own_rows(x, [&](const plain& own) {
                         return core::take(own, requests.served(), 0);
                       }).local();
  const plain fetched = requests.from_holders(served);
  return {core::take(fetched, requests.places(), 0), indices.parts()};
}

array detail::as_array(const operand& values, const array& like) {
  if (const plain* given = values.if_array()) return array(*given);
  if (const scalar* number = values.if_scalar())
    return array(core::full({}, *number, like.device()));
  return array(core::zeros({}, like.dtype(), like.device()) + values);
}

array detail::scatter_reduce(const array& target, const array& indices, const array& values,
                             reduction how) {
  const char* call = "scatter_reduce";
  std::ignore =
      core::scatter_reduce(blank_like(target), blank_like(indices), blank_like(values), how);
  if (is_on_one_rank(target) && is_on_one_rank(indices) && is_on_one_rank(values))
    return {core::scatter_reduce(target.local(), indices.local(), values.local(), how),
            target.parts()};

  // Each index is sent by one rank only, so whole ones are shared out first.
  const communicator& all = first_partition({&indices, &values, &target}).ranks;
  const array cut = indices.parts() ? indices : shard(indices.local(), all);
  const bool has_rows = values.ndim() == target.ndim() && values.shape()[0] == indices.size();
  const plain own = has_rows ? rows_as(call, values, *cut.parts()) : values.gather();
  group& ranks = all.state();
  const dtype type = target.dtype();
  const plain start = target.local().astype(working_type(type));
  const auto scattered = [&](const plain& onto, const plain& places, const plain& rows) {
    const auto body = [&](std::span<const plain> given) {
      return std::vector{core::scatter_reduce(given[0], given[1], given[2], how)};
    };
    return held_if_failed(ranks, std::vector{onto, places, rows}, body).front();
  };
  if (!target.parts()) {
    const plain onto = ranks.rank() == 0 ? start : identities(start, start.shape()[0], how);
    return array(joined_by(call, ranks, scattered(onto, cut.local(), own), how).astype(type));
  }
  // A rank combines its own values first, so no row is sent twice however often it is named.
  const row_requests requests(call, *target.parts(), cut.local());
  const plain arrived = requests.to_holders(
      scattered(identities(start, requests.count(), how), requests.places(), own));
  return {scattered(start, requests.served(), arrived).astype(type), target.parts()};
}

histogram_result detail::histogram(const array& x,
                                   const std::function<histogram_result(const plain&)>& count) {
  if (is_on_one_rank(x)) return count(x.local());
  const auto both = [&](std::span<const plain> own) {
    const auto [counts, edges] = count(own[0]);
    return std::vector{counts, edges};
  };
  const std::vector<plain> made = held_if_failed(group_of(x), {&x.local(), 1}, both);
  return {joined_by("histogram", group_of(x), made[0], reduction::sum), made[1]};
}

inline namespace functions {

histogram_result histogram(const array& x, const plain& edges) {
  return detail::histogram(x, [&](const plain& own) { return core::histogram(own, edges); });
}

histogram_result histogram(const array& x, fusile::detail::integer bins) {
  if (is_on_one_rank(x) || x.size() == 0) return core::histogram(x.local(), bins);
  return histogram(x, core::histogram(core::stack({min(x), max(x)}), bins).edges);
}

plain bincount(const array& x, fusile::detail::integer min_length) {
  if (is_on_one_rank(x)) return core::bincount(x.local(), min_length);
  const std::int64_t bins = bins_for(x, min_length.value);
  plain own;
  group_of(x).together("bincount", [&] { own = core::bincount(x.local(), bins); });
  return joined_by("bincount", group_of(x), own, reduction::sum);
}

plain bincount(const array& x, const array& weights, fusile::detail::integer min_length) {
  const char* call = "bincount";
  if (is_on_one_rank(x)) return core::bincount(x.local(), weights.gather(), min_length);
  if (weights.shape() != x.shape())
    fail("{}: the weights have shape {}, and the numbers {}", call, to_string(weights.shape()),
         to_string(x.shape()));
  const std::int64_t bins = bins_for(x, min_length.value);
  const plain own_weights = rows_as(call, weights, *x.parts());
  plain own;
  group_of(x).together(call, [&] { own = core::bincount(x.local(), own_weights, bins); });
  return joined_by(call, group_of(x), own, reduction::sum);
}

}  // namespace functions
}  // namespace fusile::mpi
