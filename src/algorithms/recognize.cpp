#include "algorithms/recognize.hpp"

namespace fusile::algorithms {
namespace {

using graph::function;
using graph::instruction;
using graph::op;

/// Whether `wide` holds every value of `narrow`, as after C++'s promotion of small integers.
bool holds_all(dtype wide, dtype narrow) {
  if (is_float(wide) != is_float(narrow) || wide == boolean) return false;
  if (narrow == boolean) return true;
  return size_of(wide) > size_of(narrow) &&
         (!is_unsigned_integer(wide) || !is_signed_integer(narrow));
}

/// Reads a function of two elements, for one of their numbers.
class leaf_pattern {
 public:
  leaf_pattern(const function& f, std::size_t leaf) : f_(f), leaf_(leaf) {}

  const instruction& result() const { return f_.body[f_.results[leaf_]]; }
  const instruction& operand(const instruction& line, int i) const {
    return f_.body[line.operands[i]];
  }

  /// If operands `first` and `first + 1` are this number of the two elements, whether they are in
  /// their order. They may have been widened or, if `allows_truth`, made booleans.
  std::optional<direction> order_of(const instruction& line, int first = 0,
                                    bool allows_truth = false) const {
    const auto a = argument_in(operand(line, first), allows_truth);
    const auto b = argument_in(operand(line, first + 1), allows_truth);
    const std::size_t later = leaf_ + f_.arguments.size() / 2;
    if (a == leaf_ && b == later) return direction::ascending;
    if (a == later && b == leaf_) return direction::descending;
    return {};
  }

 private:
  std::optional<std::size_t> argument_in(const instruction& line, bool allows_truth) const {
    if (line.code == op::argument) return line.immediate;
    if (line.code != op::cast) return {};
    const instruction& from = operand(line, 0);
    if (holds_all(line.type, from.type)) return argument_in(from, false);
    return allows_truth && line.type == boolean ? argument_in(from, false) : std::nullopt;
  }

  const function& f_;
  std::size_t leaf_;
};

/// The order of the operands, if `f` is one comparison of two numbers.
std::optional<direction> comparison(const ops::traced_function& f, op code) {
  if (!f.is_pure() || f.closure.body.arguments.size() != 2) return {};
  const leaf_pattern pattern(f.closure.body, 0);
  return pattern.result().code == code ? pattern.order_of(pattern.result()) : std::nullopt;
}

/// `where(a < b, a, b)` and its variants.
std::optional<op> choice_of_extreme(const leaf_pattern& pattern, const instruction& choice) {
  const instruction& test = pattern.operand(choice, 0);
  if (test.code != op::less && test.code != op::less_equal) return {};
  const auto compared = pattern.order_of(test);
  const auto chosen = pattern.order_of(choice, 1);
  if (!compared || !chosen) return {};
  return compared == chosen ? op::minimum : op::maximum;
}

std::optional<plain_operation> operation_on(const leaf_pattern& pattern) {
  // Integers wrap alike in any width, but a float that is rounded after each step is another sum.
  const dtype type = pattern.result().type;
  const bool narrows = pattern.result().code == op::cast;
  const instruction& line = narrows ? pattern.operand(pattern.result(), 0) : pattern.result();
  if (narrows && line.type != boolean && (is_float(line.type) || is_float(type))) return {};

  std::optional<op> code;
  switch (line.code) {
    case op::select: code = choice_of_extreme(pattern, line); break;
    case op::add:
    case op::multiply:
    case op::minimum:
    case op::maximum:
    case op::fmin:
    case op::fmax:
    case op::bit_and:
    case op::bit_or:
    case op::bit_xor:
      if (pattern.order_of(line, 0, /*allows_truth=*/true)) code = line.code;
      break;
    default: break;
  }
  if (!code) return {};
  if (type != boolean && line.type != boolean) {
    const bool keeps_earlier =
        line.code == op::select && pattern.order_of(line, 1) == direction::descending;
    return plain_operation{*code, type, keeps_earlier && is_float(type)};
  }
  if (code == op::add || code == op::maximum) code = op::bit_or;
  if (code == op::multiply || code == op::minimum) code = op::bit_and;
  return plain_operation{*code, boolean};
}

}  // namespace

std::optional<direction> plain_order(const ops::traced_function& less) {
  return comparison(less, op::less);
}

bool is_plain_equality(const ops::traced_function& same) {
  return comparison(same, op::equal).has_value();
}

std::vector<plain_operation> plain_operations(const ops::traced_function& combine) {
  if (!combine.is_pure()) return {};
  std::vector<plain_operation> found;
  for (std::size_t leaf = 0; leaf < combine.closure.body.results.size(); ++leaf) {
    const auto operation = operation_on(leaf_pattern(combine.closure.body, leaf));
    if (!operation) return {};
    found.push_back(*operation);
  }
  return found;
}

}  // namespace fusile::algorithms
