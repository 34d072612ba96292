#pragma once

#include <string>
#include <vector>

#include "lift/memory.hpp"

namespace fusile::lift {

/// What a functor prints. Each call appends a record to a buffer on the device, and the host
/// formats them afterwards, in the order of the elements.
class print_log {
 public:
  static bool is_printing(std::string_view symbol);

  /// Adds a call of `printf`, `puts` or `putchar`. `position` is the element's, as i64.
  void add_call(std::string_view symbol, std::span<const datum> arguments, value position,
                const device& where, emitter& out, const state& current, memory& reachable);

  bool is_empty() const { return calls_.empty(); }

  /// Waits, and prints. Gives false if the buffer could not hold it all.
  bool flush() const;

  static constexpr std::uint32_t capacity_in_words = 1U << 23U;

 private:
  /// Text, and then at most one conversion.
  struct field {
    std::string text;
    std::string conversion = {};
    dtype type = u64;
    /// What a `%s` chooses from.
    std::vector<std::string> strings = {};

    std::string format(std::uint64_t bits) const;
  };

  std::vector<std::vector<field>> calls_;
  array used_words_;
  array words_;
};

}  // namespace fusile::lift
