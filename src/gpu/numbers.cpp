#include "gpu/numbers.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "gpu/dialect.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view numbers_text =
#include "embedded/numbers.kernel.inc"
    ;

std::string write_formula(dtype type, const formula& wanted, const device_traits& device) {
  const std::vector<dtype> parts(is_complex(type) ? 2 : 1, component_type(type));
  graph::builder code;
  numbers given;
  std::vector<std::string> names;
  std::vector<std::string> arguments;
  for (int i = 0; i < wanted.arity; ++i) {
    given.push_back(math::complex_value::of(code.arguments(parts)));
    names.push_back(fmt::format("x{}", i));
    std::ranges::copy(members_of(names.back(), parts.size()), std::back_inserter(arguments));
  }
  const numbers found = wanted.body(given);
  graph::values results;
  for (const math::complex_value& z : found) {
    results.append(z.parts());
    if (is_complex(type) && z.is_real()) results.push_back(as_type_of(z.real, 0));
  }
  const graph::function body = code.finish(results);
  const std::string inputs = fmt::format("IN(Number) {}", fmt::join(names, ", IN(Number) "));
  if (found.size() == 1) {
    return write_function({"Number", fmt::format("{}({})", wanted.name, inputs), arguments}, body,
                          device);
  }

  const std::string tuple = wanted.name + "_results";
  std::string outputs;
  std::string statements =
      fmt::format("  {} y = {}_parts({});\n", tuple, wanted.name, fmt::join(names, ", "));
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i < found.size()) outputs += fmt::format(", INOUT(Number) y{}", i);
    statements += fmt::format("  y{}.m{} = y.m{};\n", i / parts.size(), i % parts.size(), i);
  }
  return write_tuple(tuple, body.result_types()) +
         write_function({tuple, fmt::format("{}_parts({})", wanted.name, inputs), arguments}, body,
                        device) +
         write_body(fmt::format("void {}({}{})", wanted.name, inputs, outputs), statements);
}

}  // namespace

std::string write_numbers(dtype type, std::span<const formula> formulas,
                          const device_traits& device) {
  std::string text = fmt::format("#define REAL_BYTES {}\n#define IS_COMPLEX {:d}\n{}",
                                 size_of(component_type(type)), is_complex(type), numbers_text);
  for (const formula& wanted : formulas) text += write_formula(type, wanted, device);
  return text;
}

}  // namespace fusile::gpu
