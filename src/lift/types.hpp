#pragma once

#include <deque>
#include <string>
#include <vector>

#include "lift/llvm_api.hpp"
#include "lift/program.hpp"

namespace fusile::lift {

/// Takes LLVM's types and constants apart into numbers and pointers.
class type_reader {
 public:
  /// A number or a pointer, and where it lies in its whole.
  struct part {
    value_type type;
    std::int64_t offset;
  };

  struct member {
    llvm::type* type;
    std::int64_t offset;
  };

  /// `strings` gets the string literals that constants point to.
  type_reader(llvm::module* owner, std::deque<std::string>& strings)
      : layout_(api_.GetModuleDataLayout(owner)), strings_(strings) {}

  std::int64_t size_of(llvm::type* whole) const;
  std::int64_t alignment_of(llvm::type* whole) const;

  /// How many members a struct, an array or a vector has. Other types have none.
  unsigned member_count(llvm::type* whole) const;
  member member_of(llvm::type* whole, unsigned number) const;

  /// Refuses a number that no device has.
  std::vector<part> parts_of(llvm::type* whole) const;

  /// Those of a constant integer or float.
  std::uint64_t bits_of(llvm::value* number) const;

  /// A constant as it lies in memory. Refuses one that holds the address of anything but a string.
  std::string bytes_of(llvm::value* constant) const;

 private:
  void write(llvm::value* constant, char* destination) const;

  const llvm::api& api_ = llvm::api::get();
  llvm::data_layout* layout_;
  std::deque<std::string>& strings_;
};

}  // namespace fusile::lift
