#pragma once

#include <set>

#include "lift/llvm_api.hpp"
#include "lift/program.hpp"

namespace fusile::lift {

/// The blocks of a function from which it can still return.
std::set<llvm::block*> returning_blocks(llvm::value* function);

/// A function of `owner` that has no switch and no irreducible loop. What cannot be lifted becomes
/// a `refusal` instruction, which counts only if it is reached.
program read_program(llvm::module* owner, llvm::value* function);

}  // namespace fusile::lift
