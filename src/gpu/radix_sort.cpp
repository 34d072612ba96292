#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "gpu/sort.hpp"

// A pass for each byte of the key, lowest first. kernels/radix_digits.kernel explains portions,
// tallies and starts.
namespace fusile::gpu {
namespace {

constexpr std::string_view digits_text =
#include "embedded/radix_digits.kernel.inc"
    ;
constexpr std::string_view count_text =
#include "embedded/radix_count.kernel.inc"
    ;
constexpr std::string_view scan_text =
#include "embedded/radix_scan.kernel.inc"
    ;
constexpr std::string_view scatter_text =
#include "embedded/radix_scatter.kernel.inc"
    ;

constexpr std::uint64_t radix = group_size;
constexpr std::uint64_t tile_tally_bytes = 4 * radix;
constexpr std::uint64_t starts_bytes = 8 * radix;

/// The scatter's shared memory besides its tile: counters for 16 teams, offsets and sums.
constexpr std::size_t fixed_shared_bytes = 16 * tile_tally_bytes + starts_bytes + 1152;

/// A tally has 29 bits for its count.
constexpr std::uint64_t max_portion_elements = 1U << 28U;

/// Portions are cut so that the tallies add no more than this share to the spare copy.
constexpr std::uint64_t data_per_tally_byte = 24;
constexpr std::uint64_t min_portion_tiles = 256;

/// The first count has groups for about this many rounds, each with a span in these bounds.
constexpr std::uint64_t counting_rounds = 2;
constexpr std::uint64_t min_span = 4096;
constexpr std::uint64_t max_span = 1U << 18U;

std::uint64_t word_bytes(const sort_job& sorting) {
  std::uint64_t widest = 4;
  for (std::size_t column = 0; column < sorting.columns(); ++column) {
    widest = std::max<std::uint64_t>(widest, sorting.bytes_of(column));
  }
  return widest;
}

std::uint64_t items_for(const sort_job& sorting) {
  const device_traits& device = sorting.work().traits;
  const std::uint64_t free_bytes =
      std::max(device.shared_bytes, fixed_shared_bytes) - fixed_shared_bytes;
  return std::min<std::uint64_t>(free_bytes / (group_size * word_bytes(sorting)),
                                 device.has_narrow_warps() ? 8 : device.radix_keys);
}

std::string write_columns(const sort_job& sorting) {
  std::string cases;
  for (std::size_t column = 0; column < sorting.columns(); ++column) {
    cases += fmt::format("  {}{{ column.from = {}; column.to = {}; column.bytes = {}u; }}\n",
                         column == 0 ? "" : fmt::format("if (number == {}u) ", column),
                         sorting.from(column), sorting.to(column), sorting.bytes_of(column));
  }
  return fmt::format(
      "\nstruct Column {{ u64 from; u64 to; u32 bytes; }};\n"
      "\nFUNCTION Column column_at(IN(Params) params, u32 number) {{\n"
      "  Column column;\n{}  return column;\n}}\n\n{}",
      cases, digits_text);
}

std::uint64_t portion_tiles_for(const sort_job& sorting, std::uint64_t tile) {
  std::uint64_t data_bytes = 0;
  for (std::size_t column = 0; column < sorting.columns(); ++column) {
    data_bytes += sorting.count() * sorting.bytes_of(column);
  }
  const std::uint64_t tiles = divide_up(sorting.count(), tile);
  const std::uint64_t most = std::clamp(data_bytes / data_per_tally_byte / tile_tally_bytes,
                                        min_portion_tiles, divide_up(max_portion_elements, tile));
  return divide_up(tiles, divide_up(tiles, most));
}

class radix_sort {
 public:
  explicit radix_sort(sort_job& sorting) : sorting_(sorting) {
    if (!looks_back_) {
      scan_.emplace(sorting.work(), code(scan_text),
                    std::initializer_list<named_word>{
                        {"count", 0}, {"order", 0}, {"tiles", 0}, {"tallies", tallies()}});
    }
    sorting.begin(passes_);
  }

  void add_launches() {
    const std::uint64_t counting_groups =
        counting_rounds * sorting_.work().traits.resident_groups();
    const std::uint64_t span = std::clamp(
        divide_up(sorting_.count(), counting_groups * min_span) * min_span, min_span, max_span);
    const std::uint64_t groups = divide_up(sorting_.count(), span);
    count_.launch(groups, {{"span", span}});

    for (std::uint64_t pass = 0; pass < passes_; ++pass) {
      for (std::uint64_t portion = 0; portion < portions_; ++portion) add_portion(pass, portion);
      sorting_.turn();
    }
  }

 private:
  void add_portion(std::uint64_t pass, std::uint64_t portion) {
    const std::uint64_t first_tile = portion * portion_tiles_;
    const std::uint64_t tiles = std::min(portion_tiles_, tiles_ - first_tile);
    const launch_size size{tiles, tiles * tile_};
    if (scan_) {
      count_.launch(
          size,
          {{"span", tile_}, {"first", first_tile * tile_}, {"pass", pass}, {"tallies", tallies()}});
      scan_->launch({radix, radix * tiles}, {{"tiles", tiles}});
    }
    // Each tally was last written one or two launches ago, so three generations spare clearing.
    scatter_.launch(size, {{"tiles", tiles},
                           {"first", first_tile * tile_},
                           {"pass", pass},
                           {"starts", starts(pass, portion)},
                           {"next_starts", starts(pass, portion + 1)},
                           {"first_ticket", pass * tiles_ + first_tile},
                           {"generation", (pass * portions_ + portion) % 3 + 1}});
  }

  skeleton code(std::string_view text) const {
    return sorting_.skeleton_for(text, items_,
                                 {{"PASSES", passes_},
                                  {"COLUMNS", sorting_.columns()},
                                  {"WORD_BYTES", word_bytes(sorting_)},
                                  {"LOOKS_BACK", looks_back_ ? 1U : 0U}},
                                 [this] { return write_columns(sorting_); });
  }

  // The bookkeeping hold the tallies, the starts of each portion and pass, and the ticket counter.
  launch_word tallies() const { return bookkeeping_; }
  launch_word starts(std::uint64_t pass, std::uint64_t portion) const {
    return tallies() + portion_tiles_ * tile_tally_bytes +
           (portion * passes_ + pass) * starts_bytes;
  }
  launch_word tickets() const { return starts(0, portions_ + 1); }

  sort_job& sorting_;
  bool looks_back_ = sorting_.work().traits.has_forward_progress;

  /// A pass cannot work in place. A key's second byte, if it has none, is zero, so that pass
  /// copies.
  std::uint64_t passes_ =
      std::max<std::size_t>(sorting_.bytes_of(0), sorting_.is_in_place() ? 2 : 1);

  std::uint64_t items_ = items_for(sorting_);
  std::uint64_t tile_ = items_ * group_size;
  std::uint64_t tiles_ = divide_up(sorting_.count(), tile_);
  std::uint64_t portion_tiles_ = portion_tiles_for(sorting_, tile_);
  std::uint64_t portions_ = divide_up(tiles_, portion_tiles_);
  std::uint64_t bookkeeping_bytes_ =
      portion_tiles_ * tile_tally_bytes + (portions_ + 1) * passes_ * starts_bytes + 4;
  launch_word bookkeeping_ = sorting_.work().scratch(bookkeeping_bytes_, /*is_cleared=*/true);

  program count_{sorting_.work(),
                 code(count_text),
                 {{"count", sorting_.count()},
                  {"order", sorting_.order()},
                  {"starts", starts(0, 0)},
                  {"span", 0},
                  {"first", 0},
                  {"pass", 0},
                  {"tallies", 0}}};
  std::optional<program> scan_;
  program scatter_{sorting_.work(),
                   code(scatter_text),
                   {{"count", sorting_.count()},
                    {"order", sorting_.order()},
                    {"tallies", tallies()},
                    {"tickets", tickets()},
                    {"tiles", 0},
                    {"first", 0},
                    {"pass", 0},
                    {"starts", 0},
                    {"next_starts", 0},
                    {"first_ticket", 0},
                    {"generation", 0}}};
};

}  // namespace

bool can_radix_sort(const sort_job& sorting) { return items_for(sorting) > 0; }

void prepare_radix_sort(sort_job& sorting) { radix_sort(sorting).add_launches(); }

}  // namespace fusile::gpu
