#pragma once

#include <memory>

#include <fusile/array.hpp>

#include "graph/node.hpp"
#include "runtime/backend.hpp"

// Memory that the user's own code reaches too. Ordering the two sides' work is up to the caller.
namespace fusile::ops {

/// What `runtime::allocation` promises of an address.
inline constexpr std::uint64_t buffer_alignment = 64;

/// An array of the user's elements, which start `skipped` bytes into `memory`.
array adopt(const char* call, const device& where, std::shared_ptr<runtime::allocation> memory,
            std::uint64_t skipped, const shape& lengths, dtype type);

/// While it lives, the user may write an array's elements, and Fusile refuses to read them.
class loan {
 public:
  /// Starts the work that gives `values` contiguous memory which nothing else can read.
  loan(const char* call, array& values);
  loan(const loan&) = delete;
  loan& operator=(const loan&) = delete;
  ~loan();

  /// Zero if there are no elements.
  std::uint64_t address() const { return address_; }

 private:
  device where_;
  std::optional<graph::view> lent_;
  std::uint64_t address_ = 0;
};

}  // namespace fusile::ops
