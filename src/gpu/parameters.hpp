#pragma once

#include <span>
#include <string>
#include <vector>

#include "gpu/launch_word.hpp"
#include "gpu/traversal.hpp"

namespace fusile::gpu {

/// A `#define` of a kernel.
struct named_constant {
  const char* name;
  std::uint64_t value;
};

/// A member of a kernel's `params`.
struct named_word {
  const char* name;
  launch_word value;
};

/// An integer, boolean or enumerator as a word.
template <class T>
constexpr std::uint64_t word(T value) {
  return static_cast<std::uint64_t>(value);
}

template <class T>
named_constant constant(const char* name, T value) {
  return {name, word(value)};
}

/// The words of one launch. The same calls can spell out `struct Params`, so the two always agree.
class parameter_list {
 public:
  explicit parameter_list(bool declares) : declares_(declares) {}

  void add(std::span<const named_word> settings);
  /// `more_tables` are numbered after the step's.
  void add_scalars_and_tables(const plan::step& planned, std::span<const launch_word> more_tables);
  void add_accesses(const plan::step& planned, const traversal& walk);

  std::string declaration() const { return "\nstruct Params {\n" + members_ + "};\n"; }

  /// The words without what is known only at launch, and each term that must be added to one.
  std::vector<std::uint64_t> constants;
  std::vector<std::pair<std::uint32_t, launch_word::term>> terms;

 private:
  /// `pattern` is the member's name, with `{}` for each number in it.
  void add(const launch_word& member, const char* pattern, std::size_t first = 0,
           std::size_t second = 0);
  void add_to_last(const launch_word& part);

  bool declares_;
  std::string members_;
};

/// How far the address, counter or Philox position of a source goes for each element.
std::size_t scale_of(const plan::source& input);

/// Where the access of a source or a target starts.
launch_word start_of(const plan::source& input);
launch_word start_of(const plan::target& output);

}  // namespace fusile::gpu
