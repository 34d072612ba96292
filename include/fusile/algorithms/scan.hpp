#pragma once

#include <fusile/detail/comparing.hpp>
#include <fusile/detail/totals.hpp>

namespace fusile::detail {

struct scan_rules {
  function_ptr combine = nullptr;

  /// Combined before each run's elements, unless it is empty.
  scalars initial = {};
  bool is_exclusive = false;

  /// With none, all elements make one run.
  std::optional<keyed_runs> runs = {};
};

columns running_totals(const char* call, const columns& items, const scan_rules& rules);

/// Scans `items`, which are of type `T`.
template <element T, class Out, class Op>
Out scan_into(const call_site& at, const columns& items, const Out& out, const Op& op,
              scan_rules rules = {}) {
  rules.combine = trace_as<T, T, T>(at.name, at.where, op);
  return at.write<T>(out, running_totals(at.name, items, rules));
}

/// An exclusive scan's totals have the type of its start, and an inclusive one's that of what `Op`
/// gives.
template <bool IsExclusive, class Op, element Start, element Term>
auto scan_total() {
  if constexpr (IsExclusive) {
    return Start{};
  } else if constexpr (number<Term>) {
    return traced_result_t<Op, Start, Term>{};
  } else {
    return traced_result_t<Op, common_element_t<Start, Term>, common_element_t<Start, Term>>{};
  }
}

/// Every partial total is an output, so it must convert to a `Total` as each step of a loop would.
/// Between integers and floats, converting the terms comes closest to that.
template <element Total, element Partial>
inline constexpr bool stands_for_total =
    !number<Total> ||
    (std::integral<Total> == std::integral<Partial> && sizeof(Partial) >= sizeof(Total));

/// Scans `f` of each element, from `init`.
template <bool IsExclusive, class In, class Out, class F, class T, class Op>
Out scan_from(const call_site& at, const In& first, std::int64_t count, const Out& out, const F& f,
              const T& init, const Op& op, std::optional<keyed_runs> runs = {}) {
  using term = traced_result_t<F, value_t<In>>;
  auto start = as_element<term>(init);
  using total = decltype(scan_total<IsExclusive, Op, decltype(start), term>());
  using exact = partial_total_t<Op, total, term>;
  using partial = std::conditional_t<stands_for_total<total, exact>, exact, total>;
  const scan_rules rules{trace_as<partial, partial, partial>(at.name, at.where, op),
                         to_scalars(detail::convert<partial>(start)), IsExclusive, std::move(runs)};
  const columns terms = at.map<partial, argument_t<In>>(f, at.read(first, count));
  return at.write<total>(out,
                         at.converted(running_totals(at.name, terms, rules), leaf_types<total>()));
}

}  // namespace fusile::detail

// Running totals. `op` must be associative; it need not commute or have an identity. Totals have
// the type of the elements if there is no `init`; else in an exclusive scan that of `init`, and in
// an inclusive one that of `op(init, element)`. All are lazy, may write over their input, and
// return the output's end. Maps that feed a scan join its kernel.
namespace fusile {

/// Output `i` combines the elements up to and with `i`.
template <detail::device_iterator In, detail::device_iterator Out,
          detail::device_function Op = std::plus<>>
Out inclusive_scan(In first, In last, Out out, const Op& op = {}) {
  const detail::call_site at("inclusive_scan", first, out);
  return detail::scan_into<detail::value_t<In>>(at, at.read(first, last), out, op);
}

/// Output `i` combines `init` and the elements up to and with `i`.
template <detail::device_iterator In, detail::device_iterator Out, class T,
          detail::device_function Op>
Out inclusive_scan(In first, In last, Out out, const T& init, const Op& op) {
  const detail::call_site at("inclusive_scan", first, out);
  return detail::scan_from<false>(at, first, last - first, out, std::identity(), init, op);
}

/// Output `i` combines `init` and the elements before `i`.
template <detail::device_iterator In, detail::device_iterator Out, class T = detail::value_t<In>,
          detail::device_function Op = std::plus<detail::total_t<In, T>>>
Out exclusive_scan(In first, In last, Out out, const T& init = {}, const Op& op = {}) {
  const detail::call_site at("exclusive_scan", first, out);
  return detail::scan_from<true>(at, first, last - first, out, std::identity(), init, op);
}

/// `inclusive_scan` of `f` of each element.
template <detail::device_iterator In, detail::device_iterator Out, detail::device_function F,
          detail::device_function Op>
Out transform_inclusive_scan(In first, In last, Out out, const F& f, const Op& op) {
  using total = detail::traced_result_t<F, detail::value_t<In>>;
  const detail::call_site at("transform_inclusive_scan", first, out);
  return detail::scan_into<total>(
      at, at.map<total, detail::argument_t<In>>(f, at.read(first, last)), out, op);
}

template <detail::device_iterator In, detail::device_iterator Out, detail::device_function F,
          class T, detail::device_function Op>
Out transform_inclusive_scan(In first, In last, Out out, const F& f, const T& init, const Op& op) {
  const detail::call_site at("transform_inclusive_scan", first, out);
  return detail::scan_from<false>(at, first, last - first, out, f, init, op);
}

/// `exclusive_scan` of `f` of each element.
template <detail::device_iterator In, detail::device_iterator Out, detail::device_function F,
          class T, detail::device_function Op>
Out transform_exclusive_scan(In first, In last, Out out, const F& f, const T& init, const Op& op) {
  const detail::call_site at("transform_exclusive_scan", first, out);
  return detail::scan_from<true>(at, first, last - first, out, f, init, op);
}

/// `inclusive_scan` of the values, afresh for each run of neighbouring keys that are the `same`.
template <detail::device_iterator Keys, detail::device_iterator In, detail::device_iterator Out,
          detail::device_function Same = std::equal_to<>, detail::device_function Op = std::plus<>>
Out inclusive_scan_by_key(Keys first, Keys last, In values, Out out, const Same& same = {},
                          const Op& op = {}) {
  const detail::call_site at("inclusive_scan_by_key", first, values, out);
  return detail::scan_into<detail::value_t<In>>(at, at.read(values, last - first), out, op,
                                                {.runs = detail::runs_of(at, first, last, same)});
}

/// `exclusive_scan` of the values, afresh for each run of neighbouring keys that are the `same`.
template <detail::device_iterator Keys, detail::device_iterator In, detail::device_iterator Out,
          class T = detail::value_t<In>, detail::device_function Same = std::equal_to<>,
          detail::device_function Op = std::plus<detail::total_t<In, T>>>
Out exclusive_scan_by_key(Keys first, Keys last, In values, Out out, const T& init = {},
                          const Same& same = {}, const Op& op = {}) {
  const detail::call_site at("exclusive_scan_by_key", first, values, out);
  return detail::scan_from<true>(at, values, last - first, out, std::identity(), init, op,
                                 detail::runs_of(at, first, last, same));
}

}  // namespace fusile
