#pragma once

#include <fusile/detail/lists.hpp>
#include <fusile/elementwise.hpp>

#include "ops/operands.hpp"

// A complex array is two real ones with one layout. Whatever is linear works on each part by
// itself, and the rest is a function on elements with two results.
namespace fusile::ops {

/// Throws if `type` is complex.
void refuse_complex(const char* call, dtype type);

/// `x` itself, or its two parts.
detail::columns parts_of(const array& x);

/// The array that has these one or two parts.
array from_parts(std::span<const array> parts);

/// `f` of each part of the complex `z`.
template <class F>
array by_parts(const array& z, const F& f) {
  const array first = f(real(z));
  return make_complex(first, f(imag(z)));
}

/// The same for two complex arrays.
template <class F>
array by_parts(const array& z, const array& w, const F& f) {
  const array first = f(real(z), real(w));
  return make_complex(first, f(imag(z), imag(w)));
}

/// The parts of each element of `x` side by side, as the host and vendors' libraries hold them, in
/// the shape (elements, 2). A real `x` gets zeros.
array interleaved(const char* call, const array& x);

/// The 1-d complex array of such pairs.
array deinterleaved(const char* call, const array& pairs);

/// `given` as an array of `type`. A number becomes a 0-d one on `where`.
array as_array(const char* call, const operand& given, dtype type, const device& where);

/// `apply` where the operands meet in a complex type.
array apply_to_complex(const char* call, graph::op code, std::span<const typed_operand> operands,
                       const device& where);

}  // namespace fusile::ops
