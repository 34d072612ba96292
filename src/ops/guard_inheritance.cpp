#include <algorithm>

#include "graph/arithmetic.hpp"
#include "graph/dependence.hpp"
#include "ops/guard_list.hpp"
#include "ops/nodes.hpp"

// Which elements of a new node depend on which guards of its inputs.
namespace fusile::ops {
namespace {

using graph::guard_list;
using graph::view;

/// Settling costs a wait, and each guard that is not yet started holds its indices alive.
constexpr std::ptrdiff_t max_open_guards = 16;

/// Every new node looks through its inputs' spans, so they are not cut into more pieces than this.
constexpr std::size_t max_spans = 64;

/// Whether each element of `made` is computed from the element at its position in that input.
bool maps_input(const graph::node& made, std::size_t input) {
  const auto* traced = made.get<graph::call>();
  return traced != nullptr ? input < traced->body.arguments.size()
                           : made.get<graph::elementwise>() != nullptr;
}

/// A boolean function of views, in the form of a `graph::call` node.
struct condition {
  graph::call recipe;
  std::vector<view> inputs;
};

condition is_equal_to(const view& flags, bool wanted) {
  graph::builder code;
  const graph::value flag = code.argument(boolean);
  return {{code.finish({wanted ? flag : !flag})}, {flags}};
}

/// Where `made` uses the elements of an input, unless it is sure to use them all.
std::optional<condition> use_of(const graph::node& made, std::size_t input) {
  if (const auto* traced = made.get<graph::call>(); traced && maps_input(made, input)) {
    return condition{{dependence_on(traced->body, input), traced->parameters}, made.inputs};
  }
  const auto* operation = made.get<graph::elementwise>();
  if (operation != nullptr && operation->code == graph::op::select && input > 0) {
    return is_equal_to(made.inputs[0], input == 1);
  }
  const auto* scanning = made.get<graph::scan>();
  if (scanning != nullptr && scanning->stores == graph::scan_output::kept) {
    const std::size_t marks = scanning->streamed_inputs() - 1;
    if (scanning->state_size() <= input && input < marks) {
      return is_equal_to(made.inputs[marks], true);
    }
  }
  return {};
}

/// `check` for only those elements of an input that `made` uses; null if it uses none.
std::shared_ptr<guard> narrowed(const std::shared_ptr<guard>& check, const graph::node& made,
                                std::size_t input) {
  const std::optional<array> suspects = check->suspects();
  std::optional<condition> use = suspects ? use_of(made, input) : std::nullopt;
  if (!use) return check;
  const graph::function& test = use->recipe.body;
  if (const auto& answer = test.body[test.results[0]]; answer.code == graph::op::literal) {
    return answer.immediate == 0 ? nullptr : check;
  }

  // Not through `add_node`: these nodes check the guards, and so must not inherit them.
  const shape& lengths = made.inputs[input].lengths();
  const view is_used = view::whole(std::make_shared<graph::node>(
      std::move(use->recipe), lengths, dtypes{boolean}, std::move(use->inputs)));
  const view fewer = view::whole(
      std::make_shared<graph::node>(graph::elementwise{graph::op::select}, lengths, dtypes{u64},
                                    std::vector{is_used, suspects->reshape(lengths).state().values,
                                                constant_view(std::uint64_t{0}, lengths)}));
  return check->narrowed_to(to_array(fewer, check->where()));
}

bool covers(const guarded_span& wide, const guarded_span& narrow) {
  return wide.first <= narrow.first && narrow.end <= wide.end;
}

void add_span(guard_list& spans, guarded_span added) {
  if (!added.check || added.first >= added.end) return;
  for (guarded_span& known : spans) {
    if (known.check != added.check || added.end < known.first || known.end < added.first) continue;
    known.first = std::min(known.first, added.first);
    known.end = std::max(known.end, added.end);
    known.is_aligned = known.is_aligned && added.is_aligned;
    return;
  }
  spans.push_back(std::move(added));
}

/// Adds what is left of `span` once the positions from `first` up to `end` are overwritten.
void add_remainder(guard_list& spans, const guarded_span& span, std::int64_t first,
                   std::int64_t end) {
  add_span(spans, {span.check, span.first, std::min(span.end, first)});
  add_span(spans, {span.check, std::max(span.first, end), span.end});
}

void inherit(guard_list& spans, const guarded_span& span, const graph::node& made,
             std::size_t input) {
  const auto* writing = made.get<graph::update>();
  if (writing != nullptr) {
    const auto [least, greatest] = writing->region.bounds();
    if (input > 0 && writing->region.is_contiguous()) {
      return add_span(spans, {span.check, least + span.first, least + span.end});
    }
    if (input > 0) return add_span(spans, {span.check, least, greatest + 1});
    const bool has_gaps = greatest - least >= writing->region.lengths.elements();
    return add_remainder(spans, span, least, has_gaps ? least : greatest + 1);
  }
  if (made.get<graph::scatter>() != nullptr && input == 0) {
    return add_span(spans, {span.check, span.first, span.end});
  }

  const bool is_aligned = span.is_aligned && made.inputs[input].is_identity();
  std::shared_ptr<guard> check = is_aligned ? narrowed(span.check, made, input) : span.check;
  if (maps_input(made, input)) {
    add_span(spans, {std::move(check), span.first, span.end, is_aligned});
  } else {
    add_span(spans, {std::move(check)});
  }
}

/// Leaves the failures, less those that an earlier one hides.
guard_list settled(const char* call, const guard_list& spans) {
  first_failure(call, spans);
  guard_list failed;
  for (const guarded_span& span : spans) {
    const auto hides = [&](const guarded_span& earlier) {
      return !earlier.is_aligned && covers(earlier, span);
    };
    if (!span.check->settle(call).empty() && std::ranges::none_of(failed, hides)) {
      failed.push_back(span);
    }
  }
  return failed;
}

std::shared_ptr<const guard_list> shared(guard_list spans) {
  return spans.empty() ? nullptr : std::make_shared<guard_list>(std::move(spans));
}

}  // namespace

std::shared_ptr<const guard_list> inherited_guards(const char* call, const graph::node& fresh) {
  guard_list spans;
  for (std::size_t input = 0; input < fresh.inputs.size(); ++input) {
    const view& read = fresh.inputs[input];
    if (!read.source->guards) continue;
    for (const guarded_span& span : *read.source->guards) {
      if (span.check->has_passed()) continue;
      if (const auto seen = seen_through(span, read.map)) inherit(spans, *seen, fresh, input);
    }
  }
  return shared(std::ssize(spans) > max_open_guards ? settled(call, spans) : std::move(spans));
}

void drop_guards_at(const array& fresh, std::span<const std::int64_t> positions) {
  graph::node& guarded = *fresh.state().values.source;
  if (!guarded.guards) return;
  guard_list left;
  for (const guarded_span& span : *guarded.guards) {
    guarded_span rest{span.check, span.first, std::min(span.end, fresh.size())};
    for (auto next = std::ranges::lower_bound(positions, rest.first);
         next != positions.end() && *next < rest.end && left.size() < max_spans; ++next) {
      add_span(left, {rest.check, rest.first, *next});
      rest.first = *next + 1;
    }
    add_span(left, std::move(rest));
  }
  guarded.guards = shared(std::move(left));
}

}  // namespace fusile::ops
