#include <algorithm>
#include <bit>
#include <cmath>

#include "gpu/matrix_formulas.hpp"
#include "gpu/program.hpp"

// The routines on panels; kernels/matrix_teams.kernel explains the words.
namespace fusile::gpu {
namespace {

using graph::routine;

constexpr std::string_view teams_text =
#include "embedded/matrix_teams.kernel.inc"
    ;
constexpr std::string_view sums_text =
#include "embedded/team_sums.kernel.inc"
    ;
constexpr std::string_view cholesky_text =
#include "embedded/cholesky_panel.kernel.inc"
    ;
constexpr std::string_view substitution_text =
#include "embedded/substitution.kernel.inc"
    ;
constexpr std::string_view lu_text =
#include "embedded/lu_panel.kernel.inc"
    ;
constexpr std::string_view qr_text =
#include "embedded/qr_panel.kernel.inc"
    ;
constexpr std::string_view jacobi_text =
#include "embedded/jacobi.kernel.inc"
    ;

/// Fewer would leave the threads of a batch of small matrices waiting at barriers.
constexpr std::uint64_t elements_per_thread = 16;

/// Every chunk reads what all the others found, so more would cost more than they share out.
constexpr std::uint64_t max_chunks = 1024;

/// About so many rounds of Jacobi make a launch that no watchdog or limit on loops objects to.
constexpr std::uint64_t rounds_per_launch = 512;

/// How a routine's work is shared out.
struct layout {
  std::string_view text;
  bool is_held = true;
  std::uint64_t team_size = group_size;
  std::uint64_t width = 1;
  std::uint64_t chunks = 1;
  std::uint64_t chunk_length = 0;
  /// The places of one row of the workspace, and of all of it.
  std::uint64_t pitch = 0;
  std::uint64_t room = 0;
  std::uint64_t passes = 1;
};

class panel_step {
 public:
  explicit panel_step(const job& work)
      : work_(work),
        called_(*work.planned.get<plan::library_call>()),
        parts_(
            work.planned.targets.size() -
            (called_.name == routine::lu_panel || called_.name == routine::jacobi_sweeps ? 1 : 0)),
        type_(parts_ == 1 ? work.planned.sources[0].type
                          : result_type(work.planned.sources[0].type, c64)),
        places_(work.traits.held_bytes() / size_of(type_)),
        rows_(called_.source_lengths[0][1]),
        order_(called_.source_lengths[0][2]),
        columns_(order_ + (has_sides() ? called_.source_lengths[parts_][2] : 0)) {}

  void prepare() const {
    switch (called_.name) {
      case routine::cholesky_panel: return launch(cholesky());
      case routine::substitution: return launch(substitution());
      case routine::lu_panel: return launch(lu());
      case routine::qr_panel: return launch(qr());
      default: return launch(jacobi());
    }
  }

 private:
  bool has_sides() const { return work_.planned.sources.size() > parts_; }

  /// The team for a workspace of at most `room` places, which must fit beside the group's others.
  std::uint64_t team_for(std::uint64_t room) const {
    const std::uint64_t wanted =
        std::max(room / elements_per_thread, divide_up(group_size, places_ / room));
    return std::min<std::uint64_t>(std::bit_ceil(wanted), group_size);
  }

  /// A pass takes time for each row of its chunk and for each other chunk, so the two are balanced.
  void split_rows(layout& made) const {
    const std::uint64_t height = group_size / made.width;
    const std::uint64_t wanted =
        std::max(static_cast<std::uint64_t>(std::sqrt(rows_)) / 2, rows_ / max_chunks);
    made.is_held = false;
    made.chunk_length = divide_up(std::max<std::uint64_t>(wanted, 1), height) * height;
    made.chunks = divide_up(rows_, made.chunk_length);
  }

  layout cholesky() const {
    layout made{.text = cholesky_text, .pitch = order_ | 1U};
    made.chunk_length = std::min(rows_ - order_, divide_up(order_, 4));
    if (rows_ > order_) made.chunks = divide_up(rows_ - order_, made.chunk_length);
    made.room = (order_ + made.chunk_length) * made.pitch;
    made.team_size = team_for(made.room);
    made.width = std::min({std::bit_ceil(order_), made.team_size, std::uint64_t{32}});
    return made;
  }

  layout substitution() const {
    layout made{.text = substitution_text};
    made.chunk_length =
        std::min({columns_ - order_, places_ / order_ - order_ - 1, std::uint64_t{32}});
    made.chunks = divide_up(columns_ - order_, made.chunk_length);
    made.pitch = (order_ + made.chunk_length) | 1U;
    made.room = order_ * made.pitch;
    made.team_size = team_for(made.room);
    made.width = std::min(std::bit_ceil(made.chunk_length), made.team_size);
    return made;
  }

  layout lu() const {
    layout made{
        .text = lu_text, .chunk_length = rows_, .pitch = columns_ | 1U, .passes = order_ + 2};
    const std::uint64_t lists = rows_ * (made.pitch + 1) + order_;
    if (const std::uint64_t most = lists + 4 * std::bit_ceil(rows_); most <= places_) {
      made.team_size = team_for(most);
      // Each thread of a row divides for itself, so a grid is as high as its candidates allow.
      made.width =
          made.team_size / std::min({std::bit_ceil(rows_), made.team_size, std::uint64_t{16}});
    } else {
      made.width = std::min<std::uint64_t>(std::bit_ceil(columns_), 32);
      split_rows(made);
    }
    made.room = lists + 4 * made.chunks * made.team_size / made.width;
    return made;
  }

  layout qr() const {
    layout made{.text = qr_text,
                .width = std::bit_ceil(order_),
                .chunk_length = rows_,
                .pitch = order_,
                .passes = order_ + 1};
    const auto room = [&] { return rows_ * (order_ + 2) + 2 * made.chunks * made.width; };
    if (room() <= places_) {
      made.team_size = std::max(team_for(room()), made.width);
    } else {
      split_rows(made);
    }
    made.room = room();
    return made;
  }

  layout jacobi() const {
    const std::uint64_t pairs = divide_up(rows_, 2);
    const std::uint64_t rounds = 2 * pairs - 1;
    layout made{.text = jacobi_text, .pitch = columns_ | 1U};
    made.room = rows_ * made.pitch + pairs;
    made.is_held = made.room <= places_ && pairs <= group_size;
    if (made.is_held) {
      made.team_size = std::max(team_for(made.room), std::bit_ceil(pairs));
      made.width = made.team_size / std::bit_ceil(pairs);
    } else {
      made.width = std::min<std::uint64_t>(std::bit_ceil(divide_up(columns_, 4)), group_size);
      made.chunks = divide_up(pairs, group_size / made.width);
    }
    const std::uint64_t sweeps = made.is_held ? divide_up(rounds_per_launch, rounds) : 1;
    made.passes = sweeps * rounds + 2;
    return made;
  }

  void launch(const layout& chosen) const {
    const plan::step& planned = work_.planned;
    const bool adds_up =
        called_.name == routine::qr_panel || called_.name == routine::jacobi_sweeps;
    const skeleton code{
        chosen.text,
        {constant("IS_HELD", chosen.is_held), {"PLACES", places_}, {"PARTS", parts_}},
        [&] {
          return write_numbers(type_, formulas_for(called_.name), work_.traits)
              .append(teams_text)
              .append(adds_up ? sums_text : "");
        }};
    const std::uint64_t matrices = planned.lengths[0];
    const plan::source& a = planned.sources[0];
    const plan::source& b = planned.sources[planned.sources.size() - parts_];
    const auto argument = [&](std::size_t number) {
      return number < called_.arguments.size() ? launch_word(called_.arguments[number]) : 0;
    };
    program kernel(
        work_, code,
        {{"a_real", start_of(a)},
         {"a_imaginary", start_of(planned.sources[parts_ - 1])},
         {"a_batch_stride", word(a.at.strides[0])},
         {"a_row_stride", word(a.at.strides[1])},
         {"a_column_stride", word(a.at.strides[2])},
         {"b_real", start_of(b)},
         {"b_imaginary", start_of(planned.sources.back())},
         {"b_batch_stride", word(b.at.strides[0])},
         {"b_row_stride", word(b.at.strides[1])},
         {"b_column_stride", word(b.at.strides[2])},
         {"real_output", start_of(planned.targets[0])},
         {"imaginary_output", start_of(planned.targets[parts_ - 1])},
         {"last_output", start_of(planned.targets.back())},
         {"output_columns", word(planned.lengths[2])},
         {"matrices", matrices},
         {"rows", rows_},
         {"columns", columns_},
         {"order", order_},
         {"has_unit_diagonal", argument(0)},
         {"measured", argument(0)},
         {"noise", argument(1)},
         {"workspace", chosen.is_held ? 0 : work_.scratch(matrices * chosen.room * size_of(type_))},
         {"room", chosen.room},
         {"pitch", chosen.pitch},
         {"chunks", chosen.chunks},
         {"chunk_length", chosen.chunk_length},
         {"team_bits", word(std::countr_zero(chosen.team_size))},
         {"width_bits", word(std::countr_zero(chosen.width))},
         {"passes", chosen.passes},
         {"first_pass", 0},
         {"end_pass", chosen.passes}});
    const std::uint64_t groups = divide_up(matrices * chosen.chunks * chosen.team_size, group_size);
    const std::uint64_t elements = matrices * rows_ * columns_;
    if (chosen.is_held) return kernel.launch({groups, elements * std::max(chosen.passes, order_)});
    for (std::uint64_t pass = 0; pass < chosen.passes; ++pass)
      kernel.launch({groups, elements}, {{"first_pass", pass}, {"end_pass", pass + 1}});
  }

  const job& work_;
  const plan::library_call& called_;
  std::size_t parts_;
  dtype type_;
  std::uint64_t places_;
  std::uint64_t rows_;
  std::uint64_t order_;
  std::uint64_t columns_;
};

}  // namespace

void prepare_panel(const job& work) { panel_step(work).prepare(); }

}  // namespace fusile::gpu
