#include <algorithm>

#include "cpu/job.hpp"
#include "cpu/merge_kernels.hpp"
#include "cpu/sort_rows.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

/// One thread sorts so many rows level by level in its cache, and merges so many at a time. Either
/// takes some tens of microseconds.
constexpr std::int64_t leaf_rows = 1 << 12;
constexpr std::int64_t most_merged_rows = 1 << 15;

class merge_sort {
 public:
  merge_sort(const plan::step& planned, const module_ref& code,
             const runtime::launch_arguments& arguments)
      : rows_(planned, arguments),
        constants_(constants_of(planned, arguments)),
        merge_runs_(code.function<merge_runs_function>(merge_runs_name)),
        precedes_(code.function<precedes_function>(precedes_name)) {}

  void run() const {
    runtime::run_here([&] { sort(rows_.all(), side::targets); });
  }

 private:
  merge_sides leaving(side from) const {
    return {constants_.data(), rows_.columns(from), rows_.columns(next_after(from))};
  }

  /// From the sources to `to`.
  void sort(row_range part, side to) const {
    if (part.size() <= leaf_rows) {
      sort_leaf(part, to);
      return;
    }
    const std::int64_t middle = part.first + divide_up(part.size(), leaf_rows) / 2 * leaf_rows;
    const side halves = next_after(to);
    runtime::run_both([&] { sort({part.first, middle}, halves); },
                      [&] { sort({middle, part.end}, halves); });
    merge(leaving(halves), {part.first, middle, middle, part.end, part.first});
  }

  void sort_leaf(row_range part, side to) const {
    side from = side::sources;
    for (std::int64_t run = 1; run < part.size(); run *= 2) {
      const merge_sides sides = leaving(from);
      const auto merge_pairs = [&](std::int64_t first, std::int64_t pairs) {
        const std::int64_t middle = std::min(first + run, part.end);
        const merge_job job{first, middle, middle, std::min(middle + run, part.end), first};
        merge_runs_(&sides, &job, pairs);
      };
      const std::int64_t whole_pairs = part.size() / (2 * run);
      merge_pairs(part.first, whole_pairs);
      merge_pairs(part.first + whole_pairs * 2 * run, 1);
      from = next_after(from);
    }
    rows_.copy(part, from, to);
  }

  /// Halving a job within its own bounds keeps the parts apart even if the runs are not sorted.
  void merge(const merge_sides& sides, const merge_job& job) const {
    const std::int64_t rows = job.left_end - job.left + job.right_end - job.right;
    if (rows <= most_merged_rows) {
      merge_runs_(&sides, &job, 1);
      return;
    }
    const std::int64_t half = rows / 2;
    const std::int64_t from_left = left_rows_among(half, sides, job);
    const std::int64_t left = job.left + from_left;
    const std::int64_t right = job.right + half - from_left;
    runtime::run_both(
        [&] { merge(sides, {job.left, left, job.right, right, job.out}); },
        [&] { merge(sides, {left, job.left_end, right, job.right_end, job.out + half}); });
  }

  /// How many of the first `count` merged rows come from the left run.
  std::int64_t left_rows_among(std::int64_t count, const merge_sides& sides,
                               const merge_job& job) const {
    std::int64_t low = std::max<std::int64_t>(count - (job.right_end - job.right), 0);
    std::int64_t high = std::min(count, job.left_end - job.left);
    while (low < high) {
      const std::int64_t guess = low + (high - low) / 2;
      bool right_is_earlier = false;
      precedes_(&sides, job.right + count - guess - 1, job.left + guess, &right_is_earlier);
      if (right_is_earlier) {
        high = guess;
      } else {
        low = guess + 1;
      }
    }
    return low;
  }

  sort_rows rows_;
  std::vector<std::uint64_t> constants_;
  merge_runs_function merge_runs_;
  precedes_function precedes_;
};

}  // namespace

step_runner prepare_merge_sort(const job& work) {
  sort_rows::request_spare_copy(work);
  return [planned = work.planned, code = work.request([&] {
    return write_merge_module(work.planned);
  })](const runtime::launch_arguments& arguments) { merge_sort(planned, code, arguments).run(); };
}

}  // namespace fusile::cpu
