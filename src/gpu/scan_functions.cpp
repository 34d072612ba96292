#include "gpu/scan_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/accessors.hpp"
#include "gpu/dialect.hpp"
#include "graph/arithmetic.hpp"

namespace fusile::gpu {
namespace {

using graph::values;

/// Where each value of a state starts among its words, in bits. None straddles two, 64-bit aside.
std::vector<std::size_t> bit_offsets(const dtypes& state) {
  std::vector<std::size_t> offsets(state.size() + 1);
  std::size_t used = 0;
  for (const std::size_t bytes : {8, 4, 2, 1}) {
    for (std::size_t i = 0; i < state.size(); ++i) {
      if (size_of(state[i]) == bytes) offsets[i] = std::exchange(used, used + 8 * bytes);
    }
  }
  offsets.back() = used;
  return offsets;
}

std::string write_word_functions(const dtypes& state) {
  const std::vector<std::size_t> offsets = bit_offsets(state);
  std::string encoding = "  UNROLL for (u32 i = 0u; i < STATE_WORDS; ++i) result.at[i] = 0u;\n";
  std::string decoding;
  for (std::size_t i = 0; i < state.size(); ++i) {
    const std::size_t word = offsets[i] / 32;
    const std::string bits = to_bits(state[i], fmt::format("state.m{}", i));
    std::string found = fmt::format("words.at[{}] >> {}", word, offsets[i] % 32);
    encoding += fmt::format("  result.at[{}] |= u32({}) << {};\n", word, bits, offsets[i] % 32);
    if (size_of(state[i]) == 8) {
      encoding += fmt::format("  result.at[{}] = high_half({});\n", word + 1, bits);
      found = fmt::format("make_u64(words.at[{}], words.at[{}])", word, word + 1);
    }
    decoding += fmt::format("  result.m{} = {};\n", i, from_bits(state[i], found));
  }
  return "struct Words { u32 at[STATE_WORDS]; };\n" +
         write_maker("Words", "encode(State state)", encoding) +
         write_maker("State", "decode(Words words)", decoding);
}

/// Whether a value of an item is its flag under another type, and so needs no register.
bool copies_flag(const plan::step& planned, std::size_t number) {
  const graph::instruction& line = planned.element.body[planned.element.results[number]];
  return planned.get<plan::scan>()->has_flags() && line.code == graph::op::cast &&
         line.operands[0] == planned.element.results.back();
}

graph::function state_of_item(const plan::step& planned, const dtypes& state) {
  const plan::scan& scanning = *planned.get<plan::scan>();
  graph::builder code;
  const values item = code.arguments(planned.element.result_types());
  values own(item.begin(), item.begin() + std::ssize(scanning.combine.results));
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (copies_flag(planned, i)) own[i] = cast(own[i].type(), item.back());
  }
  if (scanning.has_flags()) own.push_back(cast(state.back(), item.back()));
  return code.finish(own);
}

/// The step's operator, which with flags also adds the counts.
graph::function counting_combine(const plan::scan& scanning, const dtypes& state) {
  if (!scanning.has_flags()) return scanning.combine;
  graph::builder code;
  const values earlier = code.arguments(state);
  const values later = code.arguments(state);
  values operands(earlier.begin(), earlier.end() - 1);
  operands.append(std::span(later).first(later.size() - 1));
  values total = code.inline_function(scanning.combine, operands);
  total.push_back(earlier.back() + later.back());
  return code.finish(total);
}

std::string write_finish(const job& work) {
  const plan::scan& scanning = *work.planned.get<plan::scan>();
  const std::size_t own = scanning.state_size();
  std::vector<std::string> arguments = members_of("through", own);
  std::ranges::copy(members_of("before", own), std::back_inserter(arguments));
  const auto item = members_of("item", work.planned.element.results.size());
  arguments.insert(arguments.end(), item.begin() + std::ssize(scanning.combine.results),
                   item.end());
  return write_function(
      {"Results", "finish(IN(Params) params, State through, State before, Item item)", arguments},
      scanning.finish, work.traits);
}

std::string write_result_store(const dtypes& results) {
  std::string stores;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string address =
        fmt::format("params.target{} + u64(position) * {}u", i, size_of(results[i]));
    stores +=
        fmt::format("  {}\n", store_value(results[i], address, fmt::format("results.m{}", i)));
  }
  return write_body("void store_result(IN(Params) params, Index position, Results results)",
                    stores);
}

}  // namespace

dtypes scan_state(const plan::scan& scanning, const traversal& walk) {
  dtypes types = scanning.combine.result_types();
  if (scanning.has_flags()) types.push_back(walk.is_wide ? u64 : u32);
  return types;
}

std::size_t count_words(const dtypes& state) { return divide_up(bit_offsets(state).back(), 32); }

std::size_t held_words(const plan::step& planned) {
  dtypes item = planned.element.result_types();
  if (planned.get<plan::scan>()->has_flags()) item.pop_back();
  dtypes held;
  for (std::size_t i = 0; i < item.size(); ++i) {
    if (!copies_flag(planned, i)) held.push_back(item[i]);
  }
  return std::max<std::size_t>(count_words(held), 1);
}

std::string write_scan_functions(const job& work, const traversal& walk) {
  const plan::step& planned = work.planned;
  const plan::scan& scanning = *planned.get<plan::scan>();
  const device_traits& device = work.traits;
  const dtypes state = scan_state(scanning, walk);
  const dtypes item = planned.element.result_types();
  const dtypes results = scanning.finish.result_types();
  std::vector<std::string> both = members_of("earlier", state.size());
  std::ranges::copy(members_of("later", state.size()), std::back_inserter(both));

  const std::string result_types =
      scanning.has_flags()
          ? write_tuple("Results", results) + fmt::format("#define FLAG m{}\n#define KEPT m{}\n",
                                                          item.size() - 1, state.size() - 1)
          : write_pack_store(planned, walk) + "#define Results Outputs\n";
  return write_locate("locate", 0, planned.lengths.size()) + write_tuple("Item", item) +
         write_tuple("State", state) + result_types + write_word_functions(state) +
         write_prefetch(planned, walk) + write_element(work, "Item") +
         write_function({"State", "state_of(Item item)", members_of("item", item.size())},
                        state_of_item(planned, state), device) +
         write_function({"State", "combine(IN(Params) params, State earlier, State later)", both},
                        counting_combine(scanning, state), device) +
         write_finish(work) + write_result_store(results);
}

}  // namespace fusile::gpu
