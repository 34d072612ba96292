#include "runtime/exit.hpp"

// Each Mach-O library is bound to the C library's own `__cxa_atexit`, so no handler is postponed.
namespace fusile::runtime {

loading_scope::loading_scope() : outer_(nullptr) {}
loading_scope::~loading_scope() = default;

bool outlives_statics(void* /*library*/) { return false; }

}  // namespace fusile::runtime
