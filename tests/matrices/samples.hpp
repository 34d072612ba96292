#pragma once

#include "checks.hpp"

// Inputs are made on the CPU, and results are judged there in f64.
namespace fusile_test {

inline fu::device host() { return fu::device("cpu"); }

/// Normal numbers, real or complex as `type` is, that f32 holds exactly. They are wide, and on the
/// host.
inline fu::array random_numbers(const fu::shape& lengths, fu::dtype type, std::uint64_t seed = 1) {
  fu::random::philox generator(seed);
  const fu::array first = fu::random::normal(generator, lengths, 0, 1, host()).astype(fu::f64);
  return stored(is_complex(type)
                    ? make_complex(first, fu::random::normal(generator, lengths, 0, 1, host()))
                    : first);
}

inline fu::array on_device(const fu::array& x, fu::dtype type) {
  return stored(x.astype(type).to(fu::default_device()));
}

inline fu::array widened(const fu::array& x) {
  return x.to(host()).astype(result_type(x.dtype(), fu::f64));
}

inline double epsilon(fu::dtype type) { return static_cast<double>(ulp(1, component_type(type))); }

}  // namespace fusile_test
