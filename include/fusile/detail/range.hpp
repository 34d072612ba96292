#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include <fusile/detail/columns.hpp>
#include <fusile/detail/functions.hpp>

/// Calls with a device iterator look for their function here too. Thrust's headers fill it.
namespace fusile::unqualified {
struct associated {};
}  // namespace fusile::unqualified

// How algorithms read and write through iterators. A range is read as lazy columns, and an output
// is written by giving columns to the vectors behind it, so nothing here runs a kernel.
namespace fusile::detail {

class vector_storage;

/// Which elements a call wants of an iterator, counted from where it points. The k-th of them is at
/// `first + step * k`, or with `indices` at `first + step * indices[k]`.
struct selection {
  const char* call;
  device where;
  std::int64_t count;
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::optional<array> indices = {};

  /// The elements whose boolean is false are not written, and their indices may be anything.
  std::optional<array> mask = {};

  /// Whether a read checks `indices` before it returns, as a write does, and not along with its
  /// result.
  bool checks_at_once = false;

  /// Whether all `indices` are known to lie from 0 up to `count`, and so need no check.
  bool stays_in_range = false;

  /// Whether the algorithm may pass over some of the elements. A read may then reach outside a
  /// vector, which is an error only if an element from there is used.
  bool may_be_unused = false;

  /// A bit for each leaf, from the lowest, that a write need not store.
  std::uint64_t unchanged_leaves = 0;

  /// The same elements for an iterator of which this one sees `offset + stride * i` at `i`.
  selection through(std::int64_t offset, std::int64_t stride = 1) const;

  /// For the iterator that `chosen`, one integer for each of these elements, indexes.
  selection at(const array& chosen) const;

  /// Where each element is, as lazy `i64`.
  array positions() const;
};

/// Not a temporary, of which GCC 12 wrongly warns that it may be uninitialised.
inline const std::optional<array> no_mask;

/// Writes that happen all together or, if anything throws, not at all.
class transaction {
 public:
  /// Throws unless `target` has the selected elements.
  void add(const std::shared_ptr<vector_storage>& target, const selection& part,
           const columns& values);
  void commit();

  struct change;

 private:
  small_vector<std::shared_ptr<change>, 2> changes_;
};

/// Throws that a function assigned to an element that is read-only.
[[noreturn]] void refuse_write(const char* call);

struct device_iterator_tag : unqualified::associated {};

template <class It>
concept device_iterator = std::derived_from<It, device_iterator_tag>;

template <class It>
using value_t = typename It::value_type;

/// The value type of an iterator that takes elements of any type and gives none.
struct write_only {};

/// The type that a `T` has once it is written to `Out`.
template <class Out, class T>
using written_t = std::conditional_t<element<value_t<Out>>, value_t<Out>, T>;

/// A host element as it is, and the element that a proxy such as `v[0]` stands for. Among numbers
/// an enumerator is one too. Anything else is converted to `Fallback`.
template <class Fallback, class T>
auto as_element(const T& value) {
  if constexpr (std::is_enum_v<T> && arithmetic<Fallback> && std::is_convertible_v<T, Fallback>) {
    return +value;
  } else if constexpr (requires {
                         requires !record<T>;
                         requires element<typename T::value_type>;
                         requires std::convertible_to<T, typename T::value_type>;
                       }) {
    return static_cast<typename T::value_type>(value);
  } else {
    return static_cast<std::conditional_t<element<T>, host_t<T>, Fallback>>(value);
  }
}

/// Whether a conversion takes no function of the whole element.
template <class To, class From>
concept converts_by_leaves =
    std::same_as<To, From> || (!any_record<To, From> && !(complex_element<To> && number<From>));

/// An element that is given by value. A pair or tuple is const, or it could be assigned to in vain.
template <class T>
using read_only = std::conditional_t<std::is_class_v<T> && element<T>, const T, T>;

/// Makes a random-access device iterator of a class that has
///
///     reference operator*() const;                       // one element, for the host
///     void advance(std::ptrdiff_t n);
///     std::ptrdiff_t distance_from(const Derived& origin) const;
///     columns read(const selection& part) const;
///
/// and, where they apply, its own `home`, `starts_vector`, `compare_vectors`, `is_writable`,
/// `write` and `argument`.
template <class Derived, class Value, class Reference = read_only<Value>>
class iterator_base : public device_iterator_tag {
 public:
  using value_type = Value;
  using reference = Reference;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  static constexpr bool is_writable = false;

  /// The device that the elements are on, unless they are computed from nothing.
  std::optional<device> home() const { return {}; }

  /// The vector at whose first element it stands, or null. A selection may write straight into
  /// that.
  vector_storage* starts_vector() const { return nullptr; }

  /// Orders iterators of different vectors, between which there is no distance.
  std::strong_ordering compare_vectors(const Derived& /*other*/) const {
    return std::strong_ordering::equal;
  }

  /// Adds to `changes` the write of `values`, whose elements are of type `T`.
  template <class T>
  void write(const selection& part, const columns& /*values*/, transaction& /*changes*/) const {
    refuse_write(part.call);
  }

  reference operator[](difference_type n) const { return *(self() + n); }

  Derived& operator+=(difference_type n) {
    static_cast<Derived&>(*this).advance(n);
    return static_cast<Derived&>(*this);
  }
  Derived& operator-=(difference_type n) { return *this += -n; }
  Derived& operator++() { return *this += 1; }
  Derived& operator--() { return *this -= 1; }
  Derived operator++(int) { return ++*this - 1; }
  Derived operator--(int) { return --*this + 1; }

  friend Derived operator+(Derived it, difference_type n) { return std::move(it += n); }
  friend Derived operator+(difference_type n, Derived it) { return std::move(it += n); }
  friend Derived operator-(Derived it, difference_type n) { return std::move(it -= n); }
  friend difference_type operator-(const Derived& a, const Derived& b) {
    return a.distance_from(b);
  }
  friend bool operator==(const Derived& a, const Derived& b) { return std::is_eq(a <=> b); }
  friend std::strong_ordering operator<=>(const Derived& a, const Derived& b) {
    const std::strong_ordering vectors = a.compare_vectors(b);
    return std::is_eq(vectors) ? a.distance_from(b) <=> 0 : vectors;
  }

 private:
  const Derived& self() const { return static_cast<const Derived&>(*this); }
};

/// One call of an algorithm: its name, for errors, and the device that its ranges share.
class call_site {
 public:
  /// Takes one iterator of every range, and throws if they are on different devices.
  template <device_iterator... Iterators>
  explicit call_site(const char* call, const Iterators&... iterators)
      : name(call), where(common_device(call, {iterators.home()...})) {}

  /// `count` elements from an iterator's position. Throws if that is negative.
  selection first(std::int64_t count) const;

  /// Lazy 1-d columns. Throws if a vector ends before the range does.
  template <device_iterator It>
  columns read(const It& begin, std::int64_t count) const {
    return begin.read(first(count));
  }

  template <device_iterator It>
  columns read(const It& begin, const It& end) const {
    return read(begin, end - begin);
  }

  /// Like `read`, with the elements converted to `T`.
  template <element T, device_iterator It, class EndOrCount>
  columns read_as(const It& begin, const EndOrCount& end) const {
    return convert<T, value_t<It>>(read(begin, end));
  }

  /// Elements of type `From` as `To`.
  template <element To, element From>
  columns convert(const columns& values) const {
    if constexpr (converts_by_leaves<To, From>) {
      static_assert(leaf_count<To>() == leaf_count<From>(),
                    "these elements do not convert: they are not tuples of one length");
      return converted(values, leaf_types<To>());
    } else {
      return map<To, From>(std::identity(), values);
    }
  }

  /// For each of `count` elements, the one `shift` places on in that range, or the nearest to that.
  template <device_iterator It>
  columns read_shifted(const It& begin, std::int64_t count, std::int64_t shift) const {
    return begin.read(shifted(count, shift));
  }

  /// Adds to `changes` the write of `values`, whose elements are of type `T`, and returns its end.
  /// With a `mask`, only the elements whose boolean is true are written.
  template <element T, device_iterator Out>
  Out stage(transaction& changes, const Out& out, const columns& values,
            const std::optional<array>& mask = {}) const {
    static_assert(Out::is_writable,
                  "this iterator is read-only: an output is an iterator of a device_vector that is "
                  "not const, or a discard, zip, permutation or other iterator made of those");
    selection part = first(values.front().size());
    part.mask = mask;
    out.template write<T>(part, values, changes);
    return out + part.count;
  }

  /// Like `stage`, at once. If the output is too short, throws and changes nothing.
  template <element T, device_iterator Out>
  Out write(const Out& out, const columns& values, const std::optional<array>& mask = {}) const {
    transaction changes;
    Out end = stage<T>(changes, out, values, mask);
    changes.commit();
    return end;
  }

  /// Both writes or, if either output is too short, neither.
  template <element A, element B, device_iterator OutA, device_iterator OutB>
  std::pair<OutA, OutB> write_both(const OutA& out_a, const columns& a, const OutB& out_b,
                                   const columns& b) const {
    transaction changes;
    std::pair ends{stage<A>(changes, out_a, a), stage<B>(changes, out_b, b)};
    changes.commit();
    return ends;
  }

  /// `f` of each element, as a `Result`. The `inputs` hold one element of each of `Elements`.
  /// Where `mask` is false, the result may be anything, and `f` neither fails nor has an effect.
  template <element Result, element... Elements, class F>
  columns map(const F& f, const columns& inputs, const std::optional<array>& mask = no_mask) const {
    return apply(trace_as<Result, Elements...>(name, where, f), inputs, mask);
  }

  /// A predicate's boolean for each element of a range.
  template <device_iterator It, class EndOrCount, class Predicate>
  array test(const It& begin, const EndOrCount& end, const Predicate& holds) const {
    return map<bool, argument_t<It>>(holds, read(begin, end)).front();
  }

  /// `count` copies of one element, which take no memory.
  columns repeat(const scalars& value, std::int64_t count) const;

  columns apply(const function_ptr& f, const columns& inputs,
                const std::optional<array>& mask = no_mask) const;
  columns converted(const columns& values, const dtypes& types) const;

  /// For an iterator that serves a call.
  explicit call_site(const selection& part) : name(part.call), where(part.where) {}

  const char* name;
  device where;

 private:
  selection shifted(std::int64_t count, std::int64_t shift) const;
  static device common_device(const char* call, std::initializer_list<std::optional<device>> homes);
};

}  // namespace fusile::detail
