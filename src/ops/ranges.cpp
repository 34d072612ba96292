#include <algorithm>
#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>

#include "base/fail.hpp"
#include "graph/arithmetic.hpp"
#include "ops/checks.hpp"
#include "ops/composer.hpp"
#include "ops/exact.hpp"
#include "ops/nodes.hpp"
#include "ops/primitives.hpp"
#include "ops/reducers.hpp"

// Evenly spaced numbers: arange and linspace.
namespace fusile::detail {
namespace {

using graph::value;
using ops::exact;
using ops::exact_number;

/// 0, 1, ... as i64.
array positions(const char* call, std::int64_t count, const placement& options) {
  ops::check_shape(call, count);
  return ops::add_array(call, options.chosen_device(), graph::counter{}, count, i64);
}

scalar nearest(exact_number number, dtype type) {
  return scalar(static_cast<double>(number)).astype(type);
}

bool overflows(exact_number number, dtype type) {
  return extended::isinf(exact(nearest(number, type)));
}

/// Throws unless `type` has a value for `element`, which an integer type truncates.
void check_fits(const char* call, exact_number element, dtype type) {
  const exact_number whole = extended::trunc(element);
  const bool fits = is_integer(type)
                        ? ops::rounded_up(whole, type) && ops::rounded_down(whole, type)
                        : !overflows(element, type);
  if (fits) return;
  const bool is_plain = whole == element && extended::abs(element) < 1e20;
  fail("{}: {} does not fit {}; ask for a wider type", call,
       is_plain ? fmt::to_string(static_cast<__int128_t>(element))
                : fmt::to_string(static_cast<double>(element)),
       type);
}

/// A power of two by which to divide a step, so that it keeps all its digits in the float `type`
/// and no multiple of it up to `span` overflows.
double unit_for(exact_number step, exact_number span, dtype type) {
  if (overflows(2 * span, type)) return 4;
  return extended::abs(step) < (type == f32 ? 0x1p-126 : 0x1p-1022) ? 0x1p-64 : 1;
}

/// Rounding to the float type `held` may bring the last elements to `end`, which they must stay
/// short of.
array kept_short(const array& values, exact_number first, exact_number last, exact_number end,
                 dtype held) {
  const exact_number widest_gap =
      ops::spacing(std::max(extended::abs(first), extended::abs(end)), held);
  if (extended::abs(end - last) > 8 * widest_gap) return values;
  const exact_number short_of_end = extended::nextafter(end, first);
  return first < end ? minimum(values, *ops::rounded_down(short_of_end, held))
                     : maximum(values, *ops::rounded_up(short_of_end, held));
}

array integer_range(__int128_t start, __int128_t stop, __int128_t step, dtype type,
                    const placement& options) {
  const __int128_t steps = (stop - start + step + (step > 0 ? -1 : 1)) / step;
  const auto count = static_cast<std::int64_t>(std::clamp<__int128_t>(steps, 0, INT64_MAX));
  array values = positions("arange", count, options);
  if (count == 0) return ops::converted("arange", values, type);

  const __int128_t last = start + (count - 1) * step;
  const dtype wide = std::max(start, last) > INT64_MAX ? u64 : i64;
  for (const __int128_t end : {start, last}) {
    check_fits("arange", static_cast<exact_number>(end), type);
    check_fits("arange", static_cast<exact_number>(end), wide);
  }
  // Steps may wrap on the way, and still arrive.
  values = values.astype(wide);
  if (step != 1) values *= scalar(wide, static_cast<std::uint64_t>(step));
  if (start != 0) values += scalar(wide, static_cast<std::uint64_t>(start));
  values = ops::converted("arange", values, type);
  // A float type that holds the end and every whole number before it rounds nothing.
  const auto reach = static_cast<exact_number>(std::max({start, -start, stop, -stop}));
  if (!is_float(type) || ops::spacing(reach, type) <= 1) return values;
  return kept_short(values, static_cast<exact_number>(start), static_cast<exact_number>(last),
                    static_cast<exact_number>(stop), type);
}

/// How far the number that the user meant may lie from this argument. One that is whole, or that
/// needs few of its type's digits as 0.25 does, is meant as it is.
exact_number uncertainty(scalar number) {
  if (!is_float(number.type())) return 0;
  const exact_number given = exact(number);
  const exact_number spacing = ops::spacing(given, number.type());
  const bool is_whole = given == extended::trunc(given) && spacing <= 1;
  return is_whole || extended::fmod(given, spacing * 0x1p16) == 0 ? 0 : spacing / 2;
}

/// The number of steps that start short of `stop`. A step that would end there but for the rounding
/// of the arguments, as the 100th of 0.01F does at 1, is taken to end there.
std::int64_t float_count(scalar start, scalar stop, scalar step) {
  const exact_number steps = (exact(stop) - exact(start)) / exact(step);
  if (steps <= 0) return 0;
  const exact_number slack = (uncertainty(start) + uncertainty(stop) + steps * uncertainty(step)) /
                             extended::abs(exact(step));
  const bool arrives = extended::abs(steps - extended::round(steps)) <= slack;
  return static_cast<std::int64_t>(std::clamp<exact_number>(
      arrives ? extended::round(steps) : extended::ceil(steps), 1, INT64_MAX));
}

array float_range(scalar start, scalar stop, scalar step, dtype type, dtype working,
                  const placement& options) {
  const std::int64_t count = float_count(start, stop, step);
  const array counted = positions("arange", count, options);
  if (count == 0) return ops::converted("arange", counted, type);

  const exact_number first = exact(start);
  const exact_number stride = count == 1 ? 1 : exact(step);
  const exact_number last = first + (count - 1) * stride;
  for (const exact_number end : {first, last}) check_fits("arange", end, type);

  const double unit =
      unit_for(stride, std::max(extended::abs(first), extended::abs(last)), working);
  array values = ops::converted("arange", counted, working) * nearest(stride / unit, working);
  if (unit < 1) values *= unit;
  values += nearest(first / std::max(unit, 1.0), working);
  if (unit > 1) values *= unit;

  values = kept_short(values, first, last, exact(stop), is_float(type) ? type : working);
  return ops::converted("arange", values, type);
}

}  // namespace

array arange(scalar start, scalar stop, scalar step, const placement& options) {
  if (options.type && is_complex(*options.type)) {
    return arange(start, stop, step,
                  placement(component_type(*options.type), options.chosen_device()))
        .astype(*options.type);
  }
  if (exact(step) == 0) fail("arange: the step from {} to {} is 0", start, stop);
  std::optional<dtype> widest;
  bool are_whole = true;
  for (const scalar given : {start, stop, step}) {
    const exact_number number = exact(given);
    if (!extended::isfinite(number)) {
      fail("arange: start {}, stop {} and step {} must be finite", start, stop, step);
    }
    if (is_float(given.type())) widest = result_type(widest.value_or(f16), given.type());
    are_whole = are_whole && number == extended::trunc(number) && extended::abs(number) <= 0x1p64;
  }
  const dtype type = options.type.value_or(widest.value_or(i64));
  if (!widest || (are_whole && is_integer(type))) {
    const auto whole = [](scalar number) { return static_cast<__int128_t>(exact(number)); };
    return integer_range(whole(start), whole(stop), whole(step), type, options);
  }
  const dtype working = ops::accumulator_for(is_float(type) ? type : *widest);
  return float_range(start, stop, step, type, working, options);
}

array linspace(double start, double stop, std::int64_t count, const placement& options) {
  const dtype type = options.type.value_or(f32);
  if (is_complex(type)) {
    return linspace(start, stop, count, placement(component_type(type), options.chosen_device()))
        .astype(type);
  }
  if (!is_float(type)) fail("linspace: {} is not a float type; use arange, or astype", type);
  if (count < 0) fail("linspace: the count, {}, is negative", count);
  if (!std::isfinite(start) || !std::isfinite(stop)) {
    fail("linspace: start {} and stop {} must be finite", start, stop);
  }
  for (const double end : {start, stop}) check_fits("linspace", end, type);
  if (count < 2) return fill("linspace", count, start, placement(type, options.chosen_device()));

  // Each half counts from its own end, so both ends are exact, and is held to its own side of the
  // middle, so rounding cannot make the two overlap.
  const dtype working = ops::accumulator_for(type);
  const exact_number half_span = (exact(stop) - start) / 2;
  const exact_number step = 2 * half_span / (count - 1);
  const double unit = unit_for(step, half_span, working);
  ops::composer f;
  const auto parameter = [&](exact_number number) { return f.parameter(nearest(number, working)); };
  const dtype index = count <= INT32_MAX ? i32 : i64;
  const value position = cast(index, f.code().argument(i64));
  const value from_stop = position - f.parameter(scalar(count - 1).astype(index));
  const value is_near_start = position < -from_stop;
  const value steps = cast(working, select(is_near_start, position, from_stop));
  const value first = parameter(start);
  const value end = select(is_near_start, first, parameter(stop));
  const value scaled_step = parameter(step / unit);
  const value counted = end + steps * scaled_step * parameter(unit);

  const value middle = parameter(start + half_span);
  const value is_past = select(end<middle, counted> middle, (end == middle) | (counted < middle));
  const value element = select(is_past | (position == -from_stop), middle, counted);
  return ops::map("linspace", f.finish({cast(type, element)}),
                  {positions("linspace", count, options)})
      .front();
}

}  // namespace fusile::detail
