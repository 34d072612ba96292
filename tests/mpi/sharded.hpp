#pragma once

#include <fusile/mpi.hpp>

#include "checks.hpp"

namespace fusile_test {

namespace mpi = fusile::mpi;

inline int rank() { return mpi::communicator().rank(); }
inline int ranks() { return mpi::communicator().size(); }

/// Cut unevenly, with no rows on the first rank if there are over two.
inline mpi::array lopsided(const fu::array& whole) {
  const std::int64_t rows = whole.shape()[0];
  const auto start = [&](std::int64_t of) {
    return ranks() > 2 && of == 1 ? 0 : rows * of * of / ranks() / ranks();
  };
  return mpi::from_local(whole.slice({fu::range(start(rank()), start(rank() + 1))}));
}

/// With no tolerance, floats must have the same bits but for those of NaN.
inline testing::AssertionResult agrees(const mpi::array& sharded, const fu::array& expected,
                                       double tolerance = 0) {
  const fu::array found = sharded.gather();
  if (found.shape() != expected.shape() || sharded.shape() != expected.shape() ||
      found.dtype() != expected.dtype()) {
    return testing::AssertionFailure()
           << found.dtype() << found.shape() << " is not " << expected.dtype() << expected.shape();
  }
  const fu::array a = found.to(fu::device("cpu"));
  const fu::array b = expected.to(fu::device("cpu"));
  const fu::array same = tolerance > 0 ? isclose(a, b, tolerance, tolerance, true)
                                       : (a == b && signbit(fu::real(a)) == signbit(fu::real(b))) ||
                                             (a != a && b != b);
  return testing::AssertionResult(all(same).item<bool>()) << a << " is not " << b;
}

}  // namespace fusile_test
