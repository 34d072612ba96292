#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpu/dialect.hpp"
#include "gpu/sort.hpp"

// One pass sorts each tile, and each further one merges pairs of runs.
namespace fusile::gpu {
namespace {

constexpr std::string_view rows_text =
#include "embedded/merge_rows.kernel.inc"
    ;
constexpr std::string_view tiles_text =
#include "embedded/merge_tiles.kernel.inc"
    ;
constexpr std::string_view runs_text =
#include "embedded/merge_runs.kernel.inc"
    ;

/// One row for each thread then fits the least shared memory.
constexpr std::size_t max_row_words = 8;

/// The shared memory that is not rows, with the few rows past a tile's end.
constexpr std::size_t fixed_shared_bytes = 1536;

/// A comparison is compiled twice for each item, so a long one gets few. So does a software device.
constexpr std::size_t max_short_comparison = 64;
constexpr std::uint64_t few_items = 5;

/// What a thread's rows may take in registers.
constexpr std::uint64_t max_thread_words = 24;

/// The 32-bit words of a Row. It carries every column if they fit, else the keys if they do. What
/// it leaves behind is reached through the element's position, in its last two words.
class row_layout {
 public:
  explicit row_layout(const sort_job& sorting) : sorting_(sorting), carried_(sorting.columns()) {
    if (words() > max_row_words) carried_ = sorting.kind().keys;
    if (words() > max_row_words) carried_ = 0;
  }

  bool carries_all() const { return carried_ == sorting_.columns(); }
  std::size_t words() const { return first_word(carried_) + (carries_all() ? 0 : 2); }

  /// The bits of a column of the Row named `row`.
  std::string bits(std::string_view row, std::size_t column) const {
    if (column >= carried_) return sorting_.load(column, joined(row, words() - 2));
    const std::size_t word = first_word(column);
    return sorting_.bytes_of(column) == 8 ? joined(row, word)
                                          : fmt::format("{}.words[{}]", row, word);
  }

  /// `struct Row`, `load_row` and `store_row`.
  std::string write() const {
    std::string loads = carries_all() ? "" : split(words() - 2, "u64(position)");
    std::string stores;
    for (std::size_t column = 0; column < sorting_.columns(); ++column) {
      const std::size_t bytes = sorting_.bytes_of(column);
      stores += fmt::format("  store_u{0}({1} + u64(position) * {2}u, u{0}({3}));\n", 8 * bytes,
                            sorting_.to(column), bytes, bits("row", column));
      if (column >= carried_) continue;
      const std::string value = sorting_.load(column, "u64(position)");
      loads += bytes == 8 ? split(first_word(column), value)
                          : fmt::format("  {} = u32({});\n", bits("row", column), value);
    }
    return fmt::format(
        "\nstruct Row {{ u32 words[ROW_WORDS]; }};\n"
        "\nFUNCTION Row load_row(IN(Params) params, Index position) {{\n"
        "  Row row;\n  u64 wide;\n{}  return row;\n}}\n"
        "\nFUNCTION void store_row(IN(Params) params, Index position, Row row) {{\n{}}}\n",
        loads, stores);
  }

 private:
  std::size_t first_word(std::size_t column) const {
    std::size_t word = 0;
    for (std::size_t i = 0; i < column; ++i) word += divide_up(sorting_.bytes_of(i), 4);
    return word;
  }

  static std::string joined(std::string_view row, std::size_t word) {
    return fmt::format("make_u64({0}.words[{1}], {0}.words[{2}])", row, word, word + 1);
  }

  static std::string split(std::size_t word, std::string_view value) {
    return fmt::format("  wide = {}; row.words[{}] = u32(wide); row.words[{}] = high_half(wide);\n",
                       value, word, word + 1);
  }

  const sort_job& sorting_;
  std::size_t carried_;
};

std::string write_before(const sort_job& sorting, const row_layout& rows) {
  constexpr std::string_view head = "\nFUNCTION bool before(IN(Params) params, Row a, Row b)";
  if (!sorting.kind().compares) {
    return fmt::format("{} {{\n  return ordered(params, {}) < ordered(params, {});\n}}\n", head,
                       rows.bits("a", 0), rows.bits("b", 0));
  }
  const graph::function& less = sorting.work().planned.element;
  const std::size_t keys = sorting.kind().keys;
  function_head call{"Comparison", "compare(IN(Params) params, Row a, Row b)", {}};
  for (std::size_t i = 0; i < 2 * keys; ++i) {
    call.arguments.push_back(
        from_bits(less.arguments[i], rows.bits(i < keys ? "a" : "b", i % keys)));
  }
  return fmt::format("{}{}{} {{ return compare(params, a, b).m0; }}\n",
                     write_tuple(call.returns, less.result_types()),
                     write_function(call, less, sorting.work().traits), head);
}

/// Odd, so that threads' rows start in different banks of shared memory.
std::uint64_t items_for(const sort_job& sorting) {
  const job& work = sorting.work();
  const row_layout rows(sorting);
  const bool compiles_slowly = work.traits.has_narrow_warps() || !rows.carries_all() ||
                               work.planned.element.body.size() > max_short_comparison;
  const std::uint64_t free_words = (work.traits.shared_bytes - fixed_shared_bytes) / group_size / 4;
  const std::uint64_t words = std::min<std::uint64_t>(free_words, max_thread_words);
  const std::uint64_t items = std::min<std::uint64_t>(
      words / rows.words(), compiles_slowly ? few_items : work.traits.merge_rows);
  return (items - 1) | 1U;
}

}  // namespace

void prepare_merge_sort(sort_job& sorting) {
  const job& work = sorting.work();
  const row_layout rows(sorting);
  const std::uint64_t count = sorting.count();
  const std::uint64_t tiles = divide_up(count, items_for(sorting) * group_size);
  const auto code = [&](std::string_view text, bool splits) {
    return sorting.skeleton_for(
        text, items_for(sorting), {{"ROW_WORDS", rows.words()}, {"SPLITS", splits ? 1U : 0U}},
        [&] { return rows.write() + write_before(sorting, rows).append(rows_text); });
  };

  // Only a tile that is read whole can be sorted in place. One merge too many just copies.
  std::uint64_t merges = std::bit_width(tiles - 1);
  if (merges % 2 == 0 && sorting.is_in_place() && !rows.carries_all()) ++merges;
  sorting.begin(merges + 1);

  program sort_tiles(work, code(tiles_text, /*splits=*/false),
                     {{"count", count}, {"order", sorting.order()}, {"disagreement", 0}});
  if (merges == 0) {
    sort_tiles.launch(1);
    return;
  }

  const launch_word bookkeeping = work.scratch(8 * (tiles + 1));
  const named_word disagreement{"disagreement", bookkeeping};
  const std::initializer_list<named_word> settings{{"count", count},
                                                   {"order", sorting.order()},
                                                   disagreement,
                                                   {"splits", bookkeeping + 8},
                                                   {"run_tiles", 0}};
  program split(work, code(runs_text, /*splits=*/true), settings);
  program merge(work, code(runs_text, /*splits=*/false), settings);

  sort_tiles.launch(tiles, {disagreement});
  for (std::uint64_t level = 0; level < merges; ++level) {
    const named_word run_tiles{"run_tiles", 1ULL << level};
    sorting.turn();
    split.launch(divide_up(tiles, group_size - 1), {run_tiles});
    merge.launch(tiles, {run_tiles});
  }
}

}  // namespace fusile::gpu
