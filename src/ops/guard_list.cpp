#include "ops/guard_list.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include <fusile/reductions.hpp>

#include "ops/nodes.hpp"
#include "runtime/device.hpp"

namespace fusile::ops {

guard::guard(const array& suspects, verdict judge, guard_scope scope)
    : where_(suspects.device()), judge_(std::move(judge)), greatest_(max(suspects).state().values) {
  if (scope == guard_scope::used_elements) suspects_ = suspects;
}

guard::guard(const array& suspects, std::string message)
    : where_(suspects.device()),
      judge_([message](std::uint64_t greatest) { return greatest == 0 ? std::string() : message; }),
      is_due_at_write_(true),
      outcome_(outcome::failed),
      suspects_(suspects),
      message_(std::move(message)) {}

std::optional<array> guard::suspects() {
  const std::scoped_lock lock(mutex_);
  return suspects_;
}

std::shared_ptr<guard> guard::narrowed_to(const array& fewer) const {
  auto made = std::make_shared<guard>(fewer, judge_, guard_scope::used_elements);
  made->is_due_at_write_ = is_due_at_write_;
  return made;
}

void guard::seal() {
  const std::scoped_lock lock(mutex_);
  suspects_.reset();
}

void guard::append_work(std::vector<graph::node_ptr>& roots) {
  const std::scoped_lock lock(mutex_);
  if (greatest_.source) roots.push_back(greatest_.source);
}

std::string guard::settle(const char* call) {
  const std::scoped_lock lock(mutex_);
  if (greatest_.source) {
    std::uint64_t number = 0;
    where_.state().download(call, greatest_, std::as_writable_bytes(std::span(&number, 1)));
    message_ = judge_(number);
    outcome_ = message_.empty() ? outcome::passed : outcome::failed;
    greatest_ = {};
  }
  return message_;
}

std::optional<guarded_span> seen_through(guarded_span span, const graph::layout& map) {
  const std::int64_t count = map.lengths.elements();
  const graph::layout walk = map.merged();
  const auto [least, greatest] = map.bounds();
  if (count == 0 || greatest < span.first || least >= span.end) return {};
  if (walk.rank() != 1 || walk.strides[0] == 0) {
    return guarded_span{std::move(span.check), 0, count, span.is_aligned};
  }

  // How many of the view's elements lie below a position.
  const std::int64_t step = std::abs(walk.strides[0]);
  const auto below = [&, low = least, high = greatest](std::int64_t position) {
    return (std::clamp(position, low, high + 1) - low + step - 1) / step;
  };
  const std::int64_t first = below(span.first);
  const std::int64_t end = below(span.end);
  if (first == end) return {};
  span.first = walk.strides[0] > 0 ? first : count - end;
  span.end = span.first + end - first;
  return span;
}

std::shared_ptr<guard> first_failure(const char* call, const graph::guard_list& spans,
                                     std::vector<graph::node_ptr> roots) {
  // Work behind a failure is of no use, and may be endless if a range is far too long.
  const bool is_doomed =
      std::ranges::any_of(spans, [](const guarded_span& span) { return span.check->has_failed(); });
  if (!is_doomed) {
    for (const guarded_span& span : spans) span.check->append_work(roots);
    if (!roots.empty()) spans.front().check->where().state().evaluate(call, roots);
  }
  for (const guarded_span& span : spans) {
    if (!span.check->settle(call).empty()) return span.check;
  }
  return nullptr;
}

}  // namespace fusile::ops
