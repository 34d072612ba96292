// PageRank of a graph: fusile-pagerank [EDGES.npy]
//
// The file has a row for each link, with the numbers of the page that it leaves and the page that
// it reaches. With no file, it ranks a random graph in which pages with low numbers are popular.

#include <algorithm>
#include <cstdint>
#include <exception>

#include <fmt/format.h>

#include <fusile/fusile.hpp>

namespace fu = fusile;

namespace {

fu::array random_links(std::int64_t pages, std::int64_t count) {
  fu::random::philox generator(1);
  const fu::array from = fu::random::integers(generator, {count}, 0, pages);
  const fu::array to = pow(fu::random::uniform(generator, {count}), 3) * (pages - 1);
  return fu::stack({from, to.astype(from.dtype())}, 1);
}

/// How much of the time a reader who follows links at random spends on each page.
fu::array page_ranks(const fu::array& from, const fu::array& to) {
  constexpr float damping = 0.85F;
  const auto pages = max(maximum(from, to)).item<std::int64_t>() + 1;
  const fu::array shares = 1 / take(bincount(from), from).astype(fu::f32);
  const auto follow = fu::sparse::csr::from_triplets(shares, to, from, {pages, pages});

  fu::array ranks = fu::ones(pages) / pages;
  // Each turn shrinks the error by the damping, so these leave a millionth of it.
  for (int turn = 0; turn < 85; ++turn) {
    const fu::array arriving = damping * matmul(follow, ranks);
    // The other readers, among them those on a page with no links, go to any page.
    ranks = arriving + (1 - sum(arriving)) / pages;
  }
  return ranks;
}

}  // namespace

int main(int argc, char** argv) try {
  const fu::array links = argc > 1 ? fu::load(argv[1]) : random_links(20'000, 200'000);
  if (links.ndim() != 2 || links.shape()[1] != 2 || links.size() == 0 ||
      !is_integer(links.dtype())) {
    throw fu::error("the links must be rows of two integers");
  }
  const fu::array ranks = page_ranks(links.slice({fu::range(), 0}), links.slice({fu::range(), 1}));

  const auto [values, pages] = top_k(ranks, std::min<std::int64_t>(ranks.size(), 5));
  for (int place = 0; place < values.size(); ++place) {
    fmt::print("page {}: {:.4f}\n", pages.slice({place}).item<std::int64_t>(),
               values.slice({place}).item<double>());
  }
} catch (const std::exception& problem) {
  fmt::print(stderr, "fusile-pagerank: {}\n", problem.what());
  return 1;
}
