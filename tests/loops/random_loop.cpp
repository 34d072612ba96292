#include "random_loop.hpp"

#include <random>

namespace fusile_test {
namespace {

namespace fu = fusile;
using fu::array;

/// `state[target] = formula(state[target], state[other])`, or another formula on a coin flip.
struct statement {
  std::size_t target;
  std::size_t other;
  unsigned formula;
  std::optional<unsigned> alternative;
};

constexpr unsigned formulas = 9;

/// Each keeps its values small, and depends on the old one, so that no work is ever dead.
array apply_formula(unsigned number, const array& own, const array& other, float step) {
  switch (number) {
    case 0: return own * .5F + other * step;
    case 1: return sin(own + other);
    case 2: return maximum(own * .9F, other - step);
    case 3: return own / (1 + square(other));
    case 4: return own - .5F * mean(own) + step * .01F * other;
    case 5: return where(other > step, own * .5F, own - .1F * other);
    case 6: return .5F * own + .25F * flip(other);
    case 7: return tanh(own) + step;
    default: return abs(own - step);
  }
}

}  // namespace

loop_program random_loop(unsigned seed) {
  std::mt19937 dice(seed);
  const std::size_t variables = 1 + dice() % 3;
  std::vector<statement> body(variables + dice() % 3);
  int branches_left = static_cast<int>(dice() % 3);
  for (std::size_t line = 0; line < body.size(); ++line) {
    body[line] = {line % variables, dice() % variables, static_cast<unsigned>(dice() % formulas)};
    if (dice() % 2 == 0 && branches_left-- > 0) body[line].alternative = dice() % formulas;
  }
  const int turns_between_reads = std::array{0, 0, 1, 1, 7, 50}[dice() % 6];

  const auto run_body = [=](const loop_run& run) {
    std::vector<array> state;
    state.reserve(variables);
    for (std::size_t number = 0; number < variables; ++number) {
      state.push_back(fu::linspace(0, 1 + static_cast<double>(number), run.elements, run.where));
    }
    std::minstd_rand coin(seed + 1);
    for (int turn = 1; turn <= run.turns; ++turn) {
      for (const auto& [target, other, formula, alternative] : body) {
        const unsigned chosen = alternative && coin() % 2 == 0 ? *alternative : formula;
        state[target] =
            apply_formula(chosen, state[target], state[other], static_cast<float>(turn % 5) / 10);
      }
      run.checkpoint(state);
      if (turns_between_reads > 0 && turn % turns_between_reads == 0) sum(state[0]).item();
    }
    return state;
  };
  return {"Seed" + std::to_string(seed), run_body};
}

}  // namespace fusile_test
