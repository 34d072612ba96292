#include "math/mtgp32.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/dialect.hpp"
#include "gpu/program.hpp"

namespace fusile::gpu {
namespace {

namespace rows = math::mtgp32;

constexpr std::string_view mtgp32_text =
#include "embedded/mtgp32.kernel.inc"
    ;

static_assert(rows::chunk_words == group_size);

/// Keeps a launch's word numbers within 32 bits, and its loop within lavapipe's limit.
constexpr std::uint64_t max_turns = 32768;

std::string write_conversion(const job& work, dtype type) {
  const std::string address = fmt::format("elements + u64(number) * {}u", size_of(type));
  return write_tuple("Element", std::array{type}) +
         write_function({"Element", "element(IN(Params) params, u32 word)", {"word"}},
                        work.planned.element, work.traits) +
         fmt::format(
             "\nFUNCTION void store_element(u64 elements, u32 number, Element made) {{\n"
             "  {}\n}}\n",
             store_value(type, address, "made.m0"));
}

}  // namespace

void prepare_mtgp32(const job& work) {
  const plan::source& state = work.planned.sources.front();
  const std::uint64_t streams = state.buffer.elements() / rows::row_words;
  const dtype type = work.planned.targets.front().buffer.type;
  const skeleton code{mtgp32_text,
                      {{"WINDOW_WORDS", rows::window_words},
                       {"SETTINGS_AT", rows::settings_at},
                       {"RECURRENCE_AT", rows::recurrence_at},
                       {"TEMPERING_AT", rows::tempering_at},
                       {"ROW_WORDS", rows::row_words},
                       {"FIRST_WORD_MASK", rows::first_word_mask}},
                      [&] { return write_conversion(work, type); }};
  const launch_word next_state = launch_word::address_of(work.planned.targets[1].buffer);
  const std::vector<plan::value_ref>& arguments = work.planned.get<plan::library_call>()->arguments;
  const launch_word skipped = arguments[1];
  program generator(work, code,
                    {{"streams", streams},
                     {"next_state", next_state},
                     {"state", 0},
                     {"elements", 0},
                     {"first_stream", arguments[0]},
                     {"skipped", skipped},
                     {"end", 0}});

  const std::uint64_t total = work.planned.lengths.elements();
  const std::uint64_t per_launch = max_turns * streams * rows::chunk_words;
  for (std::uint64_t done = 0; done < total; done += per_launch) {
    const std::uint64_t words = std::min(total - done, per_launch);
    generator.launch({streams, words},
                     {{"state", done == 0 ? start_of(state) : next_state},
                      {"elements", start_of(work.planned.targets[0]) + done * size_of(type)},
                      {"end", skipped + words}});
  }
}

}  // namespace fusile::gpu
