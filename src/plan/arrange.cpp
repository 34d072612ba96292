#include "plan/arrange.hpp"

#include <algorithm>
#include <limits>

namespace fusile::plan {
namespace {

using graph::per_axis;

/// Consecutive axes walked as one, with the strides of the innermost. With none, the length is 1.
struct merged_axis {
  std::int64_t length = 1;
  std::optional<std::size_t> innermost;
};

/// How freely the axes of a step may be changed.
struct freedom {
  bool reorders;
  bool merges;
};

/// The strides whose order in memory the step should follow: a map's target's, or those of the
/// source of a fold that spans the most, with memory before Philox before counters. Other steps
/// keep their order.
per_axis leading_strides(const step& planned) {
  if (planned.get<map>() != nullptr && !planned.targets.empty())
    return planned.targets.front().at.strides;
  if (planned.first_fold() == nullptr) return graph::layout::row_major(planned.lengths).strides;
  if (planned.sources.empty()) return per_axis(planned.lengths.size());
  const auto weight = [&](const source& input) {
    if (input.from == source::kind::counter) return std::pair<std::int64_t, bool>(0, false);
    std::int64_t elements = 1;
    for (std::size_t axis = 0; axis < planned.lengths.size(); ++axis) {
      if (input.at.strides[axis] != 0) elements *= planned.lengths[axis];
    }
    return std::pair(elements, input.from == source::kind::memory);
  };
  return std::ranges::max_element(planned.sources, {}, weight)->at.strides;
}

/// How far a step along `axis` goes. A broadcast axis counts as the farthest, to keep it outside.
std::int64_t reach(const per_axis& lead, std::optional<std::size_t> axis) {
  const bool moves = axis && lead[*axis] != 0;
  return moves ? std::abs(lead[*axis]) : std::numeric_limits<std::int64_t>::max();
}

class arranger {
 public:
  explicit arranger(step& planned) : planned_(planned), lead_(leading_strides(planned)) {
    for (source& input : planned.sources) strides_.push_back(&input.at.strides);
    for (target& result : planned.targets) strides_.push_back(&result.at.strides);
    if (auto* folding = std::get_if<fold>(&planned.kind)) folds_.push_back(folding);
    if (auto* staged = std::get_if<row_stages>(&planned.kind)) {
      for (row_stages::stage& next : staged->folds) folds_.push_back(&next.fold);
    }
  }

  const std::vector<fold*>& folds() const { return folds_; }

  void arrange(graph::axis_set folded, freedom allowed) {
    std::vector<merged_axis> axes = merged(~folded, allowed);
    if (!folds_.empty()) {
      const std::vector<merged_axis> inner = merged(folded, allowed);
      for (fold* folding : folds_) {
        folding->kept_rank = axes.size();
        folding->runs_along_kept =
            reach(lead_, axes.back().innermost) < reach(lead_, inner.back().innermost);
      }
      axes.insert(axes.end(), inner.begin(), inner.end());
    }

    planned_.lengths = {};
    for (const merged_axis& axis : axes) planned_.lengths.push_back(axis.length);
    for (per_axis* strides : strides_) {
      const per_axis old = std::exchange(*strides, {});
      for (const merged_axis& axis : axes)
        strides->push_back(axis.innermost ? old[*axis.innermost] : 0);
    }
  }

 private:
  std::vector<merged_axis> merged(graph::axis_set chosen, freedom allowed) const {
    const shape& lengths = planned_.lengths;
    std::vector<std::size_t> order;
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
      if (chosen[axis] && lengths[axis] > 1) order.push_back(axis);
    }
    if (allowed.reorders) {
      std::ranges::sort(order, {},
                        [&](std::size_t axis) { return std::pair(-reach(lead_, axis), axis); });
    }

    std::vector<merged_axis> axes;
    for (const std::size_t axis : order) {
      const auto continues = [&](const per_axis* strides) {
        return (*strides)[*axes.back().innermost] == (*strides)[axis] * lengths[axis];
      };
      if (axes.empty() || !allowed.merges || !std::ranges::all_of(strides_, continues))
        axes.emplace_back();
      axes.back() = {axes.back().length * lengths[axis], axis};
    }
    if (axes.empty()) axes.emplace_back();
    return axes;
  }

  step& planned_;
  per_axis lead_;
  std::vector<per_axis*> strides_;
  std::vector<fold*> folds_;
};

/// Axes of length one do not count.
bool folds_last_axis(const shape& lengths, graph::axis_set folded) {
  for (std::size_t axis = lengths.size(); axis-- > 0;) {
    if (lengths[axis] > 1) return folded[axis];
  }
  return true;
}

}  // namespace

void arrange_axes(step& planned, graph::axis_set folded) {
  arranger axes(planned);
  const bool is_ordered =
      planned.get<row_stages>() != nullptr || std::ranges::any_of(axes.folds(), &fold::is_ordered);
  for (fold* folding : axes.folds()) {
    const std::int64_t results = planned.targets.front().buffer.elements();
    folding->is_ordered = is_ordered;
    folding->is_sequential =
        is_ordered && is_short_fold(results, planned.lengths.elements() / results);
    folding->folds_last_axis = folds_last_axis(planned.lengths, folded);
  }
  axes.arrange(folded, {.reorders = !is_ordered, .merges = !is_ordered});
}

step with_merged_axes(step planned) {
  const graph::axis_set folded = ~graph::axis_set() << planned.first_fold()->kept_rank;
  arranger(planned).arrange(folded, {.reorders = false, .merges = true});
  return planned;
}

}  // namespace fusile::plan
