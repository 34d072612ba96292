#include "runtime/labels.hpp"

#include <map>
#include <vector>

#include <fusile/label.hpp>

#include "base/forks.hpp"

namespace fusile::runtime {
namespace {

thread_local std::uint32_t innermost = 0;

struct label_names {
  /// Never destroyed, as the last steps are traced after static objects are.
  static label_names& instance() {
    static auto& only = *new label_names;
    return only;
  }

  base::checked_mutex mutex;
  std::vector<std::string> by_number{""};
  std::map<std::string, std::uint32_t> numbers;
};

}  // namespace

std::uint32_t current_label() { return innermost; }

std::string name_of_label(std::uint32_t number) {
  label_names& names = label_names::instance();
  const std::scoped_lock lock(names.mutex);
  return names.by_number[number];
}

}  // namespace fusile::runtime

namespace fusile::core {

label::label(std::string_view name) : outer_(runtime::innermost) {
  runtime::label_names& names = runtime::label_names::instance();
  const std::scoped_lock lock(names.mutex);
  const std::string whole = (outer_ == 0 ? "" : names.by_number[outer_] + '/').append(name);
  if (!names.numbers.contains(whole)) {
    names.by_number.push_back(whole);
    names.numbers[whole] = static_cast<std::uint32_t>(names.by_number.size() - 1);
  }
  runtime::innermost = names.numbers[whole];
}

label::~label() { runtime::innermost = outer_; }

}  // namespace fusile::core
