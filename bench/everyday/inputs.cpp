#include "everyday/workloads.hpp"

namespace bench::everyday {
namespace {

/// A hash of each element's position, which any array library can compute.
fu::array hashed(const fu::shape& lengths, std::uint32_t seed) {
  fu::array x = fu::arange(lengths.elements()).astype(fu::u32) + seed * 0x9e3779b9U;
  x = (x ^ x >> 16U) * 0x7feb352dU;
  x = (x ^ x >> 15U) * 0x846ca68bU;
  return (x ^ x >> 16U).reshape(lengths);
}

fu::array unit_interval(const fu::array& words) { return (words >> 8U).astype(fu::f32) * 0x1p-24F; }

}  // namespace

fu::array inputs::words(const fu::shape& lengths) { return hashed(lengths, ++made_); }

fu::array inputs::uniform(const fu::shape& lengths, fu::dtype type) {
  return stored(unit_interval(words(lengths)).astype(type));
}

fu::array inputs::integers(const fu::shape& lengths, std::int64_t end, fu::dtype type) {
  return stored((words(lengths) % end).astype(type));
}

double checksum(const fu::array& result) {
  return mean(abs(result.astype(result_type(result.dtype(), fu::f64))) *
              unit_interval(hashed(result.shape(), 0)))
      .item<double>();
}

}  // namespace bench::everyday
