#include "runtime/log.hpp"

#include <cstdio>
#include <cstdlib>

#include "base/fail.hpp"

namespace fusile::runtime {
namespace {

log_level requested_level() {
  const char* variable = std::getenv("FUSILE_LOG");
  const std::string_view name = variable == nullptr ? "" : variable;
  if (name.empty()) return log_level::off;
  if (name == "steps") return log_level::steps;
  if (name == "source") return log_level::source;
  fail("FUSILE_LOG: '{}' is not a level; use 'steps' or 'source', or leave it unset", name);
}

}  // namespace

bool is_logging(log_level level) {
  static const log_level requested = requested_level();
  return level <= requested;
}

void log(std::string_view message) {
  std::fputs(fmt::format("fusile: {}\n", message).c_str(), stderr);
}

}  // namespace fusile::runtime
