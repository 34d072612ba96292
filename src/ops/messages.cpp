#include "ops/messages.hpp"

#include <fmt/args.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include <fusile/evaluation.hpp>
#include <fusile/print.hpp>

#include "base/fail.hpp"
#include "ops/primitives.hpp"

namespace fusile {
namespace {

std::string formatted(std::string_view format, std::span<const scalar> numbers) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const scalar number : numbers) {
    switch (number.type()) {
      case boolean: arguments.push_back(number.as<bool>()); break;
      case f32: arguments.push_back(number.as<float>()); break;
      case f64: arguments.push_back(number.as<double>()); break;
      case u64: arguments.push_back(number.bits()); break;
      default: arguments.push_back(number.as<std::int64_t>());
    }
  }
  try {
    return fmt::vformat(format, arguments);
  } catch (const fmt::format_error& mistake) {
    fail("print: the format \"{}\" does not fit its {} arguments: {}", format, numbers.size(),
         mistake.what());
  }
}

void put(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stdout); }

}  // namespace

void ops::print_messages(const char* call, const printout& text, const columns& inputs,
                         const shape& lengths) {
  const bool has_arguments = !text.values.closure.body.results.empty();
  const columns shown = has_arguments ? map(call, text.values, inputs) : columns();
  detail::evaluate(shown);
  std::vector<std::vector<std::byte>> fetched;
  for (const array& column : shown) {
    column.copy_to(fetched.emplace_back(column.size() * size_of(column.dtype())), column.dtype());
  }

  std::vector<scalar> numbers;
  for (std::int64_t element = 0; element < lengths.elements(); ++element) {
    std::size_t column = 0;
    for (const message& next : text.messages) {
      for (numbers.clear(); numbers.size() < next.arguments; ++column) {
        const dtype type = shown[column].dtype();
        std::uint64_t bits = 0;
        std::memcpy(&bits, &fetched[column][element * size_of(type)], size_of(type));
        numbers.emplace_back(type, bits);
      }
      put(formatted(next.format, numbers));
    }
  }
  std::fflush(stdout);
}

void ops::refuse_messages(const traced_function& f) {
  if (!f.printed) return;
  fail(
      "print: an operator or a comparator cannot print, since it may run any number of times; "
      "print in a for_each or a transform");
}

bool detail::is_tracing() { return ops::tracer::is_active(); }

void detail::trace_print(std::string_view format, const symbols& arguments) {
  ops::tracer& trace = ops::tracer::current();
  const graph::values shown = trace.values_of(arguments);

  // A bad format is refused now, and not after the work has run.
  std::vector<scalar> zeros;
  for (const graph::value number : shown) zeros.emplace_back(number.type(), 0);
  formatted(format, zeros);
  trace.print(std::string(format), shown);
}

void detail::print_now(std::string_view format, const std::vector<scalar>& arguments) {
  put(formatted(format, arguments));
}

}  // namespace fusile
