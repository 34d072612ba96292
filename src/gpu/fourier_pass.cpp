#include "runtime/fourier_pass.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include <fmt/ranges.h>

#include "gpu/dialect.hpp"
#include "gpu/numbers.hpp"
#include "gpu/program.hpp"
#include "math/fourier.hpp"

namespace fusile::gpu {
namespace {

using runtime::fourier_pass;

constexpr std::string_view pass_text =
#include "embedded/fourier_pass.kernel.inc"
    ;
constexpr std::string_view roots_text =
#include "embedded/fourier_roots.kernel.inc"
    ;

/// With fewer elements, a kernel for the one length would save less than a launch costs.
constexpr std::int64_t min_own_kernel_elements = 1 << 18;

/// The elements of a butterfly fit this many bytes of registers.
constexpr std::size_t butterfly_bytes = 128;

dtype complex_type_of(const fourier_pass& pass) { return result_type(pass.type, c64); }

/// `root_of_unity(params, exponent)`, of the order `params.order`.
std::string write_root(dtype type, const device_traits& device) {
  graph::builder code;
  const graph::values given = code.arguments(std::array{i64, i64, type});
  return write_function({"Number",
                         "root_of_unity(IN(Params) params, u64 exponent)",
                         {"i64(exponent)", "i64(params.order)", "real_from_bits(params.step)"}},
                        code.finish(math::root_of_unity(given[0], given[1], given[2]).parts()),
                        device);
}

std::uint64_t step_for(std::int64_t order, dtype type) {
  return scalar(std::numbers::pi / 2 / static_cast<double>(order)).astype(type).bits();
}

/// The arithmetic of the pass, with `transform` for each radix whose bit is set.
std::string write_butterflies(const fourier_pass& pass, unsigned radices,
                              const device_traits& device) {
  std::vector<formula> formulas{
      {"times", 2, [](const numbers& x) -> numbers { return {fused_product(x[0], x[1])}; }}};
  std::string cases;
  for (int radix = 2; radices >> radix != 0; ++radix) {
    if ((radices >> radix & 1U) == 0) continue;
    formulas.push_back({fmt::format("transform_{}", radix), radix, math::short_transform});
    std::vector<std::string> elements(radix);
    for (int k = 0; k < radix; ++k) elements[k] = fmt::format("x.at[{}]", k);
    cases += fmt::format("  if (radix == {0}u) transform_{0}({1}, {1});\n", radix,
                         fmt::format("{}", fmt::join(elements, ", ")));
  }
  return write_numbers(complex_type_of(pass), formulas, device) +
         (pass.twiddles() ? write_root(pass.type, device) : "") +
         "\nstruct Butterfly { Number at[MAX_RADIX]; };\n" +
         write_body("void transform(INOUT(Butterfly) x, u32 radix)", cases);
}

/// The stages of a line.
struct stage_list {
  stage_list(const fourier_pass& pass, const device_traits& device) {
    // In software, each copy of a butterfly takes long to compile.
    const bool is_soft = pass.type == f64 && !device.has_f64;
    const std::size_t largest = is_soft ? 4 : butterfly_bytes / size_of(complex_type_of(pass));
    radices = runtime::balanced_factors(pass.length, static_cast<std::int64_t>(largest));
    std::int64_t span = pass.length;
    for (std::size_t stage = 0; stage < radices.size(); ++stage) {
      used |= 1U << radices[stage];
      packed |= word(radices[stage]) << (8 * stage);
      if (stage + 1 < radices.size()) root_count += span;
      span /= radices[stage];
    }
    has_own_kernel = !is_soft && pass.lines() * pass.length >= min_own_kernel_elements;
  }

  std::vector<std::int64_t> radices;
  /// A bit for each radix, and a byte for each stage.
  unsigned used = 0;
  std::uint64_t packed = 0;
  std::uint64_t root_count = 0;
  bool has_own_kernel;
};

/// The addresses of the two parts of the stages' twiddle factors.
std::array<launch_word, 2> tabulate_roots(const job& work, const fourier_pass& pass,
                                          const stage_list& stages) {
  if (stages.root_count == 0) return {};
  const std::uint64_t bytes = stages.root_count * size_of(pass.type);
  const launch_word real_roots = work.scratch(2 * bytes);
  const skeleton code{roots_text, {}, [&] {
                        return write_numbers(complex_type_of(pass), {}, work.traits) +
                               write_root(pass.type, work.traits);
                      }};
  program(work, code,
          {{"real_roots", real_roots},
           {"imaginary_roots", real_roots + bytes},
           {"root_count", stages.root_count},
           {"line_length", word(pass.length)},
           {"radices", stages.packed},
           {"order", word(pass.length)},
           {"step", step_for(pass.length, pass.type)}})
      .launch({divide_up(stages.root_count, group_size), stages.root_count});
  return {real_roots, real_roots + bytes};
}

}  // namespace

void prepare_fourier_pass(const job& work) {
  const plan::step& planned = work.planned;
  const fourier_pass pass = fourier_pass::of(planned);
  const stage_list stages(pass, work.traits);
  const auto [real_roots, imaginary_roots] = tabulate_roots(work, pass, stages);

  const std::uint64_t places = work.traits.held_bytes() / size_of(complex_type_of(pass));
  const std::uint64_t line_factors = pass.twiddles() ? places / 8 : 1;
  const std::uint64_t group_lines = std::bit_floor(std::min<std::uint64_t>(
      {places / pass.length, std::bit_ceil(word(pass.lines())),
       pass.twiddles() ? line_factors / stages.radices.back() : group_size, group_size}));
  const std::uint64_t line_bits = std::countr_zero(group_lines);

  const auto if_own = [&](auto own, std::uint64_t otherwise = 0) {
    return stages.has_own_kernel ? word(own) : otherwise;
  };
  const skeleton code{pass_text,
                      {{"PLACES", if_own(group_lines * pass.length, places)},
                       {"MAX_LINES", if_own(group_lines, group_size)},
                       {"LINE_FACTORS", line_factors},
                       {"USED_RADICES", stages.used},
                       constant("MAX_RADIX", stages.radices.front()),
                       constant("TWIDDLES", pass.twiddles()),
                       {"OWN_LENGTH", if_own(pass.length)},
                       {"OWN_LINE_BITS", if_own(line_bits)},
                       {"OWN_STAGES", if_own(stages.radices.size())},
                       {"OWN_EARLY_RADICES", if_own(stages.packed & UINT32_MAX)},
                       {"OWN_LATE_RADICES", if_own(stages.packed >> 32U)},
                       {"OWN_READS_ALONG", if_own(pass.rest * pass.inner == 1)},
                       {"OWN_WRITES_ALONG", if_own(pass.inner == 1)}},
                      [&] { return write_butterflies(pass, stages.used, work.traits); },
                      /*element_cost=*/300};
  program(work, code,
          {{"real_input", start_of(planned.sources[0])},
           {"imaginary_input", start_of(planned.sources[1])},
           {"real_roots", real_roots},
           {"imaginary_roots", imaginary_roots},
           {"real_output", start_of(planned.targets[0])},
           {"imaginary_output", start_of(planned.targets[1])},
           {"scale", planned.get<plan::library_call>()->arguments.front()},
           {"lines", word(pass.lines())},
           {"line_bits", line_bits},
           {"line_length", word(pass.length)},
           {"rest", word(pass.rest)},
           {"inner", word(pass.inner)},
           {"stages", stages.radices.size()},
           {"radices", stages.packed},
           {"order", word(pass.length * pass.rest)},
           {"step", step_for(pass.length * pass.rest, pass.type)}})
      .launch(divide_up(pass.lines(), group_lines));
}

}  // namespace fusile::gpu
