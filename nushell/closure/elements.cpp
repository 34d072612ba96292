#include "closure/elements.hpp"

#include <limits>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>

namespace fusile::nu {
namespace {

constexpr const char* overflow = "Operator overflow";

numeric from_ints(const array& whole, dtype type) {
  return {whole.astype(type), true, whole, {}, /*may_be_rounded=*/true};
}

bool divides(std::string_view name) {
  return name == "Divide" || name == "FloorDivide" || name == "Modulo";
}

array int_arithmetic(std::string_view name, const array& a, const array& b) {
  if (name == "FloorDivide") return floor_divide(a, b);
  if (name == "Modulo") return remainder(a, b);
  return apply_arithmetic(name, a, b).value();
}

/// Wrapping moves a result by a multiple of 2^64, which dwarfs the rounding of its float twin.
condition has_wrapped(const numeric& exact, const array& approximate) {
  return abs(exact.real - approximate) > 0x1p62;
}

/// Nushell's comparisons take floats as equal within a tolerance, which is absolute below 1.
array are_close(const array& a, const array& b) {
  const array scale = maximum(maximum(abs(a), abs(b)), 1);
  return abs(a - b) <= scale * std::numeric_limits<double>::epsilon();
}

}  // namespace

array condition::mask(const array& like) const {
  return mask_ ? *mask_ : full(like.shape(), constant_, like.device());
}

array condition::select(const array& if_true, const array& if_false) const {
  if (mask_) return where(*mask_, if_true, if_false);
  return constant_ ? if_true : if_false;
}

condition condition::operator!() const {
  return mask_ ? condition(logical_not(*mask_)) : condition(!constant_);
}

condition operator&&(const condition& a, const condition& b) {
  if (a.never() || b.always()) return a;
  if (b.never() || a.always()) return b;
  return logical_and(*a.mask_, *b.mask_);
}

condition operator||(const condition& a, const condition& b) {
  if (a.always() || b.never()) return a;
  if (b.always() || a.never()) return b;
  return logical_or(*a.mask_, *b.mask_);
}

numeric repeated(const number& value, const array& like) {
  numeric result{full(like.shape(), value.real, like.dtype(), like.device()),
                 value.whole.has_value(),
                 {},
                 value,
                 !fits(value, like.dtype(), int_rounding::refused)};
  if (value.whole) result.whole = full(like.shape(), *value.whole, like.device());
  return result;
}

condition select(const condition& choice, const condition& if_true, const condition& if_false) {
  if (if_true.always() && if_false.always()) return true;
  return (choice && if_true) || (!choice && if_false);
}

numeric select(const condition& choice, const numeric& if_true, const numeric& if_false) {
  numeric result{choice.select(if_true.real, if_false.real),
                 select(choice, if_true.is_whole, if_false.is_whole)};
  result.may_be_rounded = if_true.may_be_rounded || if_false.may_be_rounded;
  if (if_true.is_whole.never() || if_false.is_whole.never()) {
    result.whole = if_true.is_whole.never() ? if_false.whole : if_true.whole;
  } else {
    result.whole = choice.select(if_true.whole, if_false.whole);
  }
  return result;
}

std::optional<checked> calculate(std::string_view name, const numeric& a, const numeric& b) {
  const std::optional<array> real =
      apply_arithmetic(name, a.real, b.known ? operand(b.known->real) : operand(b.real));
  if (!real) return std::nullopt;

  std::vector<failure> failures;
  if (divides(name)) {
    failures.push_back(
        {b.known ? condition(b.known->real == 0) : condition(b.real == 0), "Division by zero"});
  }

  const condition are_ints = name == "Divide" ? condition(false) : a.is_whole && b.is_whole;
  if (are_ints.never()) return checked{{*real}, failures};

  const numeric exact = from_ints(int_arithmetic(name, a.whole, b.whole), a.real.dtype());
  if (name == "Pow") {
    failures.push_back({are_ints && condition(b.whole < 0), "A negative power of an int"});
  }
  if (name != "Modulo" && name != "FloorDivide") {
    failures.push_back({are_ints && has_wrapped(exact, *real), overflow});
  } else if (!b.known || b.known->whole == -1) {
    const condition is_least = a.whole == std::numeric_limits<std::int64_t>::min();
    failures.push_back({are_ints && is_least && condition(b.whole == -1), overflow});
  }
  return checked{select(are_ints, exact, {*real}), failures};
}

std::optional<condition> compare(std::string_view name, const numeric& a, const numeric& b) {
  const std::optional<array> exact = apply_comparison(name, a.real, b.real);
  if (!exact) return std::nullopt;
  const bool holds_for_equals = name == "Equal" || name.ends_with("OrEqual");
  const condition close = are_close(a.real, b.real);
  condition tolerant = holds_for_equals ? close || *exact : !close && *exact;

  const condition are_ints = a.is_whole && b.is_whole;
  if (are_ints.never()) return tolerant;
  return select(are_ints, apply_comparison(name, a.whole, b.whole).value(), tolerant);
}

checked evaluate(const maths_function& function, const numeric& x, const maths_options& options) {
  const std::string_view name = function.name;
  const dtype type = x.real.dtype();
  numeric result{function.apply(x.real, options)};
  std::vector<failure> failures;
  if (function.domain != nullptr) {
    failures.push_back(
        {!condition(function.domain(x.real)), fmt::format("Unsupported input to `math {}`", name)});
  }

  const bool keeps_ints = name == "floor" || name == "ceil";
  if (keeps_ints || (name == "round" && !options.precision)) {
    result = from_ints(result.real.astype(i64), type);
    result.may_be_rounded = false;
  }
  if (x.is_whole.never()) return {result, failures};
  if (keeps_ints) return {select(x.is_whole, x, result), failures};
  if (name == "abs") {
    const numeric exact = from_ints(abs(x.whole), type);
    return {select(x.is_whole, exact, result),
            {{x.is_whole && has_wrapped(exact, result.real), overflow}}};
  }
  return {result, failures};
}

}  // namespace fusile::nu
