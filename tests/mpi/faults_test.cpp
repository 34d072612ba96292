#include <sys/resource.h>

#include <filesystem>

#include "child_process.hpp"
#include "sharded.hpp"

// Files, and errors that only the last rank meets. Each test ends with a call that needs all ranks.
namespace fusile_test {
namespace {

class Faults : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(sum(mpi::ones({5})).item<int>(), 5); }

  static bool is_last() { return rank() == ranks() - 1; }

  /// With one rank, errors are those of plain arrays.
  static std::string on_last(const std::string& call) {
    return ranks() == 1 ? "" : call + ": on rank " + std::to_string(ranks() - 1) + ": ";
  }

  /// In the first rank's folder.
  std::filesystem::path shared_path(const char* name) const {
    std::array<char, 4096> text{};
    folder.path().string().copy(text.data(), text.size() - 1);
    MPI_Bcast(text.data(), text.size(), MPI_CHAR, 0, MPI_COMM_WORLD);
    return std::filesystem::path(text.data()) / name;
  }

  scratch_folder folder;
};

TEST_F(Faults, ABadIndexIsThrownOnEveryRank) {
  const mpi::array indices = mpi::arange(13);
  EXPECT_ERROR(sum(take(fu::arange(12), indices)).item<int>(), on_last("sum") + "take: index 12");
  EXPECT_ERROR(take(mpi::arange(12), indices).to_vector<int>(), on_last("take"), "index 12");
  EXPECT_ERROR(scatter_reduce(fu::zeros(12), indices, 1, fu::reduction::sum).to_vector<int>(),
               "index 12");
  EXPECT_ERROR(sort(take(fu::arange(12), indices)).to_vector<int>(), on_last("sort"), "index 12");
}

TEST_F(Faults, ALackOfMemoryIsHeldUntilTheNextCollective) {
  const fu::device where = fu::default_device();
  if (is_last()) where.set_memory_limit(fu::counters().bytes_in_use + (1 << 20));
  const mpi::array x = mpi::arange(ranks() << 20) * 3;
  const auto use = [&] {
    eval(x);
    max(x + 1);
  };
  EXPECT_THAT(use, testing::ThrowsMessage<fu::out_of_memory>(
                       testing::HasSubstr(on_last("max") + "eval: out of memory")));
  EXPECT_THROW(eval(flip(x).gather()), fu::out_of_memory);
  where.set_memory_limit(where.memory());
  EXPECT_EQ(max(x).item<int>(), 3 * (x.size() - 1));
}

TEST_F(Faults, TheProgramsOwnErrorsCanBeShared) {
  const auto work = [] {
    if (is_last()) throw std::runtime_error("no input");
  };
  EXPECT_ERROR(mpi::collectively(work), "collectively: on rank", "no input");
}

TEST_F(Faults, MistakesAreNamedWithTheWholeShapes) {
  const mpi::array x = mpi::zeros({8, 3});
  EXPECT_ERROR(x + mpi::zeros({9, 3}), "operator+", "(8, 3)", "(9, 3)");
  EXPECT_ERROR(x + mpi::zeros({3}), "the sharded shape (3) would broadcast to (8, 3)");
  EXPECT_ERROR(sum(x, {2}), "sum: axis 2 is out of range for shape (8, 3)");
  EXPECT_ERROR(x[8], "index 8");
  EXPECT_ERROR(fu::fft::fft(x), "sharded array of shape (8, 3)", "gather()");
  EXPECT_ERROR(matmul(mpi::zeros({4, 8}), x), "matmul: each rank would need all");
  if (ranks() == 1) return;
  EXPECT_ERROR(mpi::from_local(fu::zeros({2, is_last() ? 4 : 3})),
               "a row is f32 (1, 4), and on rank 0 it is f32 (1, 3)");
  EXPECT_ERROR(is_last() ? max(x) : sum(x), "another rank is in a different call");
}

TEST_F(Faults, AFileIsSavedAndLoadedInParts) {
  const std::filesystem::path path = shared_path("parts.npy");
  for (const int rows : {0, 1, 57}) {
    const fu::array whole = make_complex(fu::arange(3 * rows).reshape({rows, 3}), 1.0);
    mpi::save(path, lopsided(whole));
    EXPECT_TRUE(agrees(mpi::load(path), whole));
    EXPECT_TRUE(agrees(mpi::array(fu::load(path)), whole));
  }
  EXPECT_ERROR(mpi::load(is_last() ? path.string() + "x" : path.string()), "load: on rank",
               "parts.npyx", "No such file");
}

TEST_F(Faults, AFailedSaveLeavesTheOldFileWhole) {
  const std::filesystem::path path = shared_path("kept.npy");
  mpi::save(path, mpi::arange(5));
  EXPECT_ERROR(mpi::save(path, take(fu::arange(12), mpi::arange(13))), "save: on rank", "index 12");

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{4096, usual.rlim_max};
  const mpi::array large = mpi::arange(10'000);
  eval(large);
  if (is_last()) setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_ERROR(mpi::save(path, large), "save: on rank", "File too large");
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_TRUE(agrees(mpi::load(path), fu::arange(5)));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 1);
}

// It runs alone, since the last rank goes straight on to the end of main.
TEST(Environment, DISABLED_ARankThatEndsEarlyLeavesNoneWaiting) {
  if (rank() == ranks() - 1) return;
  for (int turn = 0; turn < 2; ++turn) EXPECT_ERROR(sum(mpi::ones({9})), "or has ended");
}

}  // namespace
}  // namespace fusile_test
