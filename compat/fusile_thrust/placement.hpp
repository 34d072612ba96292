#pragma once

#include <iterator>
#include <memory>
#include <type_traits>
#include <vector>

#include <fusile/on_host.hpp>
#include <fusile/placeholders.hpp>

// What the type of an argument says about where a call can run.
namespace fusile::compat {

enum trait : unsigned {
  needs_host = 1,
  in_host_memory = 2,
  in_device_vector = 4,

  /// An iterator that runs the program's own code, which may use raw pointers.
  user_defined = 8,

  /// It runs on the device if its code can be lifted, which shows only at run time.
  needs_lifting = 16,
};

/// Thrust programs treat a complex number as any other struct, with typed functors and members that
/// are read in place. So it too stays on the host unless functors are lifted.
template <class T>
concept device_element = detail::element<T> && (detail::lifts || !detail::any_complex<T>);

template <class T>
inline constexpr unsigned traits_of_element =
    detail::any_record<T> || detail::any_complex<T>
        ? (detail::lifts ? unsigned{needs_lifting} : unsigned{needs_host})
        : 0U;

/// Gives the iterators of a `thrust::device_vector` of structs a type of their own.
template <class T>
struct struct_allocator : std::allocator<T> {
  struct_allocator() = default;
  template <class U>
  struct_allocator(const struct_allocator<U>& /*other*/) {}
};

template <class T>
using struct_vector = std::vector<T, struct_allocator<T>>;

/// An iterator of the program's own whose operations can be lifted, as a functor of the position.
template <class It>
concept liftable_iterator =
    detail::lifts && std::same_as<decltype(It::placement), const unsigned> &&
    (It::placement & (user_defined | in_host_memory)) == user_defined &&
    std::derived_from<typename It::iterator_category, std::random_access_iterator_tag> &&
    (detail::element<typename It::value_type> ||
     std::same_as<typename It::value_type, detail::write_only>);

/// A host iterator in the form that Fusile's zip, permutation and other iterators are made of.
template <class It, class Traits = std::iterator_traits<It>>
class host_iterator : public detail::iterator_base<host_iterator<It>, typename Traits::value_type,
                                                   typename Traits::reference> {
 public:
  host_iterator()
    requires std::default_initializable<It>
  = default;

  template <std::convertible_to<It> From>
    requires(!std::same_as<From, host_iterator>)
  host_iterator(const From& base) : base_(base) {}

  // In this order, or asking whether this class is an iterator would depend on itself.
  template <class To>
    requires(!detail::device_iterator<To> && std::convertible_to<It, To> && std::input_iterator<To>)
  operator To() const {
    return base_;
  }

  const It& base() const { return base_; }
  typename Traits::reference operator*() const { return *base_; }
  void advance(std::ptrdiff_t n) { base_ += n; }
  std::ptrdiff_t distance_from(const host_iterator& origin) const { return base_ - origin.base_; }

  // A device uses only a `liftable_iterator`.

  static constexpr bool is_writable = liftable_iterator<It>;

  detail::columns read(const detail::selection& part) const {
    using T = typename Traits::value_type;
    const auto element_at = [first = base_](std::int64_t i) -> T { return first[i]; };
    return detail::call_site(part).map<T, std::int64_t>(element_at, {part.positions()}, part.mask);
  }

  /// Its code may write anywhere, so it runs at once, and is no part of the transaction.
  template <class T>
  void write(const detail::selection& part, const detail::columns& values,
             detail::transaction& /*changes*/) const {
    if constexpr (requires(const T& value) { base_[0] = value; }) {
      const auto assign = [first = base_](std::int64_t i, const T& value) {
        first[i] = value;
        return false;
      };
      detail::call_site(part).map<bool, std::int64_t, T>(
          assign, detail::joined({part.positions()}, values), part.mask);
    } else {
      detail::refuse_write(part.call);
    }
  }

 private:
  It base_{};
};

template <class T>
constexpr unsigned traits_of_leaf() {
  if constexpr (detail::is_formula<T> || detail::device_iterator<T>) {
    return 0;
  } else if constexpr (detail::element<T>) {
    return traits_of_element<T>;
  } else if constexpr (!std::input_or_output_iterator<T>) {
    if constexpr (detail::lifts && !detail::is_on_host<T>) {
      if (detail::function_object<T>) return needs_lifting;
    }
    return needs_host;
  } else if constexpr (requires {
                         requires std::contiguous_iterator<T> && !std::is_pointer_v<T>;
                         requires std::convertible_to<
                             T, typename struct_vector<std::iter_value_t<T>>::const_iterator>;
                       }) {
    return needs_host | in_device_vector;
  } else {
    return needs_host | in_host_memory;
  }
}

template <class T>
inline constexpr unsigned traits_of = traits_of_leaf<T>();

template <class... Ts>
// NOLINTNEXTLINE(misc-redundant-expression): two arguments may have one type.
inline constexpr unsigned traits_of_all = (0U | ... | traits_of<Ts>);

template <class... Ts>
concept traceable = (traits_of_all<Ts...> & (needs_host | needs_lifting)) == 0;

template <class... Ts>
concept fit_for_device = (traits_of_all<Ts...> & needs_host) == 0;

template <detail::device_iterator It>
  requires(!std::same_as<It, detail::host::underlying_t<It>>)
inline constexpr unsigned traits_of<It> = traits_of<detail::host::underlying_t<It>>;

template <class T>
inline constexpr unsigned traits_of<vector_iterator<T>> = in_device_vector | traits_of_element<T>;

template <class T>
inline constexpr unsigned traits_of<constant_iterator<T>> = traits_of_element<T>;

template <class It>
inline constexpr unsigned traits_of<host_iterator<It>> =
    liftable_iterator<It> ? needs_lifting | user_defined : traits_of<It>;

template <class It>
inline constexpr unsigned traits_of<reverse_iterator<It>> = traits_of<It>;

template <class It>
inline constexpr unsigned traits_of<strided_iterator<It>> = traits_of<It>;

template <class Elements, class Indices>
inline constexpr unsigned traits_of<permutation_iterator<Elements, Indices>> =
    traits_of_all<Elements, Indices>;

template <class... Parts>
inline constexpr unsigned traits_of<zip_iterator<std::tuple<Parts...>>> = traits_of_all<Parts...>;

template <class F, class It>
inline constexpr unsigned traits_of<transform_iterator<F, It>> = traits_of<It>;

template <class F, class It>
inline constexpr unsigned traits_of<transform_output_iterator<F, It>> = traits_of<It>;

template <class F, class It, bool Lifts>
inline constexpr unsigned traits_of<detail::host::transform_iterator<F, It, Lifts>> =
    (Lifts ? needs_lifting : needs_host) | traits_of<It>;

template <class F, class It, bool Lifts>
inline constexpr unsigned traits_of<detail::host::transform_output_iterator<F, It, Lifts>> =
    (Lifts ? needs_lifting : needs_host) | traits_of<It>;

template <class F>
inline constexpr unsigned traits_of<detail::traced_wrapper<F>> = 0;

template <class T>
inline constexpr unsigned traits_of_typed =
    std::is_void_v<T> || detail::element<T> ? traits_of_element<T> : unsigned{needs_host};

template <template <class> class Functor, class T>
  requires(detail::standard_arithmetic<Functor<void>> || detail::standard_test<Functor<void>>)
inline constexpr unsigned traits_of<Functor<T>> = traits_of_typed<T>;

template <class T>
inline constexpr unsigned traits_of<min_op<T>> = 0;

template <class T>
inline constexpr unsigned traits_of<max_op<T>> = 0;

}  // namespace fusile::compat
