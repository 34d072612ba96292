#include <fusile/error.hpp>

#include "io/csv_parser.hpp"

// CSV files, in a build without libcsv.
namespace fusile::io {
namespace {

[[noreturn]] void refuse() {
  throw error("Fusile was built without libcsv; install it and build again");
}

}  // namespace

bool parse_csv(std::string_view /*text*/, char /*separator*/, csv_listener& /*listener*/) {
  refuse();
}
std::string quoted_cell(std::string_view /*text*/) { refuse(); }

}  // namespace fusile::io
