#include <algorithm>

#include <fusile/evaluation.hpp>

#include "base/fail.hpp"
#include "ops/complex.hpp"
#include "ops/deferred_checks.hpp"
#include "ops/nodes.hpp"
#include "runtime/device.hpp"
#include "runtime/registry.hpp"

namespace fusile::detail {
namespace {

struct device_roots {
  device where;
  std::vector<graph::node_ptr> roots;
};

columns real_arrays_in(std::span<const array> arrays) {
  columns all;
  for (const array& whole : arrays) all.append(ops::parts_of(whole));
  return all;
}

std::vector<device_roots> by_device(std::span<const array> arrays) {
  std::vector<device_roots> groups;
  for (const array& wanted : arrays) {
    if (wanted.size() == 0) continue;
    auto group = std::ranges::find(groups, wanted.device(), &device_roots::where);
    if (group == groups.end()) group = groups.insert(group, {wanted.device()});
    group->roots.push_back(wanted.state().values.source);
    ops::append_status_words(*wanted.state().values.source, group->roots);
  }
  return groups;
}

}  // namespace

void evaluate(std::span<const array> arrays) {
  const columns parts = real_arrays_in(arrays);
  for (const array& wanted : parts) ops::seal_checks(*wanted.state().values.source);
  for (const auto& [where, roots] : by_device(parts)) where.state().evaluate("eval", roots);
}

std::string describe_steps(std::span<const array> arrays) {
  std::string text;
  int number = 0;
  for (const auto& [where, roots] : by_device(real_arrays_in(arrays))) {
    for (const std::string& step : where.state().explain(roots)) {
      text += fmt::format("step {} on {}: {}", ++number, where.id(), step);
    }
  }
  return text.empty() ? "nothing to run: all is evaluated\n" : text;
}

}  // namespace fusile::detail

void fusile::core::synchronize() { runtime::wait_for_devices(); }
