#include "lift/data.hpp"

#include <algorithm>
#include <numeric>

namespace fusile::lift {
namespace {

constexpr std::size_t max_separate_targets = 8;

std::optional<value> operand_of(value x, op code) {
  const graph::instruction& line = x.owner->at(x);
  return line.code == code ? std::optional(value{x.owner, line.operands[0]}) : std::nullopt;
}

/// The target of `common` that stands for `wanted`, or the end.
const target* match(const form& common, target wanted) {
  const auto* same = std::ranges::find(common.targets, wanted);
  return same != common.targets.end()
             ? same
             : std::ranges::find(common.targets, wanted.object, &target::object);
}

}  // namespace

value resized(value x, dtype type) {
  const std::optional<value> from = operand_of(x, op::cast);
  const bool is_of_integer = from && !is_float(from->type()) && x.type() != boolean;
  if (type == boolean && x.type() != boolean) {
    return is_of_integer && from->type() == boolean ? *from : (x & 1) != 0;
  }
  return is_of_integer && size_of(type) <= size_of(x.type()) ? cast(type, *from) : cast(type, x);
}

value reinterpreted(value x, dtype type) {
  if (x.type() == type) return x;
  const dtype word = unsigned_type(size_of(type));
  if (is_float(x.type()))
    return resized(operand_of(x, op::bit_cast).value_or(emit_as(word, op::bit_cast, x)), type);
  if (!is_float(type)) return resized(x, type);
  const value bits = resized(x, word);
  return operand_of(bits, op::bit_cast).value_or(emit_as(type, op::bit_cast, bits));
}

value emitter::captured(std::uintptr_t origin, scalar number) {
  const auto [known, is_new] = parameters_.try_emplace({origin, number.type()});
  if (is_new) known->second = code().at(function_.parameter(number));
  return code().repeat(known->second, {});
}

value emitter::number(const datum& x, dtype type) {
  if (x.is_pointer()) refuse("uses an address as a number, or stores one in a vector");
  if (x.computed) return reinterpreted(*x.computed, type);
  const scalar known(type, x.bits.value_or(0) & (type == boolean ? 1 : UINT64_MAX));
  return x.origin != 0 ? captured(x.origin, known) : code().literal(known);
}

void emitter::widen(form& common, const datum& x, bool merges) {
  if (!common.is_pointer() && !x.is_pointer()) {
    if (!common.type) common.type = x.type;
    return;
  }
  common.type.reset();
  const datum added = pointer(x);
  common.stride = std::gcd(common.stride, added.stride);
  for (const target next : added.targets) {
    const target* const known = match(common, next);
    const bool stays_apart = !merges && common.targets.size() < max_separate_targets;
    if (known == common.targets.end() || (stays_apart && *known != next)) {
      common.targets.push_back(next);
    } else {
      common.stride = std::gcd(common.stride, next.offset - known->offset);
    }
  }
}

void emitter::flatten(const datum& x, const form& common, values& flat) {
  if (common.type) flat.push_back(number(x, *common.type));
  if (!common.is_pointer()) return;
  const datum given = pointer(x);
  datum choice;
  datum steps;
  for (std::size_t i = 0; i < given.targets.size(); ++i) {
    const target* const place = match(common, given.targets[i]);
    const datum is_taken = points_to(given, i);
    choice = choose(is_taken, literal(static_cast<std::uint32_t>(place - common.targets.begin())),
                    choice);
    if (common.stride == 0) continue;
    steps =
        choose(is_taken, literal((given.targets[i].offset - place->offset) / common.stride), steps);
  }
  if (common.targets.size() > 1) flat.push_back(number(choice, u32));
  if (common.stride == 0) return;
  const value fixed = number(steps, u64);
  flat.push_back(given.computed ? *given.computed * (given.stride / common.stride) + fixed : fixed);
}

datum emitter::unflatten(const form& common, std::span<const value>& flat) {
  const auto take = [&] { return std::exchange(flat, flat.subspan(1)).front(); };
  datum made{common};
  if (common.targets.size() > 1) made.choice = take();
  if (common.type || common.stride != 0) made.computed = take();
  return made;
}

datum emitter::choose(const datum& condition, const datum& if_true, const datum& if_false) {
  if (condition.is(true) || if_false.is_undefined()) return if_true;
  if (condition.is(false) || if_true.is_undefined()) return if_false;
  if (if_true.is_literal() && if_false.is_literal() && if_true.bits == if_false.bits)
    return if_true;
  if (if_true.type == boolean && if_false.is(false)) return both(condition, if_true);
  if (if_false.type == boolean && if_true.is(true)) return either(condition, if_false);

  // The type of a literal says little.
  form common;
  if (if_true.is_pointer() || if_false.is_pointer()) {
    widen(common, pointer(if_true), /*merges=*/false);
    widen(common, pointer(if_false), /*merges=*/false);
  } else {
    common.type = if_true.computed ? if_true.type : if_false.type;
  }
  values first;
  values second;
  flatten(if_true, common, first);
  flatten(if_false, common, second);
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first[i].position != second[i].position)
      first[i] = select(number(condition, boolean), first[i], second[i]);
  }
  std::span<const value> chosen = first;
  return unflatten(common, chosen);
}

datum emitter::both(const datum& a, const datum& b) {
  if (a.is(true) || b.is(false)) return b;
  if (b.is(true) || a.is(false)) return a;
  return computed(number(a, boolean) & number(b, boolean));
}

datum emitter::either(const datum& a, const datum& b) {
  if (a.is(false) || b.is(true)) return b;
  if (b.is(false) || a.is(true)) return a;
  return computed(number(a, boolean) | number(b, boolean));
}

datum emitter::negation(const datum& x) {
  if (x.is_literal()) return literal(x.is(false));
  const value truth = number(x, boolean);
  return computed(operand_of(truth, op::bit_not).value_or(!truth));
}

datum emitter::points_to(const datum& x, std::size_t number) {
  return x.choice ? computed(*x.choice == number) : literal(true);
}

datum emitter::when(const datum& condition, const std::function<datum()>& body) {
  if (condition.is_literal()) return condition.is(true) ? body() : datum();
  code().begin_if(number(condition, boolean));
  const datum result = body();
  values if_true;
  values if_false;
  flatten(result, result, if_true);
  code().begin_else();
  flatten({}, result, if_false);
  const values merged = code().end_if(if_true, if_false);
  std::span<const value> rest = merged;
  return unflatten(result, rest);
}

}  // namespace fusile::lift
