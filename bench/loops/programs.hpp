#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <fusile/fusile.hpp>

// Loops as people write them. Each can also run with `eval` where an expert would put it, which is
// the measure of the plain form.
namespace bench {

struct loop_run {
  fusile::device where = fusile::default_device();
  int turns = 0;
  /// Of the largest arrays. A square, so that they can be matrices too.
  std::int64_t elements = 0;
  bool has_evals = false;

  /// Where the expert's `eval` stands.
  template <class... Arrays>
  void checkpoint(const Arrays&... state) const {
    if (has_evals) fusile::eval(state...);
  }
};

struct loop_program {
  std::string name;
  /// Gives the results, still pending.
  std::function<std::vector<fusile::array>(const loop_run&)> run;
};

inline std::ostream& operator<<(std::ostream& out, const loop_program& shown) {
  return out << shown.name;
}

/// Time steps, solvers and training, whose cost for a turn does not grow.
std::vector<loop_program> everyday_loops();

/// Loops that each touch one row of `elements` on each turn, of an array with a row for each turn.
std::vector<loop_program> row_loops();

}  // namespace bench
