#include "jobs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include <mpi.h>

// MPI's default handler ends the job at any error, so no result needs checking.
namespace bench::by_hand {
namespace {

std::uint64_t sent = 0;

struct place {
  place() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }
  int rank = 0;
  int size = 1;
};

/// For floats that are not negative, whose bits have their order.
void radix_sort(std::vector<float>& keys) {
  std::vector<float> other(keys.size());
  for (const unsigned shift : {0U, 11U, 22U}) {
    const auto digit = [=](float key) {
      return std::bit_cast<std::uint32_t>(key) >> shift & 2047U;
    };
    std::array<std::size_t, 2048> starts{};
    for (const float key : keys) ++starts[digit(key)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const float key : keys) other[starts[digit(key)]++] = key;
    keys.swap(other);
  }
}

}  // namespace

std::vector<float> stencil(std::span<const float> rows, std::int64_t columns) {
  const place own;
  const int above = own.rank > 0 ? own.rank - 1 : MPI_PROC_NULL;
  const int below = own.rank + 1 < own.size ? own.rank + 1 : MPI_PROC_NULL;
  const std::int64_t count = std::ssize(rows) / columns;
  // With a row from each neighbour.
  std::vector<float> u((count + 2) * columns);
  std::ranges::copy(rows, u.begin() + columns);
  std::vector<float> next = u;
  const auto shift = [&](std::int64_t from, int to_rank, std::int64_t to, int from_rank) {
    MPI_Sendrecv(&u[from * columns], static_cast<int>(columns), MPI_FLOAT, to_rank, 0,
                 &u[to * columns], static_cast<int>(columns), MPI_FLOAT, from_rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (to_rank != MPI_PROC_NULL) sent += columns * sizeof(float);
  };
  for (int step = 0; step < stencil_steps; ++step) {
    shift(1, above, count + 1, below);
    shift(count, below, 0, above);
    for (std::int64_t i = above == MPI_PROC_NULL ? 2 : 1;
         i <= count - (below == MPI_PROC_NULL ? 1 : 0); ++i) {
      for (std::int64_t k = i * columns + 1; k < (i + 1) * columns - 1; ++k)
        next[k] = (u[k - columns] + u[k + columns] + u[k - 1] + u[k + 1]) / 4;
    }
    u.swap(next);
  }
  u.erase(u.end() - columns, u.end());
  u.erase(u.begin(), u.begin() + columns);
  return u;
}

std::vector<float> k_means(std::span<const float> points, std::vector<float> centres) {
  for (int step = 0; step < clustering_steps; ++step) {
    // By coordinate, so that the distances to all centres are one vector.
    std::array<std::array<float, centre_count>, dimensions> turned{};
    for (int i = 0; i < centre_count * dimensions; ++i)
      turned[i % dimensions][i / dimensions] = centres[i];
    std::array<std::array<double, dimensions + 1>, centre_count> totals{};
    for (std::size_t first = 0; first < points.size(); first += dimensions) {
      std::array<float, centre_count> distances{};
      for (int d = 0; d < dimensions; ++d) {
        for (int c = 0; c < centre_count; ++c)
          distances[c] += (points[first + d] - turned[d][c]) * (points[first + d] - turned[d][c]);
      }
      auto& nearest = totals[std::ranges::min_element(distances) - distances.begin()];
      for (int d = 0; d < dimensions; ++d) nearest[d] += points[first + d];
      ++nearest[dimensions];
    }
    MPI_Allreduce(MPI_IN_PLACE, totals.data(), sizeof totals / sizeof(double), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    sent += sizeof totals * (place().size - 1);
    for (int i = 0; i < centre_count * dimensions; ++i) {
      const auto& own = totals[i / dimensions];
      centres[i] = static_cast<float>(own[i % dimensions] / std::max(own[dimensions], 1.0));
    }
  }
  return centres;
}

std::vector<float> sort(std::span<const float> keys) {
  constexpr int samples_per_rank = 256;
  const place own;
  std::vector<float> sorted(keys.begin(), keys.end());
  radix_sort(sorted);
  if (own.size == 1) return sorted;

  std::vector<float> samples(std::size_t{samples_per_rank} * own.size);
  for (int i = 0; i < samples_per_rank; ++i)
    samples[own.rank * samples_per_rank + i] = sorted[i * sorted.size() / samples_per_rank];
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, samples.data(), samples_per_rank, MPI_FLOAT,
                MPI_COMM_WORLD);
  std::ranges::sort(samples);

  std::vector<int> starts(own.size + 1, static_cast<int>(sorted.size()));
  for (std::size_t rank = 0; std::cmp_less(rank, own.size); ++rank)
    starts[rank] = static_cast<int>(
        std::ranges::lower_bound(sorted, samples[rank * samples_per_rank]) - sorted.begin());
  std::vector<int> counts(own.size);
  std::transform(starts.begin() + 1, starts.end(), starts.begin(), counts.begin(), std::minus());
  std::vector<int> arriving(own.size);
  MPI_Alltoall(counts.data(), 1, MPI_INT, arriving.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> places(own.size + 1);
  std::inclusive_scan(arriving.begin(), arriving.end(), places.begin() + 1);
  std::vector<float> run(places.back());
  MPI_Alltoallv(sorted.data(), counts.data(), starts.data(), MPI_FLOAT, run.data(), arriving.data(),
                places.data(), MPI_FLOAT, MPI_COMM_WORLD);
  sent += (sorted.size() - counts[own.rank]) * sizeof(float);
  for (int rank = 1; rank < own.size; ++rank)
    std::inplace_merge(run.begin(), run.begin() + places[rank], run.begin() + places[rank + 1]);
  return run;
}

std::uint64_t bytes_sent() { return sent; }

}  // namespace bench::by_hand
