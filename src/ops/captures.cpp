#include "ops/captures.hpp"

#include <map>

#include <fusile/creation.hpp>

#include "plan/step.hpp"

namespace fusile::ops {
namespace {

/// Leaves a third of a kernel's parameters for its arrays.
constexpr std::size_t max_captured_bytes = 8 * plan::max_parameter_words * 2 / 3;

/// How many of the function's numbers fit in `room` bytes, beside the addresses of its tables.
std::size_t numbers_fitting(const traced_function& f, std::size_t room) {
  std::size_t bytes = sizeof(std::uint64_t) * f.tables.size();
  std::size_t count = 0;
  for (const scalar& number : f.closure.parameters) {
    bytes += plan::passed_bytes(number.type());
    if (bytes > room) break;
    ++count;
  }
  return count;
}

}  // namespace

std::optional<traced_function> with_captures_in_tables(const char* call, const traced_function& f,
                                                       const device& where, int sharers) {
  const scalars& numbers = f.closure.parameters;
  const std::size_t passed = numbers_fitting(f, max_captured_bytes / sharers);
  if (passed == numbers.size()) return {};

  struct table {
    std::size_t number;
    std::vector<std::byte> elements = {};
  };
  std::map<dtype, table> tables;
  std::map<std::size_t, std::int64_t> places;
  graph::builder code;
  const auto read_number = [&](dtype type, std::size_t number) {
    if (number < passed) return code.parameter(type, number);
    table& home = tables.try_emplace(type, table{f.tables.size() + tables.size()}).first->second;
    const auto [place, is_new] = places.try_emplace(number, home.elements.size() / size_of(type));
    if (is_new) {
      const std::uint64_t bits = numbers[number].bits();
      const auto bytes = std::as_bytes(std::span(&bits, 1)).first(size_of(type));
      home.elements.insert(home.elements.end(), bytes.begin(), bytes.end());
    }
    return code.read(type, home.number, code.literal(place->second));
  };

  traced_function fitted = f;
  fitted.closure = {
      code.finish(code.inline_function(f.closure.body, code.arguments(f.closure.body.arguments),
                                       {.parameter = read_number})),
      {numbers.begin(), numbers.begin() + passed}};
  fitted.tables.resize(f.tables.size() + tables.size());
  for (const auto& [type, home] : tables) {
    fitted.tables[home.number] = detail::upload(
        call, home.elements, home.elements.size() / size_of(type), type, detail::placement(where));
  }
  return fitted;
}

}  // namespace fusile::ops
