#pragma once

#include <fusile/detail/lifting.hpp>

#include "lift/printing.hpp"
#include "lift/structure.hpp"

namespace fusile::lift {

/// One call's functor as a function on elements.
struct lifted_code {
  /// Its last result is the u64 fault. If it prints, its last argument is the element's position.
  ops::traced_function function;
  std::uint64_t unchanged_leaves = 0;
  std::vector<fault_site> sites;
  std::set<detail::vector_storage*> written;
  print_log printed;
};

/// Runs the program on what the functor holds now. Numbers that it captured become parameters, so
/// the function has the same structure whatever they are.
lifted_code lift_program(const program& code, const structure& flow,
                         const detail::lift_request& request);

}  // namespace fusile::lift
