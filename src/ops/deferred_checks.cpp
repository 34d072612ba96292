#include "ops/deferred_checks.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "ops/nodes.hpp"
#include "runtime/device.hpp"
#include "runtime/status_word.hpp"

namespace fusile::ops {
namespace {

using graph::check_list;
using graph::checked_span;
using graph::deferred_check;

/// Resolving checks costs a wait, and each that has not started holds its indices alive.
constexpr std::size_t max_open_checks = 16;

constexpr int max_growth_of_faults = 1024;

void set_checks(graph::node& checked, check_list spans) {
  checked.checks = spans.empty() ? nullptr : std::make_shared<check_list>(std::move(spans));
}

void attach(const array& fresh, std::shared_ptr<deferred_check> check, check_scope scope) {
  graph::node& checked = *fresh.state().values.source;
  check_list longer = checked.checks ? *checked.checks : check_list();
  checked_span& added = longer.emplace_back();
  added.check = std::move(check);
  if (scope == check_scope::used_elements) {
    added.fault_positions = graph::layout::row_major(checked.lengths());
  } else {
    added.check->seal();
    fresh.device().state().record_check(checked, added.check->status_node());
  }
  set_checks(checked, std::move(longer));
}

/// Waits for the status word, unless the outcome is known.
bool fails(const char* call, const device& where, deferred_check& check) {
  if (graph::node_ptr status = check.status_node()) {
    runtime::status_word word;
    where.state().download(call, graph::view::whole(std::move(status)),
                           std::as_writable_bytes(std::span(&word, 1)));
    check.resolve(word.fault());
  }
  return check.has_failed();
}

/// Starts the checks in the same passes as `roots`, and gives the first that fails.
std::shared_ptr<deferred_check> first_failure(const char* call, const device& where,
                                              const check_list& spans,
                                              std::vector<graph::node_ptr> roots = {}) {
  // Work behind a failure is of no use, and may be endless if a range is far too long.
  const auto has_failed = [](const checked_span& span) { return span.check->has_failed(); };
  if (std::ranges::none_of(spans, has_failed)) {
    for (const checked_span& span : spans) {
      if (graph::node_ptr status = span.check->status_node()) roots.push_back(std::move(status));
    }
    if (!roots.empty()) where.state().evaluate(call, roots);
  }
  for (const checked_span& span : spans) {
    if (fails(call, where, *span.check)) return span.check;
  }
  return nullptr;
}

std::shared_ptr<deferred_check> first_failure_of(const char* call, const array& x) {
  const auto& [values, where] = x.state();
  const check_list open = checks_of(values);
  return open.empty() ? nullptr : first_failure(call, where, open, {values.source});
}

/// Each narrowing adds to the pending work behind a check's faults, which must stay bounded too.
bool has_heavy_faults(const checked_span& span) {
  const std::optional<graph::view> faults = span.check->faults();
  return faults && faults->source->growth > max_growth_of_faults;
}

/// The checks that fail, less those that an earlier one hides.
check_list failures_among(const char* call, const device& where, const check_list& spans) {
  first_failure(call, where, spans);
  check_list failed;
  for (const checked_span& span : spans) {
    const auto hides = [&](const checked_span& earlier) {
      const bool may_narrow =
          earlier.fault_positions && earlier.check->faults() && failed.size() < max_open_checks / 2;
      return !may_narrow && earlier.first <= span.first && span.end <= earlier.end;
    };
    if (!fails(call, where, *span.check)) continue;
    if (const auto earlier = std::ranges::find_if(failed, hides); earlier != failed.end()) {
      // It now stands for both, so it must fail for any of its elements.
      earlier->fault_positions.reset();
    } else {
      failed.push_back(span);
    }
  }
  return failed;
}

}  // namespace

void add_check(const array& fresh, const array& faults, graph::fault_explainer explain,
               check_scope scope) {
  if (fresh.size() == 0 || faults.size() == 0) return;
  attach(fresh, std::make_shared<deferred_check>(faults.state().values, std::move(explain)), scope);
}

void add_check(std::span<const array> fresh, const array& faults, graph::fault_explainer explain) {
  if (faults.size() == 0) return;
  const auto check = std::make_shared<deferred_check>(faults.state().values, std::move(explain));
  for (const array& result : fresh) attach(result, check, check_scope::all_elements);
}

void require_no_faults(const char* call, array faults, graph::fault_explainer explain) {
  if (faults.size() == 0) return;
  const device where = faults.device();
  deferred_check check(faults.state().values, std::move(explain));
  check.seal();
  faults = array();
  if (fails(call, where, check)) fail("{}", check.message());
}

array blank_status_word(const device& where) {
  const runtime::status_word blank;
  const graph::node_ptr word =
      where.state().upload("lift", std::as_bytes(std::span(&blank, 1)), 2, u64);
  return to_array(graph::view::whole(word), where);
}

void require_blank(const char* call, const array& word, const graph::fault_explainer& explain) {
  runtime::status_word status;
  word.device().state().download(call, word.state().values,
                                 std::as_writable_bytes(std::span(&status, 1)));
  if (status.fault() != 0) fail("{}", explain(status.fault()));
}

void add_failed_check(const array& fresh, const array& faults, std::string message) {
  attach(fresh, std::make_shared<deferred_check>(faults.state().values, std::move(message)),
         check_scope::used_elements);
}

void drop_checks_at(const array& fresh, std::span<const std::int64_t> positions) {
  graph::node& checked = *fresh.state().values.source;
  if (checked.checks)
    set_checks(checked, without_positions(*checked.checks, fresh.size(), positions));
}

void inherit_checks(const char* call, const device& where, graph::node& fresh) {
  const auto is_checked = [](const graph::view& input) { return input.source->checks != nullptr; };
  if (std::ranges::none_of(fresh.inputs, is_checked)) return;
  check_list spans = inherited_checks(fresh);
  if (spans.size() > max_open_checks || std::ranges::any_of(spans, has_heavy_faults)) {
    spans = failures_among(call, where, spans);
    for (const checked_span& span : spans) {
      const std::optional<graph::view> faults = span.check->faults();
      if (faults && has_heavy_faults(span)) where.state().evaluate(call, {&faults->source, 1});
    }
  }
  set_checks(fresh, std::move(spans));
}

void append_status_words(const graph::node& checked, std::vector<graph::node_ptr>& roots) {
  if (!checked.checks) return;
  for (const checked_span& span : *checked.checks) {
    if (graph::node_ptr status = span.check->status_node()) roots.push_back(std::move(status));
  }
}

void seal_checks(const graph::node& checked) {
  if (!checked.checks) return;
  for (const checked_span& span : *checked.checks) span.check->seal();
}

bool has_open_checks(const array& x) { return !checks_of(x.state().values).empty(); }

bool passes_checks(const char* call, const array& x) { return !first_failure_of(call, x); }

void require_checks(const char* call, const array& x) {
  if (const auto failed = first_failure_of(call, x)) fail("{}", failed->message());
}

void seal_checks(const char* call, const array& x, waiting_for which) {
  const auto& [values, where] = x.state();
  if (!values.source->checks) return;
  seal_checks(*values.source);
  check_list due = checks_of(values);
  std::erase_if(due, [&](const checked_span& span) {
    return which == waiting_for::host_mistakes && !span.check->is_due_at_write();
  });
  if (const auto failed = first_failure(call, where, due)) fail("{}", failed->message());
}

}  // namespace fusile::ops
