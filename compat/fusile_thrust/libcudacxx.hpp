#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>

#include <fusile_thrust/thrust.hpp>

// The names of libcu++ that Thrust programs use, as those of the standard library and of Thrust.
// Programs count on any header of Thrust's to declare them.
namespace cuda {

namespace std {
using namespace ::std;  // NOLINT(google-build-using-namespace)
}

using thrust::constant_iterator, thrust::make_constant_iterator;
using thrust::counting_iterator, thrust::make_counting_iterator;
using thrust::discard_iterator, thrust::make_discard_iterator;
using thrust::make_permutation_iterator, thrust::permutation_iterator;
using thrust::make_strided_iterator, thrust::strided_iterator;
using thrust::make_tabulate_output_iterator, thrust::tabulate_output_iterator;
using thrust::make_transform_input_output_iterator, thrust::transform_input_output_iterator;
using thrust::make_transform_iterator, thrust::transform_iterator;
using thrust::make_transform_output_iterator, thrust::transform_output_iterator;
using thrust::make_zip_function, thrust::zip_function;
using thrust::make_zip_iterator, thrust::zip_iterator;
using thrust::maximum, thrust::minimum;

using ::std::memory_order, ::std::memory_order_relaxed, ::std::memory_order_seq_cst;
using ::std::memory_order_acq_rel, ::std::memory_order_acquire, ::std::memory_order_release;

enum thread_scope : ::std::uint8_t {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread,
};

/// Every scope is the whole device.
template <class T, thread_scope Scope = thread_scope_system>
class atomic_ref : public ::std::atomic_ref<T> {
 public:
  explicit atomic_ref(T& target) : ::std::atomic_ref<T>(target), target_(&target) {}

  using ::std::atomic_ref<T>::operator=;

  T fetch_add(T value, memory_order /*order*/ = {}) const { return atomicAdd(target_, value); }
  T fetch_min(T value, memory_order /*order*/ = {}) const { return atomicMin(target_, value); }
  T fetch_max(T value, memory_order /*order*/ = {}) const { return atomicMax(target_, value); }

 private:
  T* target_;
};

template <class Result, class F>
auto proclaim_return_type(F f) {
  return fusile::compat::converting_result<Result, F>(::std::move(f));
}

template <class F>
F proclaim_copyable_arguments(F f) {
  return f;
}

template <class A, class B>
constexpr auto ceil_div(A a, B b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

}  // namespace cuda
