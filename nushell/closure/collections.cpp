#include "closure/collections.hpp"

#include <cstdlib>
#include <limits>

#include <fusile/elementwise.hpp>

namespace fusile::nu {

number_range::number_range(double its_start, std::optional<double> next,
                           std::optional<double> its_end, bool its_includes_end)
    : start(its_start),
      step(next ? *next - start : (its_end.value_or(start) < start ? -1 : 1)),
      end(its_end),
      includes_end(its_includes_end) {}

number_range number_range::parse(const std::string& text) {
  std::vector<std::optional<double>> numbers;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t dots = std::min(text.find("..", first), text.size());
    const std::string word = text.substr(first, dots - first);
    numbers.emplace_back();
    if (!word.empty())
      numbers.back() = std::strtod(word.c_str() + (word.starts_with('<') ? 1 : 0), nullptr);
    first = dots + 2;
  }
  return {numbers.front().value_or(0), numbers.size() > 2 ? numbers[1] : std::nullopt,
          numbers.back(), text.find('<') == std::string::npos};
}

condition is_in(const numeric& x, const number_range& range) {
  // With this sign, the range rises.
  const double sign = range.step < 0 ? -1 : 1;
  const array place = x.real * sign;
  condition holds = place >= range.start * sign && abs(fmod(x.real - range.start, range.step)) <
                                                       std::numeric_limits<double>::epsilon();
  if (!range.end) return holds;
  return holds &&
         condition(range.includes_end ? place <= *range.end * sign : place < *range.end * sign);
}

condition is_in(const numeric& x, const number_list& list) {
  condition found;
  for (const numeric& member : list) found = found || compare("Equal", x, member).value();
  return found;
}

checked reduce_list(std::string_view command, const number_list& list) {
  checked total{list.front()};
  const auto apply = [&](std::string_view name, const numeric& other) {
    const checked next = calculate(name, total.value, other).value();
    total.value = next.value;
    total.failures.insert(total.failures.end(), next.failures.begin(), next.failures.end());
  };
  for (const numeric& next : std::span(list).subspan(1)) {
    if (command == "math sum" || command == "math avg") {
      apply("Add", next);
    } else {
      total.value = select(
          compare(command == "math max" ? "GreaterThan" : "LessThan", next, total.value).value(),
          next, total.value);
    }
  }
  if (command == "math avg")
    apply("Divide", repeated({static_cast<double>(list.size())}, total.value.real));
  return total;
}

numeric convert(std::string_view command, const numeric& x) {
  if (command == "into float") return {x.real};
  const array whole = x.real.astype(i64);
  return select(x.is_whole, x,
                {whole.astype(x.real.dtype()), true, whole, {}, /*may_be_rounded=*/false});
}

}  // namespace fusile::nu
