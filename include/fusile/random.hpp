#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fusile/creation.hpp>
#include <fusile/expr.hpp>

namespace fusile::random {

class reservation;

/// The Philox4x32-10 generator: the words of `curand_init(seed, stream, 0)`, and for stream 0 and
/// a 32-bit seed those of C++26's `std::philox4x32`. They are the same on every device.
///
/// A draw is a lazy array that fuses into its consumer and takes no memory of its own.
class philox {
 public:
  explicit philox(std::uint64_t seed = 0, std::uint64_t stream = 0)
      : seed_(seed), stream_(stream) {}

  std::uint64_t seed() const { return seed_; }
  std::uint64_t stream() const { return stream_; }

  /// How many words were drawn or discarded.
  std::uint64_t position() const { return position_; }

  /// Skips words, at no cost.
  void discard(std::uint64_t words) { position_ += words; }

  /// Sets aside `count` draws, of any distribution and type, for a function on elements to capture.
  /// The generator skips `count` words.
  reservation reserve(detail::integer count);

  /// The state as text, which `restore` takes on any machine and in any later release.
  std::string save() const;
  static philox restore(std::string_view saved);

  friend bool operator==(const philox&, const philox&) = default;

 private:
  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t position_ = 0;
};

/// The MTGP32 generator of period 2^11213 - 1: up to 200 streams that take turns to give 256 words.
/// 192 streams give the words of cuRAND's default order, and 64 those of its legacy order.
///
/// A draw starts at once, and is stored. The state lives on the device of the latest draw. A copy
/// goes on from the same place on its own.
class mtgp32 {
 public:
  explicit mtgp32(std::uint64_t seed = 0, detail::integer streams = 192);

  std::uint64_t seed() const { return seed_; }
  std::int64_t streams() const { return streams_; }

  /// How many words were drawn or discarded.
  std::uint64_t position() const { return position_; }

  /// Skips up to 2^36 words, which takes as long as drawing them.
  void discard(std::uint64_t words);

  /// The state as text, which `restore` takes on any machine and in any later release. Waits.
  std::string save() const;
  static mtgp32 restore(std::string_view saved);

  friend bool operator==(const mtgp32& a, const mtgp32& b) {
    return a.seed_ == b.seed_ && a.streams_ == b.streams_ && a.position_ == b.position_;
  }

 private:
  friend struct mtgp32_internals;

  std::uint64_t seed_;
  std::int64_t streams_;
  std::uint64_t position_ = 0;

  /// Made on first use, so that constructing a generator opens no device.
  std::optional<array> state_;
};

template <class T>
concept generator = std::same_as<T, philox> || std::same_as<T, mtgp32>;

}  // namespace fusile::random

namespace fusile::detail {

struct distribution {
  /// Users' programs hold these numbers: add new ones at the end.
  enum class kind : std::uint8_t {
    bits,
    uniform,
    normal,
    truncated_normal,
    exponential,
    integers,
    bernoulli,
  };

  kind is;

  /// As the public function takes them. None means the standard form.
  std::vector<scalar> parameters;
};

array draw(random::philox& source, const distribution& wanted, const shape& lengths,
           const placement& options);
array draw(random::mtgp32& source, const distribution& wanted, const shape& lengths,
           const placement& options);

array permutation(random::philox& source, std::int64_t count, const placement& options);
array permutation(random::mtgp32& source, std::int64_t count, const placement& options);

/// The draw at a u64 `index` of a reservation of `size` draws that begins at `start`.
symbol trace_draw(const random::philox& start, std::int64_t size, const distribution& wanted,
                  dtype type, symbol index);

}  // namespace fusile::detail

namespace fusile::random {

/// Draws that a function on elements makes by index, from 0 up to `size()`. An index always gives
/// the same value, so take another for each number that is to be independent. An index out of range
/// is thrown as by `take`, if the function uses that draw. The distributions are those of the free
/// functions below. They throw outside a trace, and in an operator or a comparator but a sort's.
class reservation {
 public:
  std::int64_t size() const { return size_; }

  template <arithmetic T = std::uint32_t>
  expr<T> bits(const auto& index) const {
    return at<T>(index, {kind::bits, {}});
  }

  template <arithmetic T = float>
  expr<T> uniform(const auto& index) const {
    return at<T>(index, {kind::uniform, {}});
  }

  template <arithmetic T = float>
  expr<T> uniform(const auto& index, double low, double high) const {
    return at<T>(index, {kind::uniform, {low, high}});
  }

  template <arithmetic T = float>
  expr<T> normal(const auto& index) const {
    return at<T>(index, {kind::normal, {}});
  }

  template <arithmetic T = float>
  expr<T> normal(const auto& index, double mean, double deviation) const {
    return at<T>(index, {kind::normal, {mean, deviation}});
  }

  template <arithmetic T = float>
  expr<T> truncated_normal(const auto& index, double mean, double deviation, double low,
                           double high) const {
    return at<T>(index, {kind::truncated_normal, {mean, deviation, low, high}});
  }

  template <arithmetic T = float>
  expr<T> exponential(const auto& index, double scale = 1) const {
    return at<T>(index, {kind::exponential, {scale}});
  }

  template <arithmetic T = std::int64_t>
  expr<T> integers(const auto& index, scalar low, scalar high) const {
    return at<T>(index, {kind::integers, {low, high}});
  }

  expr<bool> bernoulli(const auto& index, double probability = 0.5) const {
    return at<bool>(index, {kind::bernoulli, {probability}});
  }

 private:
  friend class philox;
  using kind = detail::distribution::kind;

  reservation(const philox& start, std::int64_t size) : start_(start), size_(size) {}

  template <arithmetic T, detail::number Index>
  expr<T> at(const Index& index, const detail::distribution& wanted) const {
    static_assert(std::integral<detail::host_t<Index>>,
                  "a reservation's index is an integer: write fusile::cast<std::int64_t>(index)");
    return expr<T>(detail::trace_draw(start_, size_, wanted, dtype_of<T>,
                                      expr<std::uint64_t>(index).symbol()));
  }

  philox start_;
  std::int64_t size_;
};

// Each draw advances its generator, unless it throws. Elements take words in row-major order, so
// several draws give what one long draw would. Floats are `f32`, the default, or `f64`.

/// The generator's next words, as `u32`. With `u64`, each element takes two, low word first.
template <creation_option... Options>
array bits(generator auto& source, const shape& lengths, const Options&... options) {
  return detail::draw(source, {detail::distribution::kind::bits, {}}, lengths,
                      detail::placement(options...));
}

/// Uniform in [0, 1). An `f32` takes the top 24 bits of one word, and an `f64` the top 53 of two.
template <creation_option... Options>
array uniform(generator auto& source, const shape& lengths, const Options&... options) {
  return detail::draw(source, {detail::distribution::kind::uniform, {}}, lengths,
                      detail::placement(options...));
}

/// Uniform in [low, high), never `high` itself.
template <creation_option... Options>
array uniform(generator auto& source, const shape& lengths, double low, double high,
              const Options&... options) {
  return detail::draw(source, {detail::distribution::kind::uniform, {low, high}}, lengths,
                      detail::placement(options...));
}

/// Normal, with mean 0 and standard deviation 1. Always finite.
template <creation_option... Options>
array normal(generator auto& source, const shape& lengths, const Options&... options) {
  return detail::draw(source, {detail::distribution::kind::normal, {}}, lengths,
                      detail::placement(options...));
}

template <creation_option... Options>
array normal(generator auto& source, const shape& lengths, double mean, double deviation,
             const Options&... options) {
  return detail::draw(source, {detail::distribution::kind::normal, {mean, deviation}}, lengths,
                      detail::placement(options...));
}

/// The part of a normal distribution that lies in [low, high). The bounds are values, not counts of
/// deviations, and may be infinite. The range must come within 37 deviations of the mean.
template <creation_option... Options>
array truncated_normal(generator auto& source, const shape& lengths, double mean, double deviation,
                       double low, double high, const Options&... options) {
  return detail::draw(source,
                      {detail::distribution::kind::truncated_normal, {mean, deviation, low, high}},
                      lengths, detail::placement(options...));
}

template <creation_option... Options>
array truncated_normal(generator auto& source, const shape& lengths, double low, double high,
                       const Options&... options) {
  return truncated_normal(source, lengths, 0, 1, low, high, options...);
}

/// Exponential with mean `scale`, which is 1 / rate. Always finite.
template <creation_option... Options>
array exponential(generator auto& source, const shape& lengths, double scale,
                  const Options&... options) {
  return detail::draw(source, {detail::distribution::kind::exponential, {scale}}, lengths,
                      detail::placement(options...));
}

template <creation_option... Options>
array exponential(generator auto& source, const shape& lengths, const Options&... options) {
  return exponential(source, lengths, 1, options...);
}

/// Equally likely integers in [low, high), `i64` by default.
template <creation_option... Options>
array integers(generator auto& source, const shape& lengths, scalar low, scalar high,
               const Options&... options) {
  return detail::draw(source, {detail::distribution::kind::integers, {low, high}}, lengths,
                      detail::placement(options...));
}

/// True with a probability that is rounded to a multiple of 2^-32. Other dtypes give 1 and 0.
template <creation_option... Options>
array bernoulli(generator auto& source, const shape& lengths, double probability,
                const Options&... options) {
  return detail::draw(source, {detail::distribution::kind::bernoulli, {probability}}, lengths,
                      detail::placement(options...));
}

template <creation_option... Options>
array bernoulli(generator auto& source, const shape& lengths, const Options&... options) {
  return bernoulli(source, lengths, 0.5, options...);
}

/// The integers from 0 up to `count` in random order, `i64` by default.
template <creation_option... Options>
array permutation(generator auto& source, detail::integer count, const Options&... options) {
  return detail::permutation(source, count.value, detail::placement(options...));
}

}  // namespace fusile::random
