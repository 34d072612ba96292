#pragma once

#include <cstdint>

#include "plan/step.hpp"

namespace fusile::gpu {

/// A parameter of a kernel, as a constant plus multiples of numbers that are known only at launch.
struct launch_word {
  enum class origin : std::uint8_t { value, buffer, scratch, serial };

  struct term {
    origin from;
    std::uint32_t number;
    std::uint64_t scale;
  };

  launch_word(std::uint64_t number = 0) : constant(number) {}
  launch_word(plan::value_ref value, std::uint64_t scale = 1)
      : terms{{origin::value, value.number, scale}} {}
  explicit launch_word(origin from, std::size_t number = 0)
      : terms{{from, static_cast<std::uint32_t>(number), 1}} {}

  static launch_word address_of(const plan::buffer_ref& buffer) {
    return launch_word(origin::buffer, buffer.number);
  }

  friend launch_word operator+(launch_word a, const launch_word& b) {
    a.constant += b.constant;
    a.terms.append(b.terms);
    return a;
  }

  std::uint64_t constant = 0;
  small_vector<term, 2> terms;
};

}  // namespace fusile::gpu
