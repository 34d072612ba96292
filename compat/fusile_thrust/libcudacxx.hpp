#pragma once

#include <functional>
#include <utility>

#include <fusile_thrust/thrust.hpp>

// The names of libcu++ that Thrust programs use, as those of the standard library and of Thrust.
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
