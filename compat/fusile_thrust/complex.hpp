#pragma once

#include <complex>

// Complex numbers are the standard library's, which are structs like any other.
namespace thrust {

using std::abs, std::arg, std::conj, std::norm, std::polar, std::proj;
using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atanh;
using std::complex;
using std::cos, std::cosh, std::sin, std::sinh, std::tan, std::tanh;
using std::exp, std::log, std::log10, std::pow, std::sqrt;

}  // namespace thrust
