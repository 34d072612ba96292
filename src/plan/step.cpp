#include "plan/step.hpp"

#include <algorithm>
#include <bit>

#include "base/overloaded.hpp"
#include "plan/arrange.hpp"

namespace fusile::plan {
namespace {

template <class... Numbers>
void append(std::vector<std::uint64_t>& words, Numbers... numbers) {
  words.insert(words.end(), {static_cast<std::uint64_t>(numbers)...});
}

void append_fold(const fold& folding, std::vector<std::uint64_t>& words) {
  append(words, folding.kept_rank, folding.runs_along_kept, folding.is_ordered,
         folding.is_sequential, folding.identity.size());
  for (const scalar start : folding.identity) append(words, start.bits());
}

std::size_t state_values(const step& planned) {
  if (const auto* folding = planned.get<fold>()) return folding->identity.size();
  std::size_t values = 0;
  if (const auto* staged = planned.get<row_stages>()) {
    for (const row_stages::stage& next : staged->folds) values += next.fold.identity.size();
  }
  return values;
}

std::size_t parameter_words(const step& planned) {
  const std::size_t rank = planned.lengths.size();
  std::size_t scalar_bytes = 0;
  for (const scalar_ref& number : planned.scalars) scalar_bytes += passed_bytes(number.type);
  std::size_t words = 2 * rank + planned.tables.size() + (scalar_bytes + 7) / 8;
  words += (planned.sources.size() + planned.targets.size()) * (1 + rank);
  for (const source& input : planned.sources) words += input.from == source::kind::philox ? 3 : 0;
  return words;
}

}  // namespace

std::size_t row_stages::row_results() const {
  std::size_t count = 0;
  for (const stage& next : folds) count += next.fold.finish.results.size();
  return count;
}

const fold* step::first_fold() const {
  const auto* staged = get<row_stages>();
  return staged != nullptr ? &staged->folds.front().fold : get<fold>();
}

std::vector<const graph::function*> step::functions() const {
  std::vector all{&element};
  const auto add_two = [&](const auto& holder) {
    all.insert(all.end(), {&holder.combine, &holder.finish});
  };
  std::visit(overloaded{[&](const fold& folding) { add_two(folding); },
                        [&](const scan& scanning) { add_two(scanning); },
                        [&](const row_stages& staged) {
                          for (const row_stages::stage& next : staged.folds) {
                            all.push_back(&next.element);
                            add_two(next.fold);
                          }
                        },
                        [](const map&) {}, [](const scatter&) {}, [](const sort&) {},
                        [](const library_call&) {}},
             kind);
  return all;
}

alignment alignment::of(const step& planned, std::span<const std::uint64_t> values) {
  // The lowest bit that is set in any of them.
  std::uint64_t memory = 16;
  std::uint64_t philox = 16;
  for (const source& input : planned.sources) {
    const std::uint64_t offset = values[input.at.offset.number];
    if (input.from == source::kind::memory && !input.at.fixed_offset && !input.neighbours.leader) {
      memory |= offset;
    }
    if (input.from == source::kind::philox) {
      philox |= values[input.first_word().number] + offset * (size_of(input.type) / 4);
    }
  }
  for (const target& result : planned.targets) {
    if (!result.at.fixed_offset) memory |= values[result.at.offset.number];
  }
  return {1 << std::countr_zero(memory), 1 << std::countr_zero(philox)};
}

bool has_traced_loop(const step& planned) {
  return std::ranges::any_of(planned.functions(), [](const graph::function* code) {
    return code->uses(graph::op::loop_begin);
  });
}

bool fits_one_kernel(const step& planned) {
  if (8 * state_values(planned) > max_state_bytes) return false;
  return parameter_words(planned) <= max_parameter_words ||
         (planned.first_fold() != nullptr &&
          parameter_words(with_merged_axes(planned)) <= max_parameter_words);
}

void append_structure(const step& planned, std::vector<std::uint64_t>& words) {
  append(words, planned.lengths.size(), planned.sources.size(), planned.tables.size(),
         planned.scalars.size(), planned.targets.size(), planned.kind.index());
  for (const source& input : planned.sources) {
    const auto& [same_strides, leader, distance, run_length] = input.neighbours;
    append(words, input.from, input.type, same_strides.value_or(UINT32_MAX),
           leader.value_or(UINT32_MAX), distance, run_length);
  }
  for (const scalar_ref& number : planned.scalars) append(words, passed_bytes(number.type));
  for (const graph::function* code : planned.functions()) append_structure(*code, words);
  std::visit(
      overloaded{[](const map&) {}, [&](const fold& folding) { append_fold(folding, words); },
                 [&](const row_stages& staged) {
                   for (const row_stages::stage& next : staged.folds) append_fold(next.fold, words);
                   for (const source& input : planned.sources) {
                     const auto is_read = [&](const target& row) {
                       return input.reads(row.buffer);
                     };
                     append(words, std::ranges::find_if(planned.targets, is_read) -
                                       planned.targets.begin());
                   }
                 },
                 [&](const scan& scanning) { append(words, scanning.stores); },
                 [&](const scatter& scattering) { append(words, scattering.adds); },
                 [&](const sort& sorting) {
                   append(words, sorting.keys, sorting.compares, sorting.descending);
                 },
                 [&](const library_call& called) { append(words, called.name); }},
      planned.kind);
}

}  // namespace fusile::plan
