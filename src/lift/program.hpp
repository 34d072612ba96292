#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <fusile/detail/small_vector.hpp>
#include <fusile/dtype.hpp>

#include "base/fail.hpp"

// A functor as clang compiled it, with all its calls inlined, and free of LLVM. It is made once for
// each functor. Every value is one number or pointer: vectors and structs are taken apart.
namespace fusile::lift {

using detail::small_vector;

/// Why a functor cannot be lifted, as the end of a sentence that starts with its name.
struct refusal {
  std::string reason;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> reason, Args&&... args) {
  throw refusal{fmt::format(reason, std::forward<Args>(args)...)};  // NOLINT(*-exception-baseclass)
}

/// A C++ name from a symbol.
std::string demangled(std::string_view symbol);

/// Up to `constant` these are LLVM's instructions, under the numbers that its C API gives them.
enum class opcode : std::uint8_t {
  leave = 1,
  invoke = 5,
  add = 8,
  float_add,
  subtract,
  float_subtract,
  multiply,
  float_multiply,
  unsigned_divide,
  signed_divide,
  float_divide,
  unsigned_remainder,
  signed_remainder,
  float_remainder,
  shift_left,
  logical_shift_right,
  arithmetic_shift_right,
  bit_and,
  bit_or,
  bit_xor,
  allocate,  // `immediate` is the number of a local
  load,
  store,  // the value, then the pointer
  element_pointer,
  truncate,
  zero_extend,
  sign_extend,
  float_to_unsigned,
  float_to_signed,
  unsigned_to_float,
  signed_to_float,
  float_truncate,
  float_extend,
  pointer_to_integer,
  integer_to_pointer,
  bit_cast,       // the bytes from `immediate` on, of all the operands in a row
  compare,        // `immediate` is LLVM's predicate
  float_compare,  // likewise
  phi,            // each operand is followed by the block that it comes from
  call,           // `immediate` is the part of the result
  select,
  extract_element = 50,
  insert_element,
  shuffle,
  extract_value,
  insert_value,
  fence,
  compare_exchange,
  atomic_update,  // `immediate` is LLVM's operation
  float_negate = 66,
  freeze = 68,

  constant = 200,  // `immediate` holds the bits
  undefined,
  argument,  // `immediate` is its number
  global,    // `immediate` is the number of a constant's bytes
  advance,   // a pointer plus `immediate` bytes, or that many times the second operand
  refusal,   // `text` says what this was
};

struct value_type {
  enum class kind : std::uint8_t { integer, real, pointer };

  kind is = kind::integer;
  std::uint8_t bits = 0;

  std::size_t bytes() const { return (bits + 7U) / 8; }
  /// What holds it. An integer of an odd width has zeros above its bits.
  dtype container() const;
};

/// The number of an instruction, and so of its result.
using value_id = std::uint32_t;
using block_id = std::uint32_t;

struct instruction {
  opcode code = opcode::undefined;
  value_type type = {};
  small_vector<value_id, 3> operands = {};
  std::int64_t immediate = 0;
  /// For an `advance` within an array, the bytes of that array.
  std::int64_t extent = 0;
  /// The function of a `call`.
  std::string text = {};
  /// Whether it belongs to no block.
  bool is_constant = false;
};

struct block {
  /// Those of its instructions that are not `phi`s. Constants belong to no block.
  std::vector<value_id> body;
  std::vector<value_id> phis;
  /// With two, the first is taken if `condition` is true.
  small_vector<block_id, 2> successors;
  value_id condition = 0;
  /// If the functor cannot return from here, the error to report.
  std::optional<std::string> failure;
};

struct local_variable {
  std::int64_t bytes;
  std::int64_t alignment;
};

/// Its arguments point to the functor, to the numbers of the elements and to those of the result;
/// see fusile/detail/lifting.hpp.
struct program {
  std::vector<instruction> values;
  /// In reverse post-order.
  std::vector<block> blocks;
  std::vector<local_variable> locals;
  std::vector<std::string> constants;
  /// What those point to.
  std::deque<std::string> strings;
  /// Whether the functor may assign to one of its arguments.
  bool assigns_to_argument = false;
};

}  // namespace fusile::lift
