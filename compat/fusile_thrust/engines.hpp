#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <istream>
#include <ostream>
#include <type_traits>

namespace fusile::compat {

// Thrust's engines have `min` and `max` as constants, and the standard library's as functions.
template <class Word>
constexpr Word engine_bound(Word constant) {
  return constant;
}

template <class Word>
constexpr Word engine_bound(Word (*function)()) {
  return function();
}

}  // namespace fusile::compat

// Thrust's engines. They run wherever the code that calls them does.
namespace thrust::random {

/// The standard's engine, with a `discard` that takes logarithmic time, since programs call it with
/// each element's index.
template <class Word, Word Multiplier, Word Increment, Word Modulus>
class linear_congruential_engine {
 public:
  using result_type = Word;

  static constexpr Word multiplier = Multiplier;
  static constexpr Word increment = Increment;
  static constexpr Word modulus = Modulus;
  static constexpr Word default_seed = 1;

  static constexpr Word min = Increment == 0 ? 1 : 0;
  static constexpr Word max = Modulus - 1;

  explicit linear_congruential_engine(Word value = default_seed) { seed(value); }

  void seed(Word value = default_seed) { state_ = std::max(multiply_add(1, value, 0), min); }

  Word operator()() { return state_ = multiply_add(Multiplier, state_, Increment); }

  void discard(unsigned long long steps) {
    // Each turn composes the map x -> factor * x + offset with itself.
    for (Word factor = Multiplier, offset = Increment; steps != 0; steps /= 2) {
      if (steps % 2 == 1) state_ = multiply_add(factor, state_, offset);
      offset = multiply_add(factor, offset, offset);
      factor = multiply_add(factor, factor, 0);
    }
  }

  bool operator==(const linear_congruential_engine&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const linear_congruential_engine& engine) {
    return out << engine.state_;
  }
  friend std::istream& operator>>(std::istream& in, linear_congruential_engine& engine) {
    return in >> engine.state_;
  }

 private:
  static Word multiply_add(Word a, Word b, Word c) {
    using wide = std::conditional_t<sizeof(Word) <= 4, std::uint64_t, __uint128_t>;
    const wide exact = wide{a} * b + c;
    if constexpr (Modulus == 0) {
      return static_cast<Word>(exact);
    } else if constexpr (Modulus == 0x7FFFFFFF && sizeof(Word) == 4) {
      // A GPU has no quick division of 64 bits, and 2^31 leaves a remainder of 1.
      const auto folded = static_cast<Word>((exact & Modulus) + (exact >> 31U));
      return std::min<Word>(folded, folded - Modulus);
    } else {
      return static_cast<Word>(exact % Modulus);
    }
  }

  Word state_;
};

/// A Tausworthe generator of `Bits` bits, on the trinomial x^Degree + x^Tap + 1.
template <class Word, std::size_t Bits, std::size_t Degree, std::size_t Tap, std::size_t Shift>
class linear_feedback_shift_engine {
 public:
  using result_type = Word;

  static constexpr Word default_seed = 341;
  static constexpr Word min = 0;
  static constexpr Word max = ~std::uint64_t{0} >> (64 - Bits);

  explicit linear_feedback_shift_engine(Word value = default_seed) : state_(value) {}

  void seed(Word value = default_seed) { state_ = value; }

  Word operator()() {
    const Word feedback = ((state_ << Tap ^ state_) & max) >> (Degree - Shift);
    return state_ = ((state_ & max << (Bits - Degree)) << Shift ^ feedback) & max;
  }

  void discard(unsigned long long steps) {
    for (; steps != 0; --steps) (*this)();
  }

  bool operator==(const linear_feedback_shift_engine&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const linear_feedback_shift_engine& engine) {
    return out << engine.state_;
  }
  friend std::istream& operator>>(std::istream& in, linear_feedback_shift_engine& engine) {
    return in >> engine.state_;
  }

 private:
  Word state_;
};

/// The exclusive or of two engines' words, each shifted left.
template <class First, std::size_t FirstShift, class Second, std::size_t SecondShift = 0>
class xor_combine_engine {
 public:
  using result_type = std::common_type_t<typename First::result_type, typename Second::result_type>;

  static constexpr result_type min = 0;
  static constexpr result_type max =
      ~result_type{0} >>
      std::countl_zero(result_type{fusile::compat::engine_bound(First::max)} << FirstShift |
                       result_type{fusile::compat::engine_bound(Second::max)} << SecondShift);

  xor_combine_engine() = default;
  explicit xor_combine_engine(result_type value) : first_(value), second_(value) {}
  xor_combine_engine(const First& first, const Second& second) : first_(first), second_(second) {}

  void seed() { *this = {}; }
  void seed(result_type value) { *this = xor_combine_engine(value); }

  result_type operator()() {
    return result_type{first_()} << FirstShift ^ result_type { second_() } << SecondShift;
  }

  void discard(unsigned long long steps) {
    first_.discard(steps);
    second_.discard(steps);
  }

  const First& base1() const { return first_; }
  const Second& base2() const { return second_; }

  bool operator==(const xor_combine_engine&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const xor_combine_engine& engine) {
    return out << engine.first_ << ' ' << engine.second_;
  }
  friend std::istream& operator>>(std::istream& in, xor_combine_engine& engine) {
    return in >> engine.first_ >> engine.second_;
  }

 private:
  First first_ = First();
  Second second_ = Second();
};

/// Marsaglia and Zaman's generator. Unlike the standard's, it seeds each word of its state from one
/// number of 31 bits, however wide the word is.
template <class Word, std::size_t Bits, std::size_t ShortLag, std::size_t LongLag>
class subtract_with_carry_engine {
 public:
  using result_type = Word;

  static constexpr std::size_t word_size = Bits;
  static constexpr std::size_t short_lag = ShortLag;
  static constexpr std::size_t long_lag = LongLag;
  static constexpr Word default_seed = 19780503;
  static constexpr Word min = 0;
  static constexpr Word max = ~std::uint64_t{0} >> (64 - Bits);

  explicit subtract_with_carry_engine(Word value = default_seed) { seed(value); }

  void seed(Word value = default_seed) {
    linear_congruential_engine<Word, 40014, 0, 2147483563> seeds(value == 0 ? default_seed : value);
    for (Word& word : words_) word = seeds() & max;
    borrow_ = words_.back() == 0 ? 1 : 0;
    oldest_ = 0;
  }

  Word operator()() {
    const Word minuend = from_oldest(LongLag - ShortLag);
    Word& word = words_[oldest_];
    const bool borrows = minuend < word || minuend - word < borrow_;
    word = (minuend - word - borrow_) & max;
    borrow_ = borrows ? 1 : 0;
    oldest_ = (oldest_ + 1) % LongLag;
    return word;
  }

  void discard(unsigned long long steps) {
    for (; steps != 0; --steps) (*this)();
  }

  bool operator==(const subtract_with_carry_engine& other) const {
    for (std::size_t i = 0; i < LongLag; ++i) {
      if (from_oldest(i) != other.from_oldest(i)) return false;
    }
    return borrow_ == other.borrow_;
  }

  friend std::ostream& operator<<(std::ostream& out, const subtract_with_carry_engine& engine) {
    for (std::size_t i = 0; i < LongLag; ++i) out << engine.from_oldest(i) << ' ';
    return out << engine.borrow_;
  }
  friend std::istream& operator>>(std::istream& in, subtract_with_carry_engine& engine) {
    for (Word& word : engine.words_) in >> word;
    engine.oldest_ = 0;
    return in >> engine.borrow_;
  }

 private:
  Word from_oldest(std::size_t i) const { return words_[(oldest_ + i) % LongLag]; }

  std::array<Word, LongLag> words_;
  Word borrow_;
  std::size_t oldest_;
};

/// The first `Used` of every `Block` words of an engine.
template <class Engine, std::size_t Block, std::size_t Used>
class discard_block_engine {
 public:
  using base_type = Engine;
  using result_type = typename Engine::result_type;

  static constexpr std::size_t block_size = Block;
  static constexpr std::size_t used_block = Used;
  static constexpr result_type min = fusile::compat::engine_bound(Engine::min);
  static constexpr result_type max = fusile::compat::engine_bound(Engine::max);

  discard_block_engine() = default;
  explicit discard_block_engine(result_type value) : base_(value) {}
  explicit discard_block_engine(const Engine& base) : base_(base) {}

  void seed() { *this = {}; }
  void seed(result_type value) { *this = discard_block_engine(value); }

  result_type operator()() {
    if (taken_ == Used) {
      base_.discard(Block - Used);
      taken_ = 0;
    }
    ++taken_;
    return base_();
  }

  void discard(unsigned long long steps) {
    for (; steps != 0; --steps) (*this)();
  }

  const Engine& base() const { return base_; }

  bool operator==(const discard_block_engine&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const discard_block_engine& engine) {
    return out << engine.base_ << ' ' << engine.taken_;
  }
  friend std::istream& operator>>(std::istream& in, discard_block_engine& engine) {
    return in >> engine.base_ >> engine.taken_;
  }

 private:
  Engine base_ = Engine();
  std::size_t taken_ = 0;
};

/// L'Ecuyer's combination of three Tausworthe generators (Mathematics of Computation 65, 1996).
using taus88 = xor_combine_engine<
    linear_feedback_shift_engine<std::uint32_t, 32, 31, 13, 12>, 0,
    xor_combine_engine<linear_feedback_shift_engine<std::uint32_t, 32, 29, 2, 4>, 0,
                       linear_feedback_shift_engine<std::uint32_t, 32, 28, 3, 17>>>;

using minstd_rand0 = linear_congruential_engine<std::uint32_t, 16807, 0, 2147483647>;
using minstd_rand = linear_congruential_engine<std::uint32_t, 48271, 0, 2147483647>;
using default_random_engine = minstd_rand;
using ranlux24_base = subtract_with_carry_engine<std::uint32_t, 24, 10, 24>;
using ranlux48_base = subtract_with_carry_engine<std::uint64_t, 48, 5, 12>;
using ranlux24 = discard_block_engine<ranlux24_base, 223, 23>;
using ranlux48 = discard_block_engine<ranlux48_base, 389, 11>;

}  // namespace thrust::random
