#include "cpu/mtgp32.hpp"

#include <algorithm>
#include <bit>

#include "math/mtgp32.hpp"
#include "runtime/counters.hpp"
#include "runtime/memory_pool.hpp"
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

void make_words(const plan::mtgp32_draw& draw, std::int64_t count, const word* state,
                word* next_state, word* words) {
  constexpr std::int64_t length = chunk_words;
  const auto first_stream = static_cast<std::int64_t>(draw.position / chunk_words % draw.streams);
  const auto skipped = static_cast<std::int64_t>(draw.position % chunk_words);
  const std::int64_t grain = std::min(words_per_task * draw.streams / count + 1, draw.streams);
  runtime::for_each_block(draw.streams, grain, [&](std::int64_t turn) {
    const std::size_t row = (first_stream + turn) % draw.streams * row_words;
    stream source(state + row);
    for (std::int64_t start = turn * length - skipped; start < count;
         start += draw.streams * length) {
      const chunk made = source.peek();
      const std::int64_t first = std::max<std::int64_t>(-start, 0);
      const std::int64_t end = std::min(count - start, length);
      std::copy(made.begin() + first, made.begin() + end, words + (start + first));
      if (end == length) source.advance();
    }
    source.save(next_state + row);
  });
}

}  // namespace

void run_mtgp32(const plan::step& planned, const runtime::bindings& buffers,
                runtime::engine& mapper, runtime::kernel_cache& kernels,
                runtime::memory_pool& scratch) {
  const std::int64_t count = planned.lengths.elements();
  const plan::slot& elements = planned.targets.front().buffer;
  const bool converts_in_place = size_of(elements.type()) == sizeof(word);
  const auto held = converts_in_place ? nullptr : scratch.take(count * sizeof(word));
  const std::uint64_t words = converts_in_place ? buffers.targets[0] : held->at().address();
  make_words(*planned.ends_in<plan::mtgp32_draw>(), count,
             std::bit_cast<const word*>(buffers.sources[0]),
             std::bit_cast<word*>(buffers.targets[1]), std::bit_cast<word*>(words));
  if (planned.element.body[planned.element.results.front()].code == graph::op::argument) {
    runtime::count_launch();
    return;
  }

  const plan::access in_order = plan::access::of(graph::layout::row_major(count));
  const plan::step conversion{.lengths = count,
                              .sources = {{plan::source::kind::memory, u32, in_order, elements}},
                              .scalars = planned.scalars,
                              .element = planned.element,
                              .targets = {{elements, in_order}}};
  mapper.run(conversion, {{words}, {}, {buffers.targets[0]}}, kernels, scratch);
}

}  // namespace fusile::cpu
