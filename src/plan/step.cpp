#include "plan/step.hpp"

namespace fusile::plan {
namespace {

template <class Enum>
std::uint64_t word(Enum value) {
  return static_cast<std::uint64_t>(value);
}

}  // namespace

std::size_t step::add_scalars(std::span<const scalar> held) {
  scalars.append(held);
  for (const scalar& number : held) scalar_origins.push_back(&number);
  return scalars.size() - held.size();
}

bool has_traced_loop(const step& planned) {
  const auto loops = [](const graph::function& code) { return code.uses(graph::op::loop_begin); };
  const auto* scanning = planned.ends_in<scan>();
  return loops(planned.element) ||
         (scanning && (loops(scanning->combine) || loops(scanning->finish)));
}

bool fits_one_kernel(const step& planned) {
  if (planned.folded() && 8 * planned.folded()->identity.size() > max_state_bytes) return false;

  const std::size_t rank = planned.lengths.size();
  std::size_t scalar_bytes = 0;
  for (const scalar number : planned.scalars) scalar_bytes += passed_bytes(number);
  std::size_t words = 2 * rank + planned.tables.size() + (scalar_bytes + 7) / 8;
  words += (planned.sources.size() + planned.targets.size()) * (1 + rank);
  for (const source& input : planned.sources) words += input.from == source::kind::philox ? 3 : 0;
  return words <= max_parameter_words;
}

void append_structure(const step& planned, std::vector<std::uint64_t>& words) {
  words.insert(words.end(), {planned.lengths.size(), planned.sources.size(), planned.tables.size(),
                             planned.scalars.size(), planned.targets.size()});
  for (const source& input : planned.sources) {
    words.push_back(word(input.from) << 8U | word(input.type));
  }
  for (const scalar number : planned.scalars) words.push_back(passed_bytes(number));
  append_structure(planned.element, words);

  words.push_back(planned.ending.index());
  if (const fold* folding = planned.folded()) {
    words.insert(words.end(), {folding->kept_rank, word(folding->runs_along_kept)});
    append_structure(folding->combine, words);
    append_structure(folding->finish, words);
    for (const scalar start : folding->identity) words.push_back(start.bits());
  } else if (const auto* scanning = planned.ends_in<scan>()) {
    words.push_back(word(scanning->stores));
    append_structure(scanning->combine, words);
    append_structure(scanning->finish, words);
  } else if (const auto* scattering = planned.ends_in<scatter>()) {
    words.push_back(word(scattering->mode));
  } else if (const auto* sorting = planned.ends_in<sort>()) {
    words.insert(words.end(), {sorting->keys, word(sorting->compares), word(sorting->descending)});
  }
}

}  // namespace fusile::plan
