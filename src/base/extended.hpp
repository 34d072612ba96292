#pragma once

// x87's extended precision or better, for arithmetic on the host that a double would round or
// overflow. On Apple's processors a long double is only a double, so Boost supplies the type there.
#ifdef FUSILE_SOFTWARE_EXTENDED
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/next.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#else
#include <cmath>
#endif

#include <limits>

namespace fusile::extended {

#ifdef FUSILE_SOFTWARE_EXTENDED
using real = boost::multiprecision::cpp_bin_float_double_extended;
namespace library = boost::multiprecision;
#else
using real = long double;
namespace library = std;
#endif

static_assert(std::numeric_limits<real>::digits >= 64 &&
              std::numeric_limits<real>::max_exponent > 2048);

// NOLINTBEGIN(misc-unused-using-decls)
using library::abs, library::ceil, library::floor, library::round, library::trunc, library::fmod;
using library::erfc, library::exp, library::expm1, library::log, library::log1p, library::sqrt;
using library::ilogb, library::ldexp, library::nextafter, library::isfinite, library::isinf,
    library::isnan;
// NOLINTEND(misc-unused-using-decls)

}  // namespace fusile::extended
