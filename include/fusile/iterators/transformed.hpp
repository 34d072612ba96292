#pragma once

#include <memory>
#include <utility>

#include <fusile/detail/adaptor.hpp>

// Iterators that apply a function. They share it between copies, since a lambda cannot be assigned.
namespace fusile::detail {

/// Sends what is assigned to it through an iterator.
template <class Out>
struct output_reference {
  template <element T>
  const output_reference& operator=(const T& value) const {
    const call_site at("operator=", target);
    at.write<T>(target, at.repeat(to_scalars(value), 1));
    return *this;
  }

  Out target;
};

}  // namespace fusile::detail

namespace fusile::core {

/// `f` of each element. Even `*it` runs `f` on the device.
template <class F, detail::device_iterator It>
class transform_iterator
    : public detail::iterator_adaptor<
          transform_iterator<F, It>, It, detail::traced_result_t<F, detail::value_t<It>>,
          detail::read_only<detail::traced_result_t<F, detail::value_t<It>>>> {
  using result = detail::traced_result_t<F, detail::value_t<It>>;

 public:
  transform_iterator() = default;
  transform_iterator(It base, F f)
      : transform_iterator::iterator_adaptor(std::move(base)),
        f_(std::make_shared<const F>(std::move(f))) {}

  const F& functor() const { return *f_; }

  detail::read_only<result> operator*() const {
    if constexpr (detail::lifted_on<F, detail::value_t<It>>) {
      if (detail::is_lifted()) {
        detail::value_t<It> given = *this->base();
        return detail::value_in(detail::call_natively(detail::functor_in(*f_), given));
      }
    }
    return detail::fetch_as<result>(detail::call_site("operator*", *this).read(*this, 1));
  }

  detail::columns read(const detail::selection& part) const {
    const detail::call_site at(part);
    return at.map<result, detail::argument_t<It>>(*f_, this->base().read(part));
  }

 private:
  std::shared_ptr<const F> f_;
};

template <detail::device_iterator It, detail::device_function F>
transform_iterator<F, It> make_transform_iterator(It base, F f) {
  return {std::move(base), std::move(f)};
}

/// An output that writes `f` of what it is given.
template <class F, detail::device_iterator Out>
class transform_output_iterator
    : public detail::iterator_adaptor<transform_output_iterator<F, Out>, Out, detail::write_only,
                                      detail::output_reference<transform_output_iterator<F, Out>>> {
 public:
  static constexpr bool is_writable = Out::is_writable;

  transform_output_iterator() = default;
  transform_output_iterator(Out base, F f)
      : transform_output_iterator::iterator_adaptor(std::move(base)),
        f_(std::make_shared<const F>(std::move(f))) {}

  const F& functor() const { return *f_; }

  detail::output_reference<transform_output_iterator> operator*() const { return {*this}; }

  template <class T>
  void write(const detail::selection& part, const detail::columns& values,
             detail::transaction& changes) const {
    using result = detail::traced_result_t<F, T>;
    const detail::call_site at(part);
    this->base().template write<result>(part, at.map<result, T>(*f_, values, part.mask), changes);
  }

 private:
  std::shared_ptr<const F> f_;
};

template <detail::device_iterator Out, detail::device_function F>
transform_output_iterator<F, Out> make_transform_output_iterator(Out base, F f) {
  return {std::move(base), std::move(f)};
}

}  // namespace fusile::core
