#include "lift/bitcode.hpp"
#include "lift/program.hpp"

namespace fusile::lift {

embedded_bitcode::embedded_bitcode(const void* /*unit*/) {
  refuse("lies in a Mach-O file, and lifting needs ELF");
}

}  // namespace fusile::lift
