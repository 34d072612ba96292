#pragma once

#include "closure/elements.hpp"

// Nushell's lists and ranges of numbers, inside a closure.
namespace fusile::nu {

using number_list = std::vector<numeric>;

/// Its numbers are known without the data.
struct number_range {
  /// Without `next`, it counts by one towards its end.
  number_range(double its_start, std::optional<double> next, std::optional<double> its_end,
               bool its_includes_end);

  /// From the text in which the protocol sends one, such as `1..3..<9`.
  static number_range parse(const std::string& text);

  double start;
  double step;
  std::optional<double> end;
  bool includes_end;
};

/// As in Nushell, a range holds only the numbers that it steps on.
condition is_in(const numeric& x, const number_range& range);
condition is_in(const numeric& x, const number_list& list);

/// `math max`, `math min`, `math sum` or `math avg` of a list that is not empty.
checked reduce_list(std::string_view command, const number_list& list);

/// `into int` or `into float`.
numeric convert(std::string_view command, const numeric& x);

}  // namespace fusile::nu
