#include "runtime/fourier_pass.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "gpu/dialect.hpp"
#include "gpu/program.hpp"
#include "math/fourier.hpp"

namespace fusile::gpu {
namespace {

using runtime::fourier_pass;

constexpr std::string_view lines_text =
#include "embedded/fourier_lines.kernel.inc"
    ;
constexpr std::string_view pass_text =
#include "embedded/fourier_pass.kernel.inc"
    ;

constexpr int radix_bits = 4;

void append_element(std::vector<std::string>& arguments, std::string_view slot) {
  arguments.push_back(fmt::format("held_real[{}]", slot));
  arguments.push_back(fmt::format("held_imaginary[{}]", slot));
}

void append_root(std::vector<std::string>& arguments, std::string_view index) {
  arguments.push_back(fmt::format("real_root(params, {})", index));
  arguments.push_back(fmt::format("imaginary_root(params, {})", index));
}

/// `apply_butterfly`, for each radix whose bit is set. It works on the places that lie a step apart
/// from the first, and its twiddle factors are the powers of one root.
std::string write_butterflies(dtype type, unsigned radices, const device_traits& device) {
  constexpr std::string_view parameters = "u32 first, u32 step, u32 root";
  std::string functions;
  std::string cases;
  for (int radix = 2; radices >> radix != 0; ++radix) {
    if ((radices >> radix & 1U) == 0) continue;
    const std::string tuple = fmt::format("Butterfly{}", radix);
    const std::string name = fmt::format("butterfly_{}(IN(Params) params, {})", radix, parameters);
    function_head head{tuple, name};
    for (int k = 0; k < radix; ++k)
      append_element(head.arguments, fmt::format("SLOT(first + {}u * step)", k));
    cases += fmt::format(
        "  if (radix == {0}u) {{\n    {1} y = butterfly_{0}(params, first, step, root);\n", radix,
        tuple);
    for (int part = 0; part < 2 * radix; ++part)
      cases += fmt::format("    {} = y.m{};\n", head.arguments[part], part);
    cases += "  }\n";
    for (int k = 1; k < radix; ++k) append_root(head.arguments, fmt::format("{}u * root", k));
    const graph::function body = math::butterfly(type, radix);
    functions += write_tuple(tuple, body.result_types()) + write_function(head, body, device);
  }
  return functions +
         write_body(
             fmt::format("void apply_butterfly(IN(Params) params, u32 radix, {})", parameters),
             cases);
}

std::string write_output(const fourier_pass& pass, const device_traits& device) {
  function_head head{"Output", "finished(IN(Params) params, u32 slot, u32 fine, u32 coarse)"};
  append_element(head.arguments, "slot");
  if (pass.twiddles()) {
    for (const char* root : {"fine", "coarse"}) append_root(head.arguments, root);
  }
  head.arguments.emplace_back("real_from_bits(params.scale)");
  const graph::function body = math::fourier_output(pass.type, pass.twiddles());
  return write_tuple(head.returns, body.result_types()) + write_function(head, body, device);
}

}  // namespace

void prepare_fourier_pass(const job& work) {
  const plan::step& planned = work.planned;
  const fourier_pass pass = fourier_pass::of(planned);
  const std::vector<int> stages = pass.radices();
  unsigned used = 0;
  std::uint64_t in_order = 0;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    used |= 1U << stages[stage];
    in_order |= word(stages[stage]) << (radix_bits * stage);
  }
  const std::uint64_t places = work.traits.fourier_bytes() / (2 * size_of(pass.type));
  const auto group_lines = std::min<std::uint64_t>(
      {std::bit_floor(places / pass.length), std::bit_ceil(word(pass.lines())), group_size});

  const skeleton code{pass_text,
                      {{"REAL_BYTES", size_of(pass.type)},
                       {"PLACES", places},
                       {"RADICES", used},
                       constant("TWIDDLES", pass.twiddles())},
                      [&] {
                        return std::string(lines_text) +
                               write_butterflies(pass.type, used, work.traits) +
                               write_output(pass, work.traits);
                      },
                      /*element_cost=*/300};
  const auto input = [&](fourier_pass::input which) { return start_of(planned.sources[which]); };
  program(work, code,
          {{"real_input", input(fourier_pass::real)},
           {"imaginary_input", input(fourier_pass::imaginary)},
           {"real_roots", input(fourier_pass::real_roots)},
           {"imaginary_roots", input(fourier_pass::imaginary_roots)},
           {"positions", input(fourier_pass::positions)},
           {"real_output", start_of(planned.targets[0])},
           {"imaginary_output", start_of(planned.targets[1])},
           {"scale", planned.get<plan::library_call>()->arguments.front()},
           {"lines", word(pass.lines())},
           {"line_bits", word(std::countr_zero(group_lines))},
           {"line_length", word(pass.length)},
           {"length_reciprocal", word((1 << 24) / pass.length + 1)},
           {"rest", word(pass.rest)},
           {"inner", word(pass.inner)},
           {"radices", in_order},
           {"fine_bits", word(pass.fine_bits())}})
      .launch(divide_up(pass.lines(), group_lines));
}

}  // namespace fusile::gpu
