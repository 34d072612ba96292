#include <algorithm>
#include <cmath>

#include <fusile/algorithms/reduce.hpp>

#include "algorithms/members.hpp"
#include "algorithms/recognize.hpp"
#include "algorithms/writing.hpp"
#include "ops/nodes.hpp"
#include "ops/reducers.hpp"

// Folding a range by a traced operator. The terms may be of a wider type than the total, which is
// then converted once, at the end, wherever that gives what converting it at each step would.
namespace fusile::algorithms {
namespace {

array fold_in_any_order(const char* call, array x, scalar initial,
                        const plain_operation& operation) {
  const scalar neutral = ops::neutral_element(operation.code, operation.type);
  if (operation.skips_nan) {
    x = map_columns(call, {x}, [&](composer& f, const values& term) -> values {
          return {select(emit(op::isnan, term[0]), f.code().literal(neutral), term[0])};
        }).front();
  }
  graph::reducer fold = ops::total(x.dtype(), operation.code, operation.type);

  // The initial value joins the state before that is finished, as a factor may undo an overflow.
  graph::builder code;
  const values total = code.arguments(fold.finish.arguments);
  fold.parameters = {initial.astype(x.dtype())};
  const values start = code.inline_function(fold.lift, values{code.parameter(x.dtype(), 0)});
  const value result = code.inline_function(
      fold.finish, code.inline_function(fold.combine, joined(start, total)))[0];
  fold.finish = code.finish({cast(x.dtype(), result)});
  return ops::add_array(call, x.device(), graph::reduction{std::move(fold), 0b1}, {}, x.dtype(),
                        {x.state().values});
}

columns fold_in_order(const char* call, const columns& terms, const scalars& initial,
                      const traced_function& combine) {
  const traced_function finish =
      function_on(joined(terms, terms), [&](composer& f, const values& totals) {
        values start;
        for (const scalar leaf : initial) start.push_back(f.parameter(leaf));
        return f.inline_function(combine, joined(start, part_of(totals, 0, terms.size())));
      });
  return ops::scan_total(call, {terms, &combine, {}, &finish});
}

/// On one thread of the device, converting the total at each step. Some drivers end long loops, so
/// each kernel takes a part of the terms.
scalars fold_one_by_one(const char* call, const columns& terms, scalars total,
                        const traced_function& combine) {
  constexpr std::int64_t part_length = 1 << 14;
  const std::int64_t count = terms.front().size();
  for (std::int64_t first = 0; first < count; first += part_length) {
    columns part = rows_of(terms, range(first, std::min(first + part_length, count)));
    for (array& column : part) column = ops::as_whole_node(call, column);
    const auto walk = [&](composer& f, const values& zero) {
      values start = zero;
      for (const scalar leaf : total) start.push_back(f.parameter(leaf));
      const value end = f.parameter(part.front().size());
      const values state = f.code().begin_loop(start);
      f.code().loop_while(state[0] < end);
      values operands;
      for (const array& column : part)
        operands.push_back(cast(column.dtype(), state[1 + operands.size()]));
      values next{state[0] + 1};
      for (const value leaf :
           f.inline_function(combine, joined(operands, read_element(f, part, state[0])))) {
        next.push_back(cast(state[next.size()].type(), leaf));
      }
      f.code().end_loop(next);
      return part_of(state, 1);
    };
    total = detail::fetch(map_columns(call, {counting(call, 1, terms.front().device())}, walk));
  }
  return total;
}

/// Whether `wide` converts to the integer or boolean `type` with the loss of at most its fraction.
bool fits(scalar wide, dtype type) {
  if (is_float(wide.type())) return std::trunc(wide.as<double>()) == wide.astype(type).as<double>();
  const scalar narrow = wide.astype(type);
  return narrow.astype(wide.type()).bits() == wide.bits() &&
         (narrow.as<double>() < 0) == (wide.as<double>() < 0);
}

/// Whether a total of `type` would have come to `wide`, converted, had it been converted at each
/// step. `operation` is null if it is not a plain one.
bool may_convert_once(scalar wide, dtype type, const plain_operation* operation) {
  if (type == wide.type() || is_float(type)) return true;
  if (operation == nullptr) return !is_float(wide.type()) && fits(wide, type);
  if (operation->type == boolean) return true;
  if (operation->code == op::minimum || operation->code == op::maximum) return fits(wide, type);
  return !is_float(wide.type()) && type != boolean;  // Integers wrap alike in any width.
}

/// The integer sum of float terms, if each step drops just the fraction of its term. That is so
/// unless a term with a fraction can meet a total of the other sign.
std::optional<scalar> sum_of_whole_parts(const char* call, const array& terms, scalar initial) {
  const array whole = ops::converted(call, terms, initial.type());
  const scalars found =
      detail::fetch({fold_in_any_order(call, whole, initial, {op::add, initial.type()}),
                     all(terms == trunc(terms)), all(terms >= 0)});
  const bool is_exact = found[1].as<bool>() || (found[2].as<bool>() && initial.as<double>() >= 0);
  return is_exact ? std::optional(found[0]) : std::nullopt;
}

}  // namespace
}  // namespace fusile::algorithms

namespace fusile::detail {

scalars fold(const char* call, const columns& values, const scalars& initial,
             const function_ptr& combine) {
  using namespace algorithms;
  if (values.front().size() == 0) return initial;
  const dtypes words = combine->closure.body.result_types();
  if (auto typed = on_members(*combine); typed &&
                                         std::ranges::equal(initial, words, {}, &scalar::type) &&
                                         !plain_operations(*typed).empty()) {
    const dtypes members = typed->closure.body.result_types();
    return retyped(fold(call, retyped(call, values, members), retyped(initial, members),
                        std::make_shared<traced_function>(std::move(*typed))),
                   words);
  }
  const std::vector<plain_operation> operations = plain_operations(*combine);
  if (operations.size() == 1 && operations[0].code == op::add && is_float(operations[0].type) &&
      is_integer(initial[0].type())) {
    if (const auto sum = sum_of_whole_parts(call, values[0], initial[0])) return {*sum};
    return fold_one_by_one(call, values, initial, *combine);
  }

  scalars start;
  for (const array& leaf : values) start.push_back(initial[start.size()].astype(leaf.dtype()));
  columns pending = operations.empty() ? fold_in_order(call, values, start, *combine) : columns();
  for (std::size_t i = 0; i < operations.size(); ++i) {
    pending.push_back(fold_in_any_order(call, values[i], start[i], operations[i]));
  }

  scalars totals = fetch(pending);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const dtype type = initial[i].type();
    if (!may_convert_once(totals[i], type, operations.empty() ? nullptr : &operations[i])) {
      return fold_one_by_one(call, values, initial, *combine);
    }
    totals[i] = totals[i].astype(type);
  }
  return totals;
}

}  // namespace fusile::detail
