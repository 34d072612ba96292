#include <algorithm>
#include <bit>

#include "cpu/job.hpp"
#include "math/mtgp32.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

using math::mtgp32::chunk_words;
using math::mtgp32::row_words;
using math::mtgp32::window_words;
using word = std::uint32_t;
using chunk = std::array<word, chunk_words>;

/// Fewer words than this are not worth waking another thread.
constexpr std::int64_t words_per_task = 1 << 16;

/// One stream, which starts from a row of the state.
class stream {
 public:
  explicit stream(const word* row) : row_(row) { std::copy_n(row, window_words, words_.begin()); }

  /// Makes the words that follow the window, which stays. Only the table look-ups do not vectorise,
  /// so they have a loop to themselves.
  chunk peek() {
    const word settings = row_[math::mtgp32::settings_at];
    const word left_shift = (settings >> 8U) & 0xffU;
    const word right_shift = settings >> 16U;
    const word* lagged = &words_[settings & 0xffU];
    chunk mixed;
    chunk result;
    for (std::size_t i = 0; i < chunk_words; ++i) {
      const word joined = (words_[i] & math::mtgp32::first_word_mask) ^ words_[i + 1];
      mixed[i] = joined ^ (joined << left_shift) ^ (lagged[i] >> right_shift);
      const word folded = (lagged - 1)[i] ^ ((lagged - 1)[i] >> 16U);
      result[i] = (folded ^ (folded >> 8U)) & 15U;
    }
    const word* recurrence = row_ + math::mtgp32::recurrence_at;
    const word* tempering = row_ + math::mtgp32::tempering_at;
    for (std::size_t i = 0; i < chunk_words; ++i) {
      const word next = mixed[i] ^ recurrence[mixed[i] & 15U];
      result[i] = next ^ tempering[result[i]];
      words_[window_words + i] = next;
    }
    return result;
  }

  /// Moves the window past the words that `peek` made.
  void advance() { std::copy(words_.begin() + chunk_words, words_.end(), words_.begin()); }

  void save(word* row) const {
    std::copy(row_ + window_words, row_ + row_words,
              std::copy_n(words_.begin(), window_words, row));
  }

 private:
  const word* row_;
  std::array<word, window_words + chunk_words> words_;
};

void make_words(std::int64_t streams, std::int64_t first_stream, std::int64_t skipped,
                std::int64_t count, const word* state, word* next_state, word* words) {
  constexpr std::int64_t length = chunk_words;
  const std::int64_t grain = std::min(words_per_task * streams / count + 1, streams);
  runtime::for_each_block(streams, grain, [&](std::int64_t turn) {
    const std::size_t row = (first_stream + turn) % streams * row_words;
    stream source(state + row);
    for (std::int64_t start = turn * length - skipped; start < count; start += streams * length) {
      const chunk made = source.peek();
      const std::int64_t first = std::max<std::int64_t>(-start, 0);
      const std::int64_t end = std::min(count - start, length);
      std::copy(made.begin() + first, made.begin() + end, words + (start + first));
      if (end == length) source.advance();
    }
    source.save(next_state + row);
  });
}

/// The map that makes elements of the words, which are its only source. Null if they are the
/// elements.
std::shared_ptr<grouped_step> prepare_epilogue(const job& work) {
  const plan::step& planned = work.planned;
  if (planned.element.body[planned.element.results.front()].code == graph::op::argument)
    return nullptr;
  const plan::target& elements = planned.targets.front();
  const shape count = planned.lengths.elements();
  const plan::access in_order{graph::layout::row_major(count).strides, elements.at.offset, 0};
  // The words are buffer 0 of this step's own launch, and the elements buffer 1.
  return prepare_map(
      work.for_part({.lengths = count,
                     .sources = {{plan::source::kind::memory, u32, in_order, {0, u32, count}}},
                     .scalars = planned.scalars,
                     .element = planned.element,
                     .targets = {{{1, elements.buffer.type, count}, in_order}}}));
}

}  // namespace

step_runner prepare_mtgp32(const job& work) {
  const std::int64_t count = work.planned.lengths.elements();
  const bool converts_in_place = size_of(work.planned.targets.front().buffer.type) == sizeof(word);
  if (!converts_in_place) work.prepared.add_scratch(count * sizeof(word));

  return [planned = work.planned, epilogue = prepare_epilogue(work), count,
          converts_in_place](const runtime::launch_arguments& arguments) {
    const plan::buffer_ref& state = planned.sources.front().buffer;
    const std::uint64_t elements = arguments.address(planned.targets[0].buffer);
    const std::uint64_t words = converts_in_place ? elements : arguments.scratch.front().address();
    const auto argument = [&](std::size_t number) {
      return static_cast<std::int64_t>(
          arguments.value(planned.get<plan::library_call>()->arguments[number]));
    };
    make_words(state.elements() / row_words, argument(0), argument(1), count,
               std::bit_cast<const word*>(arguments.address(state)),
               std::bit_cast<word*>(arguments.address(planned.targets[1].buffer)),
               std::bit_cast<word*>(words));
    if (!epilogue) return;
    const std::array addresses{words, elements};
    epilogue->bind({arguments.values, addresses, {}, arguments.pool});
    epilogue->run_groups(0, epilogue->cut.groups());
  };
}

}  // namespace fusile::cpu
