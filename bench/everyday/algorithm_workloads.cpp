#include "everyday/workloads.hpp"

// Sorting, selecting, grouping and indexing, whose speed is a matter of the algorithm.
namespace bench::everyday {
namespace {

using fu::array;

job running_totals(inputs& in) {
  return [x = in.uniform({in.length(17), 1024})] { return cumulative_sum(x, 1); };
}

job sort_short_rows(inputs& in) {
  return [x = in.uniform({in.length(22), 32})] { return fu::sort(x, 1); };
}

job argsort_rows(inputs& in) {
  return [x = in.uniform({in.length(16), 1000})] { return argsort(x, 1); };
}

job top_of_rows(inputs& in) {
  return [x = in.uniform({in.length(17), 1024})] { return top_k(x, 8, 1).values; };
}

job top_of_all(inputs& in) {
  return [x = in.uniform(in.length(27))] { return top_k(x, 100).values; };
}

job median(inputs& in) {
  return [x = in.uniform(in.length(27) + 1)] { return quantile(x, 0.5); };
}

job column_medians(inputs& in) {
  return [x = in.uniform({in.length(20) + 1, 64})] { return quantile(x, 0.5, {0}); };
}

job histogram(inputs& in) {
  return [x = in.uniform(in.length(27))] { return fu::histogram(x, 256, 0, 1).counts; };
}

job scatter_by(inputs& in, fu::reduction how) {
  const std::int64_t bins = in.length(20);
  const array indices = in.integers(in.length(27), bins);
  const array values = in.uniform(in.length(27));
  return [=] { return scatter_reduce(fu::zeros(bins), indices, values, how); };
}

job scatter_sum(inputs& in) { return scatter_by(in, fu::reduction::sum); }
job scatter_max(inputs& in) { return scatter_by(in, fu::reduction::max); }

job scatter_rows(inputs& in) {
  const std::int64_t bins = in.length(18);
  const array indices = in.integers(in.length(21), bins);
  const array values = in.uniform({in.length(21), 64});
  return [=] { return scatter_reduce(fu::zeros({bins, 64}), indices, values, fu::reduction::sum); };
}

job sparse_product(inputs& in) {
  const std::int64_t rows = in.length(22);
  const array columns = in.integers(16 * rows, rows);
  const array entries = in.uniform(16 * rows);
  const array x = in.uniform(rows);
  const array offsets = stored(fu::arange(rows + 1).astype(fu::i32) * 16);
  return [=] { return segmented_reduce(entries * take(x, columns), offsets, fu::reduction::sum); };
}

job embedding_bags(inputs& in) {
  const array table = in.uniform({in.length(18), 128});
  const array words = in.integers({in.length(16), 16}, in.length(18));
  return [=] { return sum(take(table, words, 0), {1}); };
}

job gather(inputs& in) {
  const array table = in.uniform(in.length(22));
  const array indices = in.integers(in.length(26), in.length(22));
  return [=] { return take(table, indices); };
}

job search(inputs& in) {
  const array sorted = stored(fu::sort(in.uniform(in.length(24))));
  const array sought = in.uniform(in.length(26));
  return [=] { return searchsorted(sorted, sought); };
}

job keep_positive(inputs& in) {
  return [x = in.uniform(in.length(27))] { return filter(x, x > 0.5); };
}

job unique(inputs& in) {
  return [x = in.integers(in.length(26), in.length(20))] { return unique_values(x); };
}

job permutation(inputs& in) {
  return [count = in.length(26), generator = fu::random::philox(1)]() mutable {
    return fu::random::permutation(generator, count);
  };
}

}  // namespace

std::vector<workload> algorithm_workloads() {
  return {{"running-totals", running_totals},
          {"sort-rows", sort_short_rows},
          {"argsort-rows", argsort_rows},
          {"top-k-rows", top_of_rows},
          {"top-k", top_of_all},
          {"median", median},
          {"column-medians", column_medians},
          {"histogram", histogram},
          {"scatter-sum", scatter_sum},
          {"scatter-max", scatter_max},
          {"scatter-rows", scatter_rows},
          {"sparse-product", sparse_product},
          {"embedding-bags", embedding_bags},
          {"gather", gather},
          {"searchsorted", search},
          {"filter", keep_positive},
          {"unique", unique},
          {"permutation", permutation}};
}

}  // namespace bench::everyday
