#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "cpu/job.hpp"
#include "cpu/radix_kernels.hpp"
#include "cpu/sort_rows.hpp"
#include "cpu/transpose.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

constexpr int digit_bits = 8;
constexpr int digit_values = 1 << digit_bits;

/// The most rows that one thread sorts alone. Two copies of so many u32 fill a level 2 cache.
constexpr std::int64_t most_lone_rows = 1 << 17;

/// Up to this many, comparing every pair is quicker than counting digits.
constexpr std::int64_t most_compared_rows = 128;

/// Threads split a longer run in chunks, and take the digits of a chunk a piece at a time.
constexpr std::int64_t chunks_per_thread = 4;
constexpr std::int64_t fewest_chunk_rows = 1 << 15;
constexpr std::int64_t piece_rows = 1 << 13;

/// For each digit, first the number of its rows, and then where the next of them goes.
using histogram = std::array<std::int64_t, digit_values>;

void count_digits(std::span<const std::uint8_t> digits, histogram& counts) {
#pragma GCC unroll 4
  for (const std::uint8_t digit : digits) ++counts[digit];
}

/// Turns the counts of consecutive chunks into their places, from `first` on.
void count_to_places(std::span<histogram> chunks, std::int64_t first) {
  for (int digit = 0; digit < digit_values; ++digit) {
    for (histogram& counts : chunks) first += std::exchange(counts[digit], first);
  }
}

template <std::int64_t Width>
void deal_elements(std::span<const std::uint8_t> digits, const std::byte* from, std::byte* to,
                   histogram places) {
#pragma GCC unroll 4
  for (const std::uint8_t digit : digits) {
    std::byte* const place = to + places[digit]++ * Width;
    std::memcpy(place, from, Width);
    __builtin_prefetch(place + cache_line, /*for writing*/ 1);
    from += Width;
  }
}

/// Sends each element of `width` bytes to the next place of its digit.
void deal(std::span<const std::uint8_t> digits, std::uint64_t width, const std::byte* from,
          std::byte* to, const histogram& places) {
  static constexpr std::array by_width{deal_elements<1>, deal_elements<2>, deal_elements<4>,
                                       deal_elements<8>};
  by_width[std::countr_zero(width)](digits, from, to, places);
}

/// Moves each element to its place, through a copy since `to` may be `from`.
template <std::int64_t Width>
void permute_elements(std::span<const std::uint8_t> places, const std::byte* from, std::byte* to) {
  std::array<std::byte, most_compared_rows * Width> ordered;
  for (const std::uint8_t place : places) {
    std::memcpy(&ordered[place * Width], from, Width);
    from += Width;
  }
  std::memcpy(to, ordered.data(), places.size() * Width);
}

class radix_sort {
 public:
  /// The last piece of scratch memory has a histogram for each of `most_chunks`.
  radix_sort(const plan::step& planned, const module_ref& code,
             const runtime::launch_arguments& arguments, std::int64_t most_chunks)
      : rows_(planned, arguments),
        find_varying_(code.function<varying_function>(varying_name)),
        digits_(code.function<digits_function>(digits_name)),
        find_places_(code.function<places_function>(places_name)),
        most_chunks_(most_chunks),
        histograms_(elements_at<histogram>(arguments.scratch.back())) {}

  /// Sorts each run of `length` rows by itself.
  void run(std::int64_t length) const {
    const std::int64_t runs = rows_.all().size() / length;
    const auto run_at = [&](std::int64_t number) {
      return row_range{number * length, (number + 1) * length};
    };
    if (length > most_lone_rows) {
      for (std::int64_t number = 0; number < runs; ++number)
        sort_together(run_at(number), side::sources);
      return;
    }
    runtime::for_each_block(runs, divide_up(piece_rows, length), [&](std::int64_t number) {
      if (length <= most_compared_rows) {
        sort_by_comparing(run_at(number));
      } else {
        sort_alone(run_at(number), side::sources);
      }
    });
  }

 private:
  void sort_by_comparing(row_range part) const {
    static constexpr std::array by_width{permute_elements<1>, permute_elements<2>,
                                         permute_elements<4>, permute_elements<8>};
    std::array<std::uint64_t, most_compared_rows + lane_count> ranks;
    std::array<std::uint8_t, most_compared_rows + lane_count> places;
    find_places_(rows_.element(side::sources, 0, part.first), part.size(), ranks.data(),
                 places.data());
    for (std::size_t i = 0; i < rows_.widths().size(); ++i) {
      by_width[std::countr_zero<std::uint64_t>(rows_.widths()[i])](
          std::span(places).first(part.size()), rows_.element(side::sources, i, part.first),
          rows_.element(side::targets, i, part.first));
    }
  }

  std::uint64_t varying_bits(row_range part, side from, std::int64_t model_row) const {
    std::uint64_t varying = 0;
    find_varying_(rows_.element(from, 0, part.first), part.size(),
                  rows_.element(from, 0, model_row), &varying);
    return varying;
  }

  std::span<const std::uint8_t> find_digits(row_range part, side from, int shift,
                                            std::uint8_t* digit_bytes) const {
    digits_(rows_.element(from, 0, part.first), part.size(), shift, digit_bytes);
    return {digit_bytes, digit_bytes + part.size()};
  }

  /// Sends the piece from row `first` to `places` on the next side, and advances those.
  ///
  /// It is ordered on the stack first. Evenly spread keys, such as hashes, have places a power of
  /// two apart, which share a few sets of the cache: dealing them directly took 1.8 times as long.
  [[gnu::noinline]] void send_piece(std::span<const std::uint8_t> digits, std::int64_t first,
                                    side from, histogram& places) const {
    alignas(cache_line) std::array<std::byte, piece_rows * sizeof(std::uint64_t)> ordered;
    histogram counts{};
    count_digits(digits, counts);
    histogram starts = counts;
    count_to_places({&starts, 1}, 0);
    for (std::size_t i = 0; i < rows_.widths().size(); ++i) {
      const std::int64_t width = rows_.widths()[i];
      deal(digits, width, rows_.element(from, i, first), ordered.data(), starts);
      for (int digit = 0; digit < digit_values; ++digit) {
        std::memcpy(rows_.element(next_after(from), i, places[digit]),
                    ordered.data() + starts[digit] * width, counts[digit] * width);
      }
    }
    for (int digit = 0; digit < digit_values; ++digit) places[digit] += counts[digit];
  }

  // Not inlined, so that each level of `sort_together` does not hold room for the digits.
  [[gnu::noinline]] void sort_alone(row_range part, side from) const {
    std::array<std::uint8_t, most_lone_rows> digit_bytes;
    for (std::uint64_t varying = varying_bits(part, from, part.first); varying != 0;) {
      const int shift = std::countr_zero(varying);
      const auto digits = find_digits(part, from, shift, digit_bytes.data());
      histogram places{};
      count_digits(digits, places);
      count_to_places({&places, 1}, part.first);
      for (std::size_t i = 0; i < rows_.widths().size(); ++i) {
        deal(digits, rows_.widths()[i], rows_.element(from, i, part.first),
             rows_.element(next_after(from), i, 0), places);
      }
      from = next_after(from);
      varying &= ~(std::uint64_t{digit_values - 1} << shift);
    }
    rows_.copy(part, from, side::targets);
  }

  void sort_together(row_range part, side from) const {
    std::atomic<std::uint64_t> varying = 0;
    for_each_chunk(part, [&](row_range chunk, histogram& /*unused*/) {
      varying |= varying_bits(chunk, from, part.first);
    });
    if (varying == 0) {
      for_each_chunk(part, [&](row_range chunk, histogram& /*unused*/) {
        rows_.copy(chunk, from, side::targets);
      });
      return;
    }

    const int shift = std::max<int>(std::bit_width(varying.load()), digit_bits) - digit_bits;
    const histogram ends = split(part, from, shift);
    const auto bucket = [&](std::int64_t digit) {
      return row_range{digit == 0 ? part.first : ends[digit - 1], ends[digit]};
    };
    runtime::for_each_block(digit_values, 1, [&](std::int64_t digit) {
      const std::int64_t size = bucket(digit).size();
      if (size > 0 && size <= most_lone_rows) sort_alone(bucket(digit), next_after(from));
    });
    for (int digit = 0; digit < digit_values; ++digit) {
      if (bucket(digit).size() > most_lone_rows) sort_together(bucket(digit), next_after(from));
    }
  }

  /// Orders `part` by one digit, on the next side. Returns where each digit's rows end.
  histogram split(row_range part, side from, int shift) const {
    const auto for_each_piece = [&](row_range chunk, const auto& visit) {
      std::array<std::uint8_t, piece_rows> digit_bytes;
      for (std::int64_t first = chunk.first; first < chunk.end; first += piece_rows) {
        const row_range piece{first, std::min(first + piece_rows, chunk.end)};
        visit(find_digits(piece, from, shift, digit_bytes.data()), first);
      }
    };
    for_each_chunk(part, [&](row_range chunk, histogram& counts) {
      counts = {};
      for_each_piece(chunk, [&](auto digits, std::int64_t) { count_digits(digits, counts); });
    });
    const std::span chunks(histograms_, chunks_of(part));
    count_to_places(chunks, part.first);
    for_each_chunk(part, [&](row_range chunk, histogram& places) {
      for_each_piece(
          chunk, [&](auto digits, std::int64_t first) { send_piece(digits, first, from, places); });
    });
    return chunks.back();
  }

  std::int64_t chunks_of(row_range part) const {
    return std::min(part.size() / fewest_chunk_rows, most_chunks_);
  }

  void for_each_chunk(row_range part,
                      const std::function<void(row_range, histogram&)>& visit) const {
    const std::int64_t chunks = chunks_of(part);
    const auto start = [&](std::int64_t i) { return part.first + part.size() * i / chunks; };
    runtime::for_each_block(
        chunks, 1, [&](std::int64_t i) { visit({start(i), start(i + 1)}, histograms_[i]); });
  }

  sort_rows rows_;
  varying_function find_varying_;
  digits_function digits_;
  places_function find_places_;
  std::int64_t most_chunks_;

  /// A histogram for each chunk of the part that is being split.
  histogram* histograms_;
};

}  // namespace

step_runner prepare_radix_sort(const job& work) {
  const module_ref code = work.request([&] {
    return write_radix_module(work.planned.sources.front().type,
                              work.planned.get<plan::sort>()->descending);
  });
  const std::int64_t length = work.planned.lengths[work.planned.lengths.size() - 1];
  const std::int64_t most_chunks =
      std::min(length / fewest_chunk_rows, chunks_per_thread * runtime::thread_count());
  sort_rows::request_spare_copy(work, length > most_compared_rows);
  work.prepared.add_scratch(most_chunks * sizeof(histogram));
  return [planned = work.planned, code, most_chunks,
          length](const runtime::launch_arguments& arguments) {
    radix_sort(planned, code, arguments, most_chunks).run(length);
  };
}

}  // namespace fusile::cpu
