#include "graph/deferred_check.hpp"

namespace fusile::graph {

deferred_check::deferred_check(view faults, fault_explainer explain)
    : explain_(std::move(explain)),
      faults_(faults),
      status_(std::make_shared<node>(status{}, output_list{{2, u64}},
                                     std::vector{std::move(faults)})) {}

deferred_check::deferred_check(view faults, std::string message)
    : explain_([message](std::uint64_t fault) { return fault == 0 ? std::string() : message; }),
      is_due_at_write_(true),
      outcome_(outcome::failed),
      faults_(std::move(faults)),
      message_(std::move(message)) {}

std::optional<view> deferred_check::faults() {
  const std::scoped_lock lock(mutex_);
  return faults_;
}

std::shared_ptr<deferred_check> deferred_check::narrowed_to(view fewer) const {
  auto made = std::make_shared<deferred_check>(std::move(fewer), explain_);
  made->is_due_at_write_ = is_due_at_write_;
  return made;
}

void deferred_check::seal() {
  const std::scoped_lock lock(mutex_);
  faults_.reset();
}

node_ptr deferred_check::status_node() {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void deferred_check::resolve(std::uint64_t fault) {
  const std::scoped_lock lock(mutex_);
  if (!status_) return;
  message_ = explain_(fault);
  outcome_ = message_.empty() ? outcome::passed : outcome::failed;
  status_ = nullptr;
  if (has_passed()) faults_.reset();
}

}  // namespace fusile::graph
