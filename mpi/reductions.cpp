#include <fusile/mpi/reductions.hpp>

#include <algorithm>

#include <fusile/mpi/elementwise.hpp>

#include "rows.hpp"

namespace fusile::mpi {
namespace {

using namespace detail;
using plain = core::array;
using plain_list = std::vector<plain>;
using plain_reduction = std::function<plain(const plain&, const axes&, keep_axes)>;

plain widened(const plain& x) { return x.astype(working_type(x.dtype())); }

/// One reduction of an array.
class reduction_of {
 public:
  /// `whole` is what it does to a plain array.
  reduction_of(const char* call, const array& x, const axes& along, keep_axes keep,
               plain_reduction whole)
      : call_(call), x_(x), along_(along), keep_(keep), whole_(std::move(whole)) {}

  /// If it takes several ranks, each reduces its rows to `partials`, and `fold` joins those.
  array by(const std::function<plain_list(const plain&)>& partials, const column_fold& fold) const {
    const auto own = [&](const plain& rows) { return whole_(rows, along_, keep_); };
    if (!reduces(0)) return on_own_rows(x_, own);
    if (is_on_one_rank(x_)) return array(own(x_.local()));
    // This checks the arguments, and has the result's shape and type.
    const plain blank = own(blank_like(x_));
    if (x_.size() == 0) return array(blank);

    const plain rows = x_.local().size() > 0
                           ? x_.local()
                           : core::zeros(with_rows(x_.shape(), 1), x_.dtype(), x_.device());
    const plain_list made =
        held_if_failed(group_of(x_), {&rows, 1}, [&](auto given) { return partials(given[0]); });
    const auto typed = [&](const plain_list& columns) {
      return fold(columns).astype(blank.dtype());
    };
    return array(
        combine(call_, group_of(x_), made, holders_of(*x_.parts()), typed).reshape(blank.shape()));
  }

  /// For a reduction whose partial results are joined by another.
  array by(const plain_reduction& join) const {
    return by([&](const plain& rows) { return plain_list{whole_(widened(rows), along_, keep_)}; },
              [&](const plain_list& columns) { return join(columns[0], {0}, {}); });
  }

  bool reduces(std::size_t axis) const {
    const auto is_it = [&](std::int64_t named) { return resolve_axis(call_, named, x_) == axis; };
    return !along_.list() || std::ranges::any_of(*along_.list(), is_it);
  }

  /// How many elements of each row go into one result.
  std::int64_t per_row() const {
    std::int64_t count = 1;
    for (std::size_t axis = 1; axis < x_.ndim(); ++axis)
      count *= reduces(axis) ? x_.shape()[axis] : 1;
    return count;
  }

  /// How many each rank that has rows contributes, as one column.
  plain weights() const {
    std::vector<std::int64_t> rows = counts_of(*x_.parts());
    std::erase(rows, 0);
    return (asarray(rows, x_.device()) * per_row()).astype(f64).reshape({-1, 1});
  }

  /// The first of the elements that go into each result.
  plain first_of(const plain& rows) const {
    std::vector<subscript> part;
    part.reserve(rows.ndim());
    for (std::size_t axis = 0; axis < rows.ndim(); ++axis)
      part.emplace_back(reduces(axis) ? range(0, 1) : range());
    return rows.slice(part);
  }

 private:
  const char* call_;
  const array& x_;
  const axes& along_;
  keep_axes keep_;
  plain_reduction whole_;
};

plain in_double(const plain& x) { return x.astype(result_type(x.dtype(), f64)); }

array position_of_extreme(const char* call, const array& x, const axes& along, keep_axes keep,
                          const plain_reduction& position, const plain_reduction& extreme) {
  const reduction_of work(call, x, along, keep, position);
  const auto partials = [&](const plain& rows) {
    return plain_list{extreme(rows, along, keep),
                      position(rows, along, keep) + x.first_row() * work.per_row()};
  };
  return work.by(partials, [&](const plain_list& columns) {
    return core::squeeze(take_along_axis(columns[1], position(columns[0], {0}, keepdims), 0), 0);
  });
}

/// Each rank's mean is measured from an element of its own, since rounding a large mean would spoil
/// the differences between them.
array spread(const char* call, const array& x, const axes& along, double correction, keep_axes keep,
             bool takes_root) {
  const reduction_of work(call, x, along, keep,
                          [&](const plain& rows, const axes& chosen, keep_axes kept) {
                            return takes_root ? core::stddev(rows, chosen, correction, kept)
                                              : core::var(rows, chosen, correction, kept);
                          });
  const auto partials = [&](const plain& given) {
    const bool is_inexact = is_float(component_type(given.dtype()));
    const plain rows = is_inexact ? widened(given) : given.astype(f64);
    const plain first = work.first_of(rows);
    return plain_list{first, core::mean(rows - first, along, keepdims),
                      core::stddev(rows - first, along, keepdims)};
  };
  return work.by(partials, [&](const plain_list& columns) {
    const plain weights = work.weights();
    const plain firsts = in_double(columns[0]);
    const plain means = (firsts - firsts.slice({0})) + in_double(columns[1]);
    const plain offsets = means - core::sum(means * weights, {0}) / core::sum(weights);
    const plain sizes = core::hypot(in_double(columns[2]), core::abs(offsets));
    const plain shares = weights / core::maximum(core::sum(weights) - correction, 0);
    return takes_root ? core::vector_norm(sizes * core::sqrt(shares), {0})
                      : core::sum(sizes * sizes * shares, {0});
  });
}

}  // namespace

inline namespace functions {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FUSILE_JOINED_BY(name, join)                                       \
  array name(const array& x, const axes& along, keep_axes keep) {          \
    return reduction_of(#name, x, along, keep, core::name).by(core::join); \
  }
// NOLINTEND(bugprone-macro-parentheses)
FUSILE_JOINED_BY(sum, sum)
FUSILE_JOINED_BY(prod, prod)
FUSILE_JOINED_BY(max, max)
FUSILE_JOINED_BY(min, min)
FUSILE_JOINED_BY(all, all)
FUSILE_JOINED_BY(any, any)
FUSILE_JOINED_BY(count_nonzero, sum)
FUSILE_JOINED_BY(nansum, sum)
FUSILE_JOINED_BY(nanmax, max)
FUSILE_JOINED_BY(nanmin, min)
#undef FUSILE_JOINED_BY

array mean(const array& x, const axes& along, keep_axes keep) {
  const reduction_of work("mean", x, along, keep, core::mean);
  return work.by(
      [&](const plain& rows) { return plain_list{core::mean(widened(rows), along, keep)}; },
      [&](const plain_list& columns) {
        const plain weights = work.weights();
        return core::sum(in_double(columns[0]) * weights, {0}) / core::sum(weights);
      });
}

array nanmean(const array& x, const axes& along, keep_axes keep) {
  const auto partials = [&](const plain& rows) {
    return plain_list{core::nanmean(widened(rows), along, keep),
                      core::count_nonzero(!core::isnan(rows), along, keep)};
  };
  return reduction_of("nanmean", x, along, keep, core::nanmean)
      .by(partials, [](const plain_list& columns) {
        const plain& counts = columns[1];
        return core::sum(core::where(counts > 0, in_double(columns[0]) * counts, 0), {0}) /
               core::sum(counts, {0});
      });
}

array argmax(const array& x, const axes& along, keep_axes keep) {
  return position_of_extreme("argmax", x, along, keep, core::argmax, core::max);
}

array argmin(const array& x, const axes& along, keep_axes keep) {
  return position_of_extreme("argmin", x, along, keep, core::argmin, core::min);
}

array var(const array& x, const axes& along, double correction, keep_axes keep) {
  return spread("var", x, along, correction, keep, /*takes_root=*/false);
}

array stddev(const array& x, const axes& along, double correction, keep_axes keep) {
  return spread("stddev", x, along, correction, keep, /*takes_root=*/true);
}

array vector_norm(const array& x, const axes& along, double order, keep_axes keep) {
  const plain_reduction norm = [&](const plain& rows, const axes& chosen, keep_axes kept) {
    return core::vector_norm(rows, chosen, order, kept);
  };
  return reduction_of("vector_norm", x, along, keep, norm).by(order == 0 ? core::sum : norm);
}

array var(const array& x, const axes& along, keep_axes keep) { return var(x, along, 0, keep); }
array stddev(const array& x, const axes& along, keep_axes keep) {
  return stddev(x, along, 0, keep);
}
array vector_norm(const array& x, const axes& along, keep_axes keep) {
  return vector_norm(x, along, 2, keep);
}

}  // namespace functions
}  // namespace fusile::mpi
