#include <gtest/gtest.h>

#include <fusile/mpi.hpp>

int main(int argc, char** argv) {
  const fusile::mpi::environment mpi(argc, argv);
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
