#include "random/distributions.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "math/float_format.hpp"
#include "ops/composer.hpp"
#include "ops/nodes.hpp"
#include "random/normal_offset.hpp"
#include "random/quantiles.hpp"

namespace fusile::random {
namespace {

using graph::value;
using kind = detail::distribution::kind;
using math::convert;
using numbers = std::span<const scalar>;

/// `x` as the nearest number of a float type.
double rounded(double x, dtype type) { return scalar(x).astype(type).as<double>(); }

/// The next number of a float type below `x`, which is one.
double step_down(double x, dtype type) {
  return type == f32 ? std::nextafter(static_cast<float>(x), -HUGE_VALF)
                     : std::nextafter(x, -HUGE_VAL);
}

/// Writes a distribution of f32 or f64, which takes as many bits as its type has.
class float_writer {
 public:
  float_writer(const char* call, std::optional<dtype> type)
      : call_(call), type_(type.value_or(f32)) {
    if (type_ != f32 && type_ != f64) fail("{}: gives f32 or f64, not {}", call, type_);
    bits_ = writer_.code().argument(integer_type(size_of(type_), false));
  }

  dtype type() const { return type_; }
  ops::composer& function() { return writer_; }
  value bits() const { return bits_; }
  value parameter(double number) { return writer_.parameter(scalar(number).astype(type_)); }
  conversion finish(value drawn) { return {call_, writer_.finish({drawn}).closure}; }

  void check_normal(double mean, double deviation) const {
    if (!(deviation >= 0)) fail("{}: the deviation must be 0 or more, not {}", call_, deviation);
    const double reach = type_ == f32 ? 6.4 : 9.2;
    if (!std::isfinite(rounded(std::abs(mean) + reach * deviation, type_))) {
      fail("{}: mean {} and deviation {} do not keep every value finite in {}", call_, mean,
           deviation, type_);
    }
  }

  /// `mean + deviation * standard`.
  value shifted(value standard, double mean, double deviation) {
    check_normal(mean, deviation);
    const value factor = parameter(deviation);
    return math::mul_add(standard, factor, parameter(mean));
  }

  /// Rounding can bring a value up to `high`, or just past it.
  value held_below(value drawn, double high) {
    const value largest = parameter(step_down(high, type_));
    return select(drawn < largest, drawn, largest);
  }

 private:
  const char* call_;
  dtype type_;
  ops::composer writer_;
  value bits_;
};

conversion bits_of_type(dtype type) {
  if (type != u32 && type != u64) fail("bits: gives u32 or u64, not {}", type);
  graph::builder code;
  return {"bits", {code.finish({code.argument(type)})}};
}

conversion uniform_of(numbers given, std::optional<dtype> type) {
  float_writer writer("uniform", type);
  const value fraction = unit_fraction(writer.bits());
  if (given.empty()) return writer.finish(fraction);

  const double low = rounded(given[0].as<double>(), writer.type());
  const double high = rounded(given[1].as<double>(), writer.type());
  if (!(low < high) || !std::isfinite(rounded(high - low, writer.type()))) {
    fail("uniform: low {} must be below high {} in {}, and their difference finite",
         given[0].as<double>(), given[1].as<double>(), writer.type());
  }
  const value start = writer.parameter(low);
  return writer.finish(writer.held_below(start + fraction * writer.parameter(high - low), high));
}

conversion normal_of(numbers given, std::optional<dtype> type) {
  float_writer writer("normal", type);
  const value standard = standard_normal(writer.bits());
  if (given.empty()) return writer.finish(standard);
  return writer.finish(writer.shifted(standard, given[0].as<double>(), given[1].as<double>()));
}

value standard_slice(float_writer& writer, double from, double to) {
  const auto pass = [&](const normal_slice<double>::line& path) -> normal_slice<value>::line {
    return {writer.parameter(path.start), writer.parameter(path.growth)};
  };
  const auto [below, above, balance, log_scale] = slice_between(from, to);
  return sliced_normal(writer.bits(),
                       {pass(below), pass(above), pass(balance), writer.parameter(log_scale)});
}

conversion truncated_normal_of(numbers given, std::optional<dtype> type) {
  float_writer writer("truncated_normal", type);
  const auto mean = given[0].as<double>();
  const auto deviation = given[1].as<double>();
  const double low = rounded(given[2].as<double>(), writer.type());
  const double high = rounded(given[3].as<double>(), writer.type());
  if (!(low < high)) {
    fail("truncated_normal: low {} must be below high {} in {}", given[2].as<double>(),
         given[3].as<double>(), writer.type());
  }
  if (!(deviation > 0)) fail("truncated_normal: the deviation must be above 0, not {}", deviation);
  const double from = (low - mean) / deviation;
  const double to = (high - mean) / deviation;
  const bool is_near = from <= farthest_slice && to >= -farthest_slice;
  if (!is_near) {
    fail("truncated_normal: [{}, {}) must come within {} deviations of {} from the mean {}", low,
         high, farthest_slice, deviation, mean);
  }

  writer.check_normal(mean, deviation);
  const normal_interval interval{mean, deviation, low, high};
  const value drawn = interval.hugs_a_bound()
                          ? normal_from_bound(writer.function(), writer.bits(), interval)
                          : writer.shifted(standard_slice(writer, from, to), mean, deviation);
  const value least = writer.parameter(std::max(low, -step_down(HUGE_VAL, writer.type())));
  return writer.finish(writer.held_below(select(drawn > least, drawn, least), high));
}

conversion exponential_of(double scale, std::optional<dtype> type) {
  float_writer writer("exponential", type);
  const double reach = writer.type() == f32 ? 23 : 46;
  if (!(scale >= 0) || !std::isfinite(rounded(reach * scale, writer.type()))) {
    fail("exponential: the scale must be 0 or more, and keep every value finite in {}, not {}",
         writer.type(), scale);
  }
  return writer.finish(standard_exponential(writer.bits()) * writer.parameter(scale));
}

/// The upper half of the product of two u64.
value high_product(value a, value b) {
  const auto low = [](value x) { return x & UINT32_MAX; };
  const value first = (a >> 32) * low(b) + ((low(a) * low(b)) >> 32);
  const value second = low(a) * (b >> 32) + low(first);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

/// An integer of any type, in a form that compares as the number does.
std::pair<bool, std::uint64_t> ordered(scalar number) {
  return {number.as<double>() >= 0, number.as<std::uint64_t>()};
}

/// Scales a fraction that has at least 32 bits more than the count, so that no two integers differ
/// in probability by more than one part in 2^32.
conversion integers_of(scalar low, scalar high, dtype type) {
  if (!is_integer(type)) fail("integers: gives an integer type, not {}", type);
  if (!is_integer(low.type()) || !is_integer(high.type())) {
    fail("integers: the bounds must be integers, not {} and {}; uniform draws floats", low.type(),
         high.type());
  }
  if (ordered(low) >= ordered(high)) fail("integers: low {} must be below high {}", low, high);
  const std::uint64_t last = high.as<std::uint64_t>() - 1;
  const scalar largest(high.as<double>() > 0 ? u64 : i64, last);
  if (ordered(low.astype(type)) != ordered(low) ||
      ordered(largest.astype(type)) != ordered(largest)) {
    fail("integers: [{}, {}) does not fit {}; ask for a wider type", low, high, type);
  }

  ops::composer writer;
  const std::uint64_t span = last - low.as<std::uint64_t>();
  const value count = writer.parameter(span + 1);
  const value first = writer.code().argument(u64);
  value chosen = ((first >> 32) * count + (((first & UINT32_MAX) * count) >> 32)) >> 32;
  if (span > UINT32_MAX) {
    const value top = writer.code().argument(u64);
    const value carry = cast(u64, high_product(first, count) > ~(top * count));
    chosen = select(count == 0, top, high_product(top, count) + carry);  // 2^64 wraps to 0
  }
  const value drawn = convert(type, chosen + writer.parameter(low.astype(u64)));
  return {"integers", writer.finish({drawn}).closure};
}

conversion bernoulli_of(double probability, dtype type) {
  if (std::isnan(probability) || probability < 0 || probability > 1) {
    fail("bernoulli: the probability must lie in [0, 1], not {}", probability);
  }
  ops::composer writer;
  const value word = convert(u64, writer.code().argument(u32));
  const auto threshold = static_cast<std::uint64_t>(std::round(std::ldexp(probability, 32)));
  return {"bernoulli", writer.finish({cast(type, word < writer.parameter(threshold))}).closure};
}

}  // namespace

std::int64_t conversion::words() const {
  const dtypes& pieces = closure.body.arguments;
  return std::ssize(pieces) * (pieces.front() == u32 ? 1 : 2);
}

conversion conversion::on_single_words() const {
  if (words() == 1) return *this;
  graph::builder code;
  graph::values pieces(closure.body.arguments.size());
  for (value& piece : pieces) {
    const value low = convert(u64, code.argument(u32));
    piece = low | convert(u64, code.argument(u32)) << 32;
  }
  return {call, {code.finish(code.inline_function(closure.body, pieces)), closure.parameters}};
}

array conversion::apply(const array& pieces, const shape& lengths) const {
  graph::view piece{pieces.state().values.source, 0, graph::layout::row_major(lengths)};
  const std::int64_t count = std::ssize(closure.body.arguments);
  for (std::int64_t& stride : piece.map.strides) stride *= count;
  std::vector<graph::view> inputs;
  for (; piece.map.offset < count; ++piece.map.offset) inputs.push_back(piece);
  return ops::add_array(call, pieces.device(), closure, lengths, type(), std::move(inputs));
}

conversion conversion_for(const detail::distribution& wanted, std::optional<dtype> type) {
  const numbers given = wanted.parameters;
  switch (wanted.is) {
    case kind::bits: return bits_of_type(type.value_or(u32));
    case kind::uniform: return uniform_of(given, type);
    case kind::normal: return normal_of(given, type);
    case kind::truncated_normal: return truncated_normal_of(given, type);
    case kind::exponential: return exponential_of(given[0].as<double>(), type);
    case kind::integers: return integers_of(given[0], given[1], type.value_or(i64));
    case kind::bernoulli: return bernoulli_of(given[0].as<double>(), type.value_or(boolean));
  }
  fail("random: this program asks for a distribution from a later release of the library");
}

}  // namespace fusile::random
