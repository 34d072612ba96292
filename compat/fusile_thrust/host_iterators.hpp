#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include <fusile_thrust/iterators.hpp>

// Iterators that Fusile has no form of, and which so are like a program's own. They share their
// functions between copies, since a lambda cannot be assigned.
namespace fusile::compat {

template <class Read, class Write, class It>
struct two_way_reference {
  using stored = thrust::iterator_value_t<It>;
  using value_type = std::remove_cvref_t<std::invoke_result_t<Read&, stored>>;

  operator value_type() const { return functions.first(stored(*place)); }

  const two_way_reference& operator=(const value_type& value) const {
    *place = functions.second(value);
    return *this;
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the element.
  const two_way_reference& operator=(const two_way_reference& other) const {
    return *this = value_type(other);
  }

  two_way_reference(std::pair<Read, Write>& functions, It place)
      : functions(functions), place(std::move(place)) {}
  two_way_reference(const two_way_reference&) = default;

  std::pair<Read, Write>& functions;
  It place;
};

template <class F>
struct indexed_reference {
  const indexed_reference& operator=(const auto& value) const {
    f(index, value);
    return *this;
  }

  F& f;
  std::ptrdiff_t index;
};

}  // namespace fusile::compat

namespace thrust {

/// Gives `read` of each element, and stores `write` of what it is given.
template <class Read, class Write, class It,
          class Reference = fusile::compat::two_way_reference<Read, Write, It>>
class transform_input_output_iterator
    : public iterator_adaptor<transform_input_output_iterator<Read, Write, It>, It,
                              typename Reference::value_type, use_default, use_default, Reference> {
 public:
  transform_input_output_iterator() = default;
  transform_input_output_iterator(It base, Read read, Write write)
      : transform_input_output_iterator::iterator_adaptor(std::move(base)),
        functions_(std::make_shared<std::pair<Read, Write>>(std::move(read), std::move(write))) {}

 private:
  friend class iterator_core_access;

  Reference dereference() const { return {*functions_, this->base()}; }

  std::shared_ptr<std::pair<Read, Write>> functions_;
};

/// An output that calls `f(index, value)`.
template <class F>
class tabulate_output_iterator
    : public iterator_adaptor<tabulate_output_iterator<F>, counting_iterator<std::ptrdiff_t>,
                              fusile::detail::write_only, use_default, use_default,
                              fusile::compat::indexed_reference<F>> {
 public:
  tabulate_output_iterator() = default;
  explicit tabulate_output_iterator(F f) : f_(std::make_shared<F>(std::move(f))) {}

 private:
  friend class iterator_core_access;

  fusile::compat::indexed_reference<F> dereference() const { return {*f_, *this->base()}; }

  std::shared_ptr<F> f_;
};

template <class It, class Read, class Write>
auto make_transform_input_output_iterator(It base, Read read, Write write) {
  return transform_input_output_iterator<Read, Write, It>(base, std::move(read), std::move(write));
}

template <class F>
auto make_tabulate_output_iterator(F f) {
  return tabulate_output_iterator<F>(std::move(f));
}

}  // namespace thrust
