#pragma once

#include <fusile/detail/comparing.hpp>

namespace fusile::detail {

/// Elements in two groups: the `flagged` ones, then the others.
struct partitioned {
  columns all;
  std::int64_t flagged;

  columns front() const;
  columns back() const;
};

/// Waits for the number of flags.
partitioned flagged_first(const char* call, const columns& table, const array& flags);

bool are_flags_first(const array& flags);

template <class It, class Stencil, class Pred>
It partition_in_place(const char* call, const It& first, const It& last, const Stencil& stencil,
                      const Pred& pred) {
  const call_site at(call, first, stencil);
  const partitioned groups =
      flagged_first(call, at.read(first, last), at.test(stencil, last - first, pred));
  at.write<value_t<It>>(first, groups.all);
  return first + groups.flagged;
}

template <class In, class Stencil, class Yes, class No, class Pred>
std::pair<Yes, No> partition_apart(const char* call, const In& first, const In& last,
                                   const Stencil& stencil, const Yes& out_true, const No& out_false,
                                   const Pred& pred) {
  const call_site at(call, first, stencil, out_true, out_false);
  const partitioned groups =
      flagged_first(call, at.read(first, last), at.test(stencil, last - first, pred));
  return at.write_both<value_t<In>, value_t<In>>(out_true, groups.front(), out_false,
                                                 groups.back());
}

}  // namespace fusile::detail

// Parting the elements for which `pred` holds from the others. With a `stencil`, `pred` is asked
// about its elements instead. Every form keeps the order within both groups, and waits.
namespace fusile {

#define FUSILE_PARTITION(name)                                            \
  template <detail::device_iterator It, detail::device_function Pred>     \
  It name(It first, It last, const Pred& pred) {                          \
    return detail::partition_in_place(#name, first, last, first, pred);   \
  }                                                                       \
  template <detail::device_iterator It, detail::device_iterator Stencil,  \
            detail::device_function Pred>                                 \
  It name(It first, It last, Stencil stencil, const Pred& pred) {         \
    return detail::partition_in_place(#name, first, last, stencil, pred); \
  }

#define FUSILE_PARTITION_COPY(name)                                                                \
  template <detail::device_iterator In, detail::device_iterator Yes, detail::device_iterator No,   \
            detail::device_function Pred>                                                          \
  std::pair<Yes, No> name(In first, In last, Yes out_true, No out_false, const Pred& pred) {       \
    return detail::partition_apart(#name, first, last, first, out_true, out_false, pred);          \
  }                                                                                                \
  template <detail::device_iterator In, detail::device_iterator Stencil,                           \
            detail::device_iterator Yes, detail::device_iterator No, detail::device_function Pred> \
  std::pair<Yes, No> name(In first, In last, Stencil stencil, Yes out_true, No out_false,          \
                          const Pred& pred) {                                                      \
    return detail::partition_apart(#name, first, last, stencil, out_true, out_false, pred);        \
  }

/// Moves those for which `pred` holds to the front, and returns their end.
FUSILE_PARTITION(partition)
FUSILE_PARTITION(stable_partition)

/// Copies each group to its own output, which needs room only for that, and returns both ends.
FUSILE_PARTITION_COPY(partition_copy)
FUSILE_PARTITION_COPY(stable_partition_copy)

#undef FUSILE_PARTITION
#undef FUSILE_PARTITION_COPY

/// The first element for which `pred` does not hold.
template <detail::device_iterator It, detail::device_function Pred>
It partition_point(It first, It last, const Pred& pred) {
  const detail::call_site at("partition_point", first);
  return first + detail::find_flag(at.name, at.test(first, last, pred), /*sought=*/false);
}

/// Whether all elements for which `pred` holds come before all others.
template <detail::device_iterator It, detail::device_function Pred>
bool is_partitioned(It first, It last, const Pred& pred) {
  const detail::call_site at("is_partitioned", first);
  return detail::are_flags_first(at.test(first, last, pred));
}

}  // namespace fusile
