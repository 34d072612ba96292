// Times a stencil, k-means and a sort on sharded arrays, beside the same jobs written with MPI and
// loops. With one rank, it also times them on plain arrays.

#include <cstdlib>

#include <fmt/core.h>

#include <fusile/mpi.hpp>

#include "../timing.hpp"
#include "jobs.hpp"

namespace {

namespace fu = fusile;
namespace mpi = fusile::mpi;
using namespace bench::by_hand;
using fu::range;

constexpr std::int64_t columns = 4096;
constexpr int runs = 9;

// Each of these takes plain or sharded arrays.

auto spread_heat(auto u) {
  const range inner(1, -1);
  for (int step = 0; step < stencil_steps; ++step) {
    u.set({inner, inner}, (u.slice({range({}, -2), inner}) + u.slice({range(2, {}), inner}) +
                           u.slice({inner, range({}, -2)}) + u.slice({inner, range(2, {})})) /
                              4);
  }
  return u;
}

fu::array cluster(const auto& points, fu::array centres) {
  for (int step = 0; step < clustering_steps; ++step) {
    const auto nearest = argmin(sum(square(expand_dims(points, 1) - centres), {2}), {1});
    const fu::array totals =
        scatter_reduce(zeros_like(centres), nearest, points, fu::reduction::sum);
    const fu::array counts =
        scatter_reduce(fu::zeros(centre_count, fu::i32), nearest, 1, fu::reduction::sum);
    centres = totals / expand_dims(maximum(counts, 1), 1).astype(fu::f32);
  }
  return centres;
}

void finish(const auto& result) {
  eval(result);
  fu::synchronize();
}

/// The median over the runs of the slowest rank, and the most that a rank sends in one run.
struct figures {
  void add_run(const std::function<void()>& work, std::uint64_t (*sent)()) {
    const std::uint64_t before = sent();
    MPI_Barrier(MPI_COMM_WORLD);
    std::array<double, 2> most{bench::milliseconds_of(work), static_cast<double>(sent() - before)};
    MPI_Allreduce(MPI_IN_PLACE, most.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    times.insert(std::ranges::upper_bound(times, most[0]), most[0]);
    bytes = most[1];
  }
  double ms() const { return times[times.size() / 2]; }

  std::vector<double> times;
  double bytes = 0;
};

/// `job` takes either kind of array. Returns whether its result agrees with that of `peer`.
bool print_row(const mpi::environment& world, const char* name, const mpi::array& input,
               const auto& job,
               const std::function<std::vector<float>(std::span<const float>)>& peer) {
  const std::vector<float> own = input.local().to_vector<float>();
  const mpi::array result(job(input));
  const fu::array expected = fu::asarray(peer(own));
  const mpi::array flat = result.reshape({-1});
  const bool agrees =
      (result.parts() ? max(abs(flat - mpi::from_local(expected))) : max(abs(flat - expected)))
          .item<double>() < 1e-3;

  figures sharded;
  figures plain;
  figures by_hand;
  for (int run = 0; run < runs; ++run) {
    sharded.add_run([&] { finish(job(input)); }, mpi::bytes_sent);
    if (world.size() == 1) plain.add_run([&] { finish(job(input.local())); }, mpi::bytes_sent);
  }
  for (int run = 0; run < 3; ++run) by_hand.add_run([&] { peer(own); }, bytes_sent);
  if (world.rank() == 0) {
    fmt::print("{:8}\t{}\t{}\t{:.2f}\t{:.0f}\t{:.2f}\t{:.0f}\t{}\t{}\n", name, input.device().id(),
               world.size(), sharded.ms(), sharded.bytes, by_hand.ms(), by_hand.bytes,
               world.size() == 1 ? fmt::format("{:.2f}", plain.ms()) : "-",
               agrees ? "" : "results differ");
  }
  return agrees;
}

}  // namespace

int main(int argc, char** argv) try {
  const mpi::environment world(argc, argv);
  const std::int64_t size = argc > 1 ? std::strtoll(argv[1], nullptr, 10) : 1 << 24;
  if (argc > 2 || size < 4 * columns * world.size() || size > 1 << 30) {
    if (world.rank() == 0)
      fmt::print(stderr,
                 "Usage: mpirun -n RANKS fusile-mpi-bench [ELEMENTS]\n\nFrom 16384 for each rank, "
                 "up to 2^30 in all.\n");
    return 2;
  }
  if (world.rank() == 0) fmt::print("job     \tdevice\tranks\tms\tsent\thand_ms\tsent\tplain_ms\n");
  fu::random::philox generator;
  const fu::array centres = fu::random::uniform(generator, {centre_count, dimensions});
  const auto input = [&](const fu::shape& lengths) {
    mpi::array made = mpi::uniform(generator, lengths);
    eval(made);
    return made;
  };
  const std::array agreed{
      print_row(
          world, "stencil", input({size / columns, columns}),
          [](const auto& u) { return spread_heat(u); },
          [](auto rows) { return stencil(rows, columns); }),
      print_row(
          world, "k-means", input({size / dimensions, dimensions}),
          [&](const auto& x) { return cluster(x, centres); },
          [start = centres.to_vector<float>()](auto points) { return k_means(points, start); }),
      print_row(
          world, "sort", input({size}), [](const auto& x) { return fu::sort(x); },
          bench::by_hand::sort)};
  return std::ranges::count(agreed, false) == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  fmt::print(stderr, "fusile-mpi-bench: {}\n", failure.what());
  return 1;
}
