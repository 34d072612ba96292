#include <algorithm>

#include "graph/arithmetic.hpp"
#include "graph/deferred_check.hpp"
#include "graph/faults.hpp"

// Which elements of a view or of a new node depend on which checks.
namespace fusile::graph {
namespace {

/// Every new node looks through its inputs' spans, so they are not cut into more pieces than this.
constexpr std::size_t max_spans = 64;

/// A new array of faults. It inherits no checks, since it is what one of them looks at.
view make_fault_node(node_kind kind, const shape& lengths, std::vector<view> inputs) {
  return view::whole(
      std::make_shared<node>(std::move(kind), output_list{{lengths, u64}}, std::move(inputs)));
}

/// The fault of each element that `span` is about, if it has one of its own.
std::optional<view> faults_of(const checked_span& span) {
  std::optional<view> all = span.fault_positions ? span.check->faults() : std::nullopt;
  if (!all) return {};
  if (!all->is_identity()) all = make_fault_node(elementwise{op::copy}, all->lengths(), {*all});
  return all->through(*span.fault_positions);
}

void narrow(checked_span& span, view used_faults) {
  span.fault_positions = layout::row_major(used_faults.lengths());
  span.check = span.check->narrowed_to(std::move(used_faults));
}

/// Moves the ends of `span` to the row-major positions of a view. False if none of them is in it.
bool map_range_to_view(checked_span& span, const layout& map) {
  const std::int64_t count = map.lengths.elements();
  const layout walk = map.merged();
  const auto [least, greatest] = map.bounds();
  if (count == 0 || greatest < span.first || least >= span.end) return false;
  if (walk.rank() != 1 || walk.strides[0] == 0) {
    span.first = 0;
    span.end = count;
    return true;
  }

  // How many of the view's elements lie below a position.
  const std::int64_t step = std::abs(walk.strides[0]);
  const auto below = [&, low = least, high = greatest](std::int64_t position) {
    return (std::clamp(position, low, high + 1) - low + step - 1) / step;
  };
  const std::int64_t first = below(span.first);
  const std::int64_t end = below(span.end);
  span.first = walk.strides[0] > 0 ? first : count - end;
  span.end = span.first + end - first;
  return first != end;
}

/// Follows each element of a view to its fault. A view of only some of them gets a check of its
/// own.
void map_faults_to_view(checked_span& span, const view& part) {
  if (!span.fault_positions) return;
  const bool takes_all =
      part.map.covers(part.source_elements()) &&
      (part.map.is_broadcast() || part.lengths().elements() == part.source_elements());
  if (std::optional<layout> moved = compose(part.map, *span.fault_positions); moved && takes_all) {
    span.fault_positions = std::move(moved);
  } else if (const std::optional<view> all = faults_of(span)) {
    narrow(span, make_fault_node(elementwise{op::copy}, all->lengths(), {*all}).through(part.map));
  } else {
    span.fault_positions.reset();
  }
}

/// Returns a function that takes the arguments of `traced` and then the fault of one of them, and
/// gives the fault of its results.
function propagate_fault(function traced, std::size_t argument) {
  const auto own = std::ranges::find(
      traced.body, instruction{op::argument, traced.arguments[argument], {}, argument});
  const auto position = static_cast<std::uint32_t>(own - traced.body.begin());
  const auto added = static_cast<std::uint32_t>(traced.body.size());
  traced.body.push_back({op::argument, u64, {}, traced.arguments.size()});
  traced.arguments.push_back(u64);
  const fault_source source{position, added};
  return fault_of_results(traced, std::span(&source, position == added ? 0 : 1));
}

/// The faults where a boolean is `wanted`, and elsewhere 0.
view faults_where(const view& flags, bool wanted, const view& faults) {
  builder code;
  const value flag = code.argument(boolean);
  const value fault = code.argument(u64);
  return make_fault_node(
      closure{code.finish({wanted ? select(flag, fault, 0) : select(flag, 0, fault)})},
      faults.lengths(), {flags, faults});
}

/// Narrows `span` to the elements of an input that `made` uses. False if it uses none.
bool narrow_to_use(checked_span& span, const node& made, std::size_t input) {
  const std::optional<view> faults = made.streams(input) ? faults_of(span) : std::nullopt;
  if (!faults) return true;

  const auto* operation = made.get<elementwise>();
  const auto* scanning = made.get<scan>();
  if (const auto* traced = made.get<closure>()) {
    function passed = propagate_fault(traced->body, input);
    const op result = passed.body[passed.results.front()].code;
    // A literal means that the input is never used, and an argument that it always is.
    if (result == op::literal || result == op::argument) return result == op::argument;
    std::vector<view> inputs = made.inputs;
    inputs.insert(inputs.begin() + traced->body.arguments.size(), *faults);
    narrow(span, make_fault_node(closure{std::move(passed), traced->parameters}, made.lengths(),
                                 std::move(inputs)));
  } else if (operation != nullptr && operation->code == op::select && input > 0) {
    narrow(span, faults_where(made.inputs[0], input == 1, *faults));
  } else if (scanning != nullptr && scanning->stores == scan_output::kept) {
    const std::size_t flags = scanning->streamed_inputs() - 1;
    if (scanning->state_size() <= input && input < flags) {
      narrow(span, faults_where(made.inputs[flags], true, *faults));
    }
  }
  return true;
}

void add_span(check_list& spans, checked_span added) {
  if (added.first >= added.end) return;
  for (checked_span& known : spans) {
    if (known.check != added.check || added.end < known.first || known.end < added.first) continue;
    known.first = std::min(known.first, added.first);
    known.end = std::max(known.end, added.end);
    if (known.fault_positions != added.fault_positions) known.fault_positions.reset();
    return;
  }
  spans.push_back(std::move(added));
}

void inherit_in_update(check_list& spans, const checked_span& span, const layout& region,
                       bool is_new_value) {
  const auto [least, greatest] = region.bounds();
  if (is_new_value && region.is_contiguous()) {
    add_span(spans, {span.check, least + span.first, least + span.end});
  } else if (is_new_value) {
    add_span(spans, {span.check, least, greatest + 1});
  } else {
    // A strided region leaves old elements in its gaps, and those keep their checks.
    const bool has_gaps = greatest - least >= region.lengths.elements();
    add_span(spans, {span.check, span.first, std::min(span.end, least)});
    add_span(spans, {span.check, std::max(span.first, has_gaps ? least : greatest + 1), span.end});
  }
}

void inherit(check_list& spans, checked_span span, const node& made, std::size_t input) {
  if (const auto* writing = made.get<update>()) {
    inherit_in_update(spans, span, writing->region, input > 0);
  } else if (made.get<scatter>() != nullptr && input == 0) {
    add_span(spans, {span.check, span.first, span.end});
  } else if (narrow_to_use(span, made, input)) {
    const bool maps_input = made.can_fuse() && made.streams(input);
    add_span(spans, maps_input ? std::move(span) : checked_span{span.check});
  }
}

}  // namespace

check_list checks_of(const view& part) {
  check_list seen;
  if (!part.source->checks) return seen;
  for (checked_span span : *part.source->checks) {
    if (span.check->has_passed() || !map_range_to_view(span, part.map)) continue;
    map_faults_to_view(span, part);
    seen.push_back(std::move(span));
  }
  return seen;
}

check_list inherited_checks(const node& fresh) {
  check_list spans;
  for (std::size_t input = 0; input < fresh.inputs.size(); ++input) {
    for (checked_span& span : checks_of(fresh.inputs[input]))
      inherit(spans, std::move(span), fresh, input);
  }
  return spans;
}

check_list without_positions(const check_list& spans, std::int64_t length,
                             std::span<const std::int64_t> positions) {
  check_list left;
  for (const checked_span& span : spans) {
    checked_span rest{span.check, span.first, std::min(span.end, length)};
    for (auto next = std::ranges::lower_bound(positions, rest.first);
         next != positions.end() && *next < rest.end && left.size() < max_spans; ++next) {
      add_span(left, {rest.check, rest.first, *next});
      rest.first = *next + 1;
    }
    add_span(left, std::move(rest));
  }
  return left;
}

}  // namespace fusile::graph
