#pragma once

#include <fusile/algorithms/transform.hpp>
#include <fusile/detail/capacity.hpp>
#include <fusile/detail/comparing.hpp>

namespace fusile::detail {

/// The elements whose flag is `kept`, in order, for an output that starts this vector, if any, and
/// has this `capacity`. Waits.
columns keep_flagged(const char* call, const columns& table, const array& flags,
                     vector_storage* output, std::int64_t capacity, bool kept = true);

/// Whether each key is the first of its run.
array first_of_runs(const char* call, const keyed_runs& runs);

std::int64_t count_flags(const array& flags);

/// Copies the elements for which `pred` of the stencil's element is `kept`.
template <class In, class Stencil, class Out, class Pred>
Out copy_where(const char* call, const In& first, const In& last, const Stencil& stencil,
               const Out& out, const Pred& pred, bool kept) {
  const call_site at(call, first, stencil, out);
  const array flags = at.test(stencil, last - first, pred);
  return at.write<value_t<In>>(out,
                               keep_flagged(call, at.read(first, last), flags, out.starts_vector(),
                                            detail::capacity_of(out), kept));
}

/// The keys that start a run, then the `payload` beside them.
template <class Keys, class Same>
columns unique_rows(const call_site& at, const Keys& first, const Keys& last, const Same& same,
                    std::int64_t capacity, const columns& payload = {}) {
  const keyed_runs runs = runs_of(at, first, last, same);
  return keep_flagged(at.name, joined(runs.keys, payload), first_of_runs(at.name, runs),
                      /*output=*/nullptr, capacity);
}

}  // namespace fusile::detail

// Keeping some elements, in their order. Each call waits, to learn how many, and returns the end of
// what it kept. An output needs room only for that; elements past it stay as they were.
namespace fusile {

/// Copies the elements for which `pred` holds.
template <detail::device_iterator In, detail::device_iterator Out, detail::device_function Pred>
Out copy_if(In first, In last, Out out, const Pred& pred) {
  return detail::copy_where("copy_if", first, last, first, out, pred, /*kept=*/true);
}

/// With a `stencil`, `pred` is asked about its elements instead.
template <detail::device_iterator In, detail::device_iterator Stencil, detail::device_iterator Out,
          detail::device_function Pred>
Out copy_if(In first, In last, Stencil stencil, Out out, const Pred& pred) {
  return detail::copy_where("copy_if", first, last, stencil, out, pred, /*kept=*/true);
}

/// Moves the elements that differ from `value` to the front.
template <detail::device_iterator It, class T>
It remove(It first, It last, const T& value) {
  return detail::copy_where("remove", first, last, first, first,
                            detail::equal_to_value<detail::value_t<It>>(value), /*kept=*/false);
}

template <detail::device_iterator In, detail::device_iterator Out, class T>
Out remove_copy(In first, In last, Out out, const T& value) {
  return detail::copy_where("remove_copy", first, last, first, out,
                            detail::equal_to_value<detail::value_t<In>>(value), /*kept=*/false);
}

/// Moves the elements for which `pred` does not hold to the front.
template <detail::device_iterator It, detail::device_function Pred>
It remove_if(It first, It last, const Pred& pred) {
  return detail::copy_where("remove_if", first, last, first, first, pred, /*kept=*/false);
}

template <detail::device_iterator It, detail::device_iterator Stencil, detail::device_function Pred>
It remove_if(It first, It last, Stencil stencil, const Pred& pred) {
  return detail::copy_where("remove_if", first, last, stencil, first, pred, /*kept=*/false);
}

template <detail::device_iterator In, detail::device_iterator Out, detail::device_function Pred>
Out remove_copy_if(In first, In last, Out out, const Pred& pred) {
  return detail::copy_where("remove_copy_if", first, last, first, out, pred, /*kept=*/false);
}

template <detail::device_iterator In, detail::device_iterator Stencil, detail::device_iterator Out,
          detail::device_function Pred>
Out remove_copy_if(In first, In last, Stencil stencil, Out out, const Pred& pred) {
  return detail::copy_where("remove_copy_if", first, last, stencil, out, pred, /*kept=*/false);
}

/// Keeps the first of each run of neighbours that are the `same`.
template <detail::device_iterator It, detail::device_function Same = std::equal_to<>>
It unique(It first, It last, const Same& same = {}) {
  const detail::call_site at("unique", first);
  return at.write<detail::value_t<It>>(first,
                                       detail::unique_rows(at, first, last, same, last - first));
}

template <detail::device_iterator In, detail::device_iterator Out,
          detail::device_function Same = std::equal_to<>>
Out unique_copy(In first, In last, Out out, const Same& same = {}) {
  const detail::call_site at("unique_copy", first, out);
  return at.write<detail::value_t<In>>(
      out, detail::unique_rows(at, first, last, same, detail::capacity_of(out)));
}

/// `unique` of the keys, each of which takes its value along.
template <detail::device_iterator Keys, detail::device_iterator Values,
          detail::device_function Same = std::equal_to<>>
std::pair<Keys, Values> unique_by_key(Keys first, Keys last, Values values, const Same& same = {}) {
  const detail::call_site at("unique_by_key", first, values);
  return detail::write_keyed<detail::value_t<Keys>, detail::value_t<Values>>(
      at, first, values,
      detail::unique_rows(at, first, last, same, last - first, at.read(values, last - first)));
}

template <detail::device_iterator Keys, detail::device_iterator In, detail::device_iterator KeysOut,
          detail::device_iterator Out, detail::device_function Same = std::equal_to<>>
std::pair<KeysOut, Out> unique_by_key_copy(Keys first, Keys last, In values, KeysOut keys_out,
                                           Out out, const Same& same = {}) {
  const detail::call_site at("unique_by_key_copy", first, values, keys_out, out);
  const std::int64_t capacity = std::min(detail::capacity_of(keys_out), detail::capacity_of(out));
  return detail::write_keyed<detail::value_t<Keys>, detail::value_t<In>>(
      at, keys_out, out,
      detail::unique_rows(at, first, last, same, capacity, at.read(values, last - first)));
}

/// How many elements `unique` would keep.
template <detail::device_iterator It, detail::device_function Same = std::equal_to<>>
std::ptrdiff_t unique_count(It first, It last, const Same& same = {}) {
  const detail::call_site at("unique_count", first);
  return detail::count_flags(
      detail::first_of_runs(at.name, detail::runs_of(at, first, last, same)));
}

}  // namespace fusile
