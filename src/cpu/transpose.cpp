#include "cpu/transpose.hpp"

#include <array>
#include <cstring>
#include <utility>

namespace fusile::cpu {
namespace {

/// Every 64-bit processor has registers of this size.
constexpr std::int64_t register_bytes = 16;

/// The processor does not foresee short rows that lie far apart. Asking for them this far ahead
/// took a third off the time of a large transposed copy.
constexpr std::int64_t prefetch_rows = 16;

template <class Element>
class transposer {
 public:
  static void copy(matrix<const std::byte> from, matrix<std::byte> to, std::int64_t rows,
                   std::int64_t columns) {
    const std::int64_t whole_rows = rows / side * side;
    const std::int64_t whole_columns = columns / side * side;
    for (std::int64_t row = 0; row < whole_rows; row += side) {
      if (columns * size >= cache_line) prefetch(from, row + prefetch_rows, columns);
      for (std::int64_t column = 0; column < whole_columns; column += side) {
        copy_square({from.at(row, column * size), from.stride},
                    {to.at(column, row * size), to.stride});
      }
    }
    for (std::int64_t column = 0; column < columns; ++column) {
#pragma GCC unroll 4
      for (std::int64_t row = column < whole_columns ? whole_rows : 0; row < rows; ++row) {
        std::memcpy(to.at(column, row * size), from.at(row, column * size), size);
      }
    }
  }

 private:
  static constexpr std::int64_t size = sizeof(Element);
  static constexpr std::int64_t side = register_bytes / size;
  using line [[gnu::vector_size(register_bytes)]] = Element;

  // Unless it is inlined, GCC finds that it has no effect and drops the call.
  [[gnu::always_inline]] static void prefetch(matrix<const std::byte> from, std::int64_t first_row,
                                              std::int64_t columns) {
    for (std::int64_t row = first_row; row < first_row + side; ++row) {
      for (std::int64_t byte = 0; byte < columns * size; byte += cache_line) {
        __builtin_prefetch(from.at(row, byte), /*for writing*/ 0, /*into level 2*/ 2);
      }
    }
  }

  template <int First, int... Lanes>
  static line interleave(line a, line b, std::integer_sequence<int, Lanes...> /*lanes*/) {
#if __has_builtin(__builtin_shufflevector)
    return __builtin_shufflevector(a, b, (First + Lanes / 2 + Lanes % 2 * side)...);
#else
    // GCC before 12.
    return __builtin_shuffle(a, b, line{(First + Lanes / 2 + Lanes % 2 * side)...});
#endif
  }

  /// Interleaving each line with the one half a square below, log2(side) times, transposes.
  static void copy_square(matrix<const std::byte> from, matrix<std::byte> to) {
    constexpr std::make_integer_sequence<int, side> lanes;
    struct held {
      line value;
    };
    std::array<held, side> lines;
#pragma GCC unroll 16
    for (int i = 0; i < side; ++i) std::memcpy(&lines[i], from.at(i, 0), register_bytes);
#pragma GCC unroll 4
    for (int done = 1; done < side; done *= 2) {
      const std::array<held, side> before = lines;
#pragma GCC unroll 8
      for (int i = 0; i < side / 2; ++i) {
        const line upper = before[i].value;
        const line lower = before[i + side / 2].value;
        lines[2 * i].value = interleave<0>(upper, lower, lanes);
        lines[2 * i + 1].value = interleave<side / 2>(upper, lower, lanes);
      }
    }
#pragma GCC unroll 16
    for (int i = 0; i < side; ++i) std::memcpy(to.at(i, 0), &lines[i], register_bytes);
  }
};

}  // namespace

void transpose(matrix<const std::byte> from, matrix<std::byte> to, std::int64_t rows,
               std::int64_t columns, std::size_t element_size) {
  switch (element_size) {
    case 1: return transposer<std::uint8_t>::copy(from, to, rows, columns);
    case 2: return transposer<std::uint16_t>::copy(from, to, rows, columns);
    case 4: return transposer<std::uint32_t>::copy(from, to, rows, columns);
    default: return transposer<std::uint64_t>::copy(from, to, rows, columns);
  }
}

}  // namespace fusile::cpu
