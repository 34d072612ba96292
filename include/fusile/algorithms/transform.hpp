#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>

#include <fusile/algorithms/fill.hpp>
#include <fusile/detail/totals.hpp>
#include <fusile/elementwise.hpp>

// Algorithms that map each element. All are lazy, and an output may overlap an input in any way.
namespace fusile::detail {

/// Writes `f` of `count` elements of each input, where there is no mask or it is true.
template <class Out, class F, class... Inputs>
Out transform_range(const call_site& at, std::int64_t count, const std::optional<array>& mask,
                    const Out& out, const F& f, const Inputs&... inputs) {
  using T = traced_result_t<F, value_t<Inputs>...>;
  selection part = at.first(count);
  part.may_be_unused = mask || sizeof...(Inputs) > 1;
  columns arguments;
  ((arguments = joined(std::move(arguments), inputs.read(part))), ...);
  return at.write<T>(out, at.map<T, argument_t<Inputs>...>(f, arguments, mask), mask);
}

/// Traces what `f` makes of an element of `It`, and marks the leaves that it leaves alone.
template <class It, class F>
lifted_function trace_visit(const call_site& at, const F& f) {
  using T = value_t<It>;
  std::uint64_t unchanged_leaves = 0;
  const auto visit = [&](const traced_t<T>& given) {
    traced_t<T> visited = given;
    decltype(auto) argument = as_lvalues<typename It::reference>(visited);
    if constexpr (requires { f(argument); }) {
      f(argument);
    } else {
      check_function<F, traced_t<T>>();
    }
    const symbols before = flatten(given);
    const symbols after = flatten(visited);
    for (std::size_t leaf = 0; leaf < before.size(); ++leaf) {
      const bool is_same = before[leaf].position == after[leaf].position;
      unchanged_leaves |= std::uint64_t{is_same} << leaf;
    }
    // Returning a leaf that was left alone would count as a use of it.
    std::size_t next = 0;
    const auto if_changed = [&]<class Leaf>(const Leaf& result) {
      return (unchanged_leaves >> next++ & 1U) != 0 ? Leaf() : result;
    };
    return detail::map_leaves(if_changed, visited);
  };
  function_ptr traced = trace_as<T, T>(at.name, at.where, visit);
  return {std::move(traced), unchanged_leaves};
}

template <class F, class It>
concept traced_visitor =
    !is_marked_lifted<F> && !any_record<value_t<It>> &&
    requires(const F& f, traced_t<value_t<It>>& visited,
             decltype(as_lvalues<typename It::reference>(visited))& argument) { f(argument); };

template <class It, class F>
It for_each_in_range(const char* call, const It& first, std::int64_t count, const F& f) {
  using T = value_t<It>;
  static_assert(leaf_count<T>() < 64, "for_each takes elements of at most 63 numbers");
  const call_site at(call, first);
  selection part = at.first(count);
  lifted_function visitor;
  if constexpr (!lifts || traced_visitor<F, It>) {
    visitor = trace_visit<It>(at, f);
  } else {
    visitor = lift_as<visit, argument_t<It>>(call, at.where, f);
  }
  constexpr std::uint64_t all = (std::uint64_t{1} << leaf_count<T>()) - 1;
  const columns inputs = first.read(part);
  columns results = at.apply(visitor.function, inputs);
  part.unchanged_leaves = visitor.unchanged_leaves;
  if (part.unchanged_leaves != all) {
    for (std::size_t leaf = 0; leaf < results.size(); ++leaf) {
      if ((part.unchanged_leaves >> leaf & 1U) != 0) results[leaf] = inputs[leaf];
    }
    transaction changes;
    first.template write<T>(part, results, changes);
    changes.commit();
  }
  return first + count;
}

/// The predicate that an element equals `value`.
template <class T, class Value>
auto equal_to_value(const Value& value) {
  if constexpr (complex_number<T>) {
    return [wanted = as_element<T>(value)](const auto& x) { return x == wanted; };
  } else if constexpr (any_record<T>) {
    return [wanted = as_element<T>(value)](const T& x) -> bool { return x == wanted; };
  } else {
    return [wanted = as_element<T>(value)](const auto& x) { return all_parts_equal(x, wanted); };
  }
}

/// `if_true` where the boolean is true, and elsewhere `if_false`.
columns choose(const array& conditions, const columns& if_true, const columns& if_false);

template <class In, class Stencil, class Out, class Predicate, class Value>
Out replace_into(const char* call, const In& first, std::int64_t count, const Stencil& stencil,
                 const Out& out, const Predicate& holds, const Value& replacement) {
  auto given = as_element<written_t<Out, value_t<In>>>(replacement);
  using T = written_t<Out, common_element_t<value_t<In>, decltype(given)>>;
  const call_site at(call, first, stencil, out);
  const scalars value = to_scalars(detail::convert<T>(given));
  return at.write<T>(out, choose(at.test(stencil, count, holds), at.repeat(value, count),
                                 at.read_as<T>(first, count)));
}

}  // namespace fusile::detail

namespace fusile {

template <detail::device_iterator In, detail::device_iterator Out, detail::device_function F>
Out transform(In first, In last, Out out, const F& f) {
  const detail::call_site at("transform", first, out);
  return detail::transform_range(at, last - first, detail::no_mask, out, f, first);
}

template <detail::device_iterator In, detail::device_iterator Other, detail::device_iterator Out,
          detail::device_function F>
Out transform(In first, In last, Other other, Out out, const F& f) {
  const detail::call_site at("transform", first, other, out);
  return detail::transform_range(at, last - first, detail::no_mask, out, f, first, other);
}

/// Writes `f(first[i])` to `out[i]` where `holds(stencil[i])`, and leaves the rest as it is.
template <detail::device_iterator In, detail::device_iterator Stencil, detail::device_iterator Out,
          detail::device_function F, detail::device_function Predicate>
Out transform_if(In first, In last, Stencil stencil, Out out, const F& f, const Predicate& holds) {
  const detail::call_site at("transform_if", first, stencil, out);
  const auto count = last - first;
  return detail::transform_range(at, count, at.test(stencil, count, holds), out, f, first);
}

template <detail::device_iterator In, detail::device_iterator Out, detail::device_function F,
          detail::device_function Predicate>
Out transform_if(In first, In last, Out out, const F& f, const Predicate& holds) {
  return fusile::transform_if(first, last, first, out, f, holds);
}

template <detail::device_iterator In, detail::device_iterator Other,
          detail::device_iterator Stencil, detail::device_iterator Out, detail::device_function F,
          detail::device_function Predicate>
Out transform_if(In first, In last, Other other, Stencil stencil, Out out, const F& f,
                 const Predicate& holds) {
  const detail::call_site at("transform_if", first, other, stencil, out);
  const auto count = last - first;
  return detail::transform_range(at, count, at.test(stencil, count, holds), out, f, first, other);
}

/// Calls `f` on each element as an lvalue, or for a zip on a tuple of them, and stores those that
/// it assigns. Returns `last`.
template <detail::device_iterator It, detail::device_function F>
It for_each(It first, It last, const F& f) {
  return detail::for_each_in_range("for_each", first, last - first, f);
}

template <detail::device_iterator It, detail::device_function F>
It for_each_n(It first, detail::integer count, const F& f) {
  return detail::for_each_in_range("for_each_n", first, count.value, f);
}

/// The first element, then `f(first[i], first[i - 1])` for each of the others.
template <detail::device_iterator In, detail::device_iterator Out,
          detail::device_function F = std::minus<detail::value_t<In>>>
Out adjacent_difference(In first, In last, Out out, const F& f = {}) {
  using T = detail::value_t<In>;
  using Result = detail::written_t<Out, detail::traced_result_t<F, T, T>>;
  const detail::call_site at("adjacent_difference", first, out);
  const auto count = last - first;
  const detail::columns values = at.read(first, count);
  const array has_previous = at.first(count).positions() != 0;
  const detail::columns differences = at.map<Result, T, T>(
      f, detail::joined(values, at.read_shifted(first, count, -1)), has_previous);
  return at.write<Result>(out,
                          detail::choose(has_previous, differences, at.convert<Result, T>(values)));
}

/// Sets `first[i]` to `replacement` where `holds(stencil[i])`.
template <detail::device_iterator It, detail::device_iterator Stencil,
          detail::device_function Predicate, class T = detail::value_t<It>>
void replace_if(It first, It last, Stencil stencil, const Predicate& holds, const T& replacement) {
  const detail::call_site at("replace_if", first, stencil);
  const auto count = last - first;
  detail::fill_range(at.name, first, count, replacement, at.test(stencil, count, holds));
}

template <detail::device_iterator It, detail::device_function Predicate,
          class T = detail::value_t<It>>
void replace_if(It first, It last, const Predicate& holds, const T& replacement) {
  fusile::replace_if(first, last, first, holds, replacement);
}

template <detail::device_iterator It, class Old = detail::value_t<It>, class New = Old>
void replace(It first, It last, const Old& old, const New& replacement) {
  const detail::call_site at("replace", first);
  const array is_old = at.test(first, last, detail::equal_to_value<detail::value_t<It>>(old));
  detail::fill_range(at.name, first, last - first, replacement, is_old);
}

/// Copies the range, with `replacement` where `holds(stencil[i])`.
template <detail::device_iterator In, detail::device_iterator Stencil, detail::device_iterator Out,
          detail::device_function Predicate, class T = detail::value_t<In>>
Out replace_copy_if(In first, In last, Stencil stencil, Out out, const Predicate& holds,
                    const T& replacement) {
  return detail::replace_into("replace_copy_if", first, last - first, stencil, out, holds,
                              replacement);
}

template <detail::device_iterator In, detail::device_iterator Out,
          detail::device_function Predicate, class T = detail::value_t<In>>
Out replace_copy_if(In first, In last, Out out, const Predicate& holds, const T& replacement) {
  return fusile::replace_copy_if(first, last, first, out, holds, replacement);
}

template <detail::device_iterator In, detail::device_iterator Out, class Old = detail::value_t<In>,
          class New = Old>
Out replace_copy(In first, In last, Out out, const Old& old, const New& replacement) {
  return detail::replace_into("replace_copy", first, last - first, first, out,
                              detail::equal_to_value<detail::value_t<In>>(old), replacement);
}

}  // namespace fusile
