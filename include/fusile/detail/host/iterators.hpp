#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <fusile/algorithms/fill.hpp>
#include <fusile/detail/adaptor.hpp>

// Transform iterators whose function runs on the host.
namespace fusile::detail::host {

/// `f` of an element of `It`: of the element itself if it is in host memory, else of its value.
template <class It, class F, class Reference>
decltype(auto) call_on(F& f, Reference&& element) {
  if constexpr (std::is_lvalue_reference_v<Reference>) {
    return std::invoke(f, element);
  } else {
    value_t<It> value = element;
    return std::remove_cvref_t<decltype(std::invoke(f, value))>(std::invoke(f, value));
  }
}

template <class F, class It>
using call_result = decltype(host::call_on<It>(std::declval<F&>(), *std::declval<It>()));

/// `f` of each of these elements of type `T`, there and back.
template <class T, class F>
auto map_columns(const selection& part, F& f, const columns& values) {
  using result = std::remove_cvref_t<std::invoke_result_t<F&, T&>>;
  count_host_fallback();
  std::vector<result> results;
  for (T value : to_host<T>(values)) results.push_back(std::invoke(f, value));
  return to_device<result>(part.call, results.begin(), results.end(), part.where);
}

/// With `Lifts`, a range is read on the device.
template <class F, device_iterator It, bool Lifts = false>
class transform_iterator
    : public iterator_adaptor<transform_iterator<F, It, Lifts>, It,
                              std::remove_cvref_t<call_result<F, It>>, call_result<F, It>> {
 public:
  transform_iterator() = default;
  explicit transform_iterator(It base, F f = {})
      : transform_iterator::iterator_adaptor(std::move(base)),
        f_(std::make_shared<F>(std::move(f))) {}

  F& functor() const { return *f_; }

  call_result<F, It> operator*() const { return host::call_on<It>(*f_, *this->base()); }

  columns read(const selection& part) const {
    if constexpr (Lifts) {
      const function_ptr f =
          lift_as<value_t<transform_iterator>, argument_t<It>>(part.call, part.where, *f_).function;
      return call_site(part).apply(f, this->base().read(part), part.mask);
    } else {
      return host::map_columns<value_t<It>>(part, *f_, this->base().read(part));
    }
  }

 private:
  std::shared_ptr<F> f_;
};

/// Assigns to `target` what `f` makes of what is assigned to it.
template <class F, class Reference>
struct transforming_reference {
  template <class T>
  transforming_reference& operator=(T value) {
    target = f(value);
    return *this;
  }

  F& f;
  Reference target;
};

template <class F, device_iterator Out, bool Lifts = false>
class transform_output_iterator
    : public iterator_adaptor<transform_output_iterator<F, Out, Lifts>, Out, write_only,
                              transforming_reference<F, typename Out::reference>> {
 public:
  static constexpr bool is_writable = Out::is_writable;

  transform_output_iterator() = default;
  transform_output_iterator(Out base, F f)
      : transform_output_iterator::iterator_adaptor(std::move(base)),
        f_(std::make_shared<F>(std::move(f))) {}

  F& functor() const { return *f_; }

  transforming_reference<F, typename Out::reference> operator*() const {
    return {*f_, *this->base()};
  }

  template <class T>
  void write(const selection& part, const columns& values, transaction& changes) const {
    using result = std::remove_cvref_t<std::invoke_result_t<F&, T&>>;
    if constexpr (Lifts) {
      using sent = written_t<Out, decltype(detail::value_in(std::declval<result>()))>;
      const function_ptr f = lift_as<sent, T>(part.call, part.where, *f_).function;
      this->base().template write<sent>(part, call_site(part).apply(f, values, part.mask), changes);
    } else {
      this->base().template write<result>(part, host::map_columns<T>(part, *f_, values), changes);
    }
  }

 private:
  std::shared_ptr<F> f_;
};

}  // namespace fusile::detail::host
