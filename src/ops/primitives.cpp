#include "ops/primitives.hpp"

#include <algorithm>
#include <bit>

#include <fusile/evaluation.hpp>

#include "base/fail.hpp"
#include "ops/captures.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/composer.hpp"
#include "ops/deferred_checks.hpp"
#include "ops/draws.hpp"
#include "ops/messages.hpp"
#include "ops/nodes.hpp"
#include "plan/step.hpp"
#include "runtime/device.hpp"

namespace fusile::ops {
namespace {

using graph::scan_output;

/// Gathers the inputs of a node.
class node_builder {
 public:
  node_builder(const char* call, const array& first) : call_(call), where_(first.device()) {}

  void add(const columns& streamed, const shape& lengths) {
    edges_.reserve(edges_.size() + streamed.size());
    for (const array& input : streamed) {
      check_same_device(call_, where_, input.device());
      refuse_complex(call_, input.dtype());
      edges_.push_back(broadcast_view(call_, input.state().values, lengths));
    }
  }

  /// Adds the tables of one of the node's `sharers` functions, and returns its closure.
  graph::closure add_function(const traced_function& given, int sharers = 1) {
    if (given.check || given.side_effects) return add_function(reporting_faults(given), sharers);
    watched_.insert(watched_.end(), given.watched.begin(), given.watched.end());
    const std::optional<traced_function> fitted =
        with_captures_in_tables(call_, given, where_, sharers);
    const traced_function& reader = fitted ? *fitted : given;
    refuse_messages(reader);
    for (const array& table : reader.tables) {
      check_same_device(call_, where_, table.device());
      const graph::view& part = table.state().values;
      edges_.push_back(graph::view::whole(part.source, part.output));
    }
    return reader.closure;
  }

  std::size_t input_count() const { return edges_.size(); }

  columns finish(graph::node_kind&& kind, graph::output_list results) {
    const graph::node_ptr made =
        add_node(call_, where_, std::move(kind), std::move(results), std::move(edges_));
    columns outputs;
    outputs.reserve(made->outputs.size());
    for (std::size_t output = 0; output < made->outputs.size(); ++output) {
      outputs.push_back(to_array(graph::view::whole(made, output), where_));
    }
    if (!watched_.empty()) where_.state().evaluate(call_, {&made, 1});
    for (const auto& [word, explain] : watched_) require_blank(call_, word, explain);
    return outputs;
  }

 private:
  const char* call_;
  device where_;
  std::vector<graph::view> edges_;
  std::vector<watched_status> watched_;
};

traced_function totals_and_payload(const scan_inputs& inputs) {
  composer finish;
  graph::values results = finish.arguments_like(inputs.state);
  finish.arguments_like(inputs.state);
  for (const graph::value carried : finish.arguments_like(inputs.payload))
    results.push_back(carried);
  return finish.finish(results);
}

columns add_scan(const char* call, scan_output stores, const scan_inputs& inputs,
                 const columns& flags = {}, std::int64_t capacity = INT64_MAX,
                 const columns& memory = {}) {
  if (inputs.state.size() > plan::max_scan_values) {
    fail<not_liftable>("{}: an element of {} numbers is too large to combine; the most is {}", call,
                       inputs.state.size(), plan::max_scan_values);
  }
  const array& first = (inputs.state.empty() ? inputs.payload : inputs.state).front();
  const shape lengths = first.shape();
  const traced_function combine = inputs.combine != nullptr ? *inputs.combine : traced_function{};
  const traced_function finish =
      inputs.finish != nullptr ? *inputs.finish : totals_and_payload(inputs);

  refuse_draws(combine);
  node_builder node(call, first);
  for (const columns* streamed : {&inputs.state, &inputs.payload, &flags}) {
    node.add(*streamed, lengths);
  }
  const std::size_t streamed = node.input_count();
  graph::scan kind{stores, node.add_function(combine, 2), node.input_count() - streamed,
                   node.add_function(finish, 2), inputs.row_length};

  shape result = flags.empty() ? lengths : std::min(first.size(), capacity);
  if (stores == scan_output::last) result = {};
  graph::output_list outputs = graph::outputs_like(result, finish.closure.body.result_types());
  for (std::size_t i = 0; i < memory.size(); ++i) {
    const graph::view& given = memory[i].state().values;
    outputs[i].memory = given.source->outputs[given.output].memory;
  }
  if (!flags.empty() && first.size() > 0) outputs.push_back({1, i64});
  return node.finish(std::move(kind), std::move(outputs));
}

counted_columns run_flagged_scan(const char* call, scan_output stores, const scan_inputs& inputs,
                                 const array& flags, std::int64_t capacity = INT64_MAX) {
  columns results = add_scan(call, stores, inputs, {flags}, capacity);
  if (flags.size() == 0) return {std::move(results), 0};
  const array count = std::move(results.back());
  results.pop_back();
  return {std::move(results), count.item<std::int64_t>()};
}

/// The capacity with which to try a selection that has no destination: an element for each byte in
/// use. So stored inputs take one pass. Lazy ones may be far larger than any memory, and then a
/// second pass costs less than buffers for elements that are not kept.
std::int64_t first_capacity() {
  constexpr std::uint64_t least = 1 << 20;
  return static_cast<std::int64_t>(std::max(least, counters().bytes_in_use));
}

columns add_sort(const char* call, const columns& inputs, graph::sort order,
                 const traced_function* less = nullptr) {
  node_builder node(call, inputs.front());
  dtypes types;
  for (const array& input : inputs) {
    node.add({as_whole_node(call, input)}, inputs.front().shape());
    types.push_back(input.dtype());
  }
  if (less != nullptr) order.less = node.add_function(*less);
  if (inputs.front().size() < 2) return inputs;
  return node.finish(std::move(order), graph::outputs_like(inputs.front().shape(), types));
}

/// The faults are one more output of the node. The results are copies, so that storing them does
/// not store that too.
columns checked_map(const char* call, const traced_function& f, const columns& inputs) {
  const columns outputs = map(call, {{f.check->body, f.closure.parameters}, f.tables}, inputs);
  columns results;
  for (const array& output : std::span(outputs).first(outputs.size() - 1)) {
    results.push_back(add_array(call, output.device(), graph::elementwise{graph::op::copy},
                                output.shape(), output.dtype(), {output.state().values}));
  }
  add_check(results, outputs.back(), f.check->explain);
  // Nobody will ask for results that say nothing.
  if (gives_only_literals(f)) require_no_faults(call, outputs.back(), f.check->explain);
  return results;
}

}  // namespace

bool gives_only_literals(const traced_function& f) {
  const graph::function& code = f.closure.body;
  return std::ranges::all_of(code.results, [&](std::uint32_t result) {
    return code.body[result].code == graph::op::literal;
  });
}

columns map(const char* call, const traced_function& f, const columns& inputs) {
  if (f.side_effects) return f.side_effects->run(call, f, inputs);
  if (f.check) return checked_map(call, f, inputs);
  shape lengths = inputs.front().shape();
  for (const array& input : inputs) {
    const shape& own = layout_of(input).lengths;
    if (own != lengths) lengths = broadcast_shapes(call, lengths, own);
  }
  if (f.printed) {
    print_messages(call, *f.printed, inputs, lengths);
    return map(call, {f.closure, f.tables, {}, f.draws}, inputs);
  }
  node_builder node(call, inputs.front());
  node.add(inputs, lengths);
  columns results = node.finish(node.add_function(f),
                                graph::outputs_like(lengths, f.closure.body.result_types()));
  if (!results.empty()) check_draws(call, results.front(), f, inputs);
  return results;
}

columns scan(const char* call, const scan_inputs& inputs) {
  return add_scan(call, scan_output::every, inputs);
}

columns scan_total(const char* call, const scan_inputs& inputs) {
  return add_scan(call, scan_output::last, inputs);
}

columns compact(const char* call, const scan_inputs& inputs, const array& flags,
                std::int64_t reusable_length, std::int64_t capacity) {
  if (capacity == INT64_MAX) capacity = first_capacity();
  auto [results, count] =
      run_flagged_scan(call, scan_output::kept, inputs, flags, std::max<std::int64_t>(capacity, 1));
  const std::int64_t length = results.front().size();
  if (count > length) return compact(call, inputs, flags, reusable_length, count);
  // A few kept elements should not hold on to long buffers.
  const bool shrinks = count > 0 && count < length / 8 && reusable_length < length;
  std::vector<graph::node_ptr> copies;
  for (array& column : results) {
    column = column.slice({range(0, count)});
    if (!shrinks) continue;
    column = as_whole_node(call, column);
    copies.push_back(column.state().values.source);
  }
  if (shrinks) flags.device().state().evaluate(call, copies);
  return results;
}

std::optional<columns> compact_over(const char* call, const scan_inputs& inputs, const array& flags,
                                    const columns& memory) {
  const traced_function finish =
      inputs.finish != nullptr ? *inputs.finish : totals_and_payload(inputs);
  if (!std::ranges::equal(finish.closure.body.result_types(), memory, {}, {}, &array::dtype))
    return {};
  const auto count = add_scan(call, scan_output::kept, inputs, {flags}, INT64_MAX, memory)
                         .back()
                         .item<std::int64_t>();
  columns kept;
  for (const array& column : memory)
    kept.push_back(with_layout(column, graph::layout::row_major(count)));
  return kept;
}

counted_columns partition(const char* call, const scan_inputs& inputs, const array& flags) {
  return run_flagged_scan(call, scan_output::partition, inputs, flags);
}

array scatter(const char* call, const array& base, const array& positions, const array& values,
              graph::scatter_mode mode) {
  node_builder node(call, base);
  node.add({as_whole_node(call, base)}, base.shape());
  node.add({positions, values}, positions.shape());
  if (positions.size() == 0) return base;
  return node.finish(graph::scatter{mode}, {{base.shape(), base.dtype()}}).front();
}

std::int64_t longest_sorted_row(dtype key, const device& where) {
  const std::size_t room = where.state().facts().row_sort_bytes;
  return static_cast<std::int64_t>(std::bit_floor(room / plan::sorted_row_bytes(key)));
}

columns sort_by_first(const char* call, const columns& inputs, bool descending) {
  return add_sort(call, inputs, {.descending = descending});
}

columns sort_by(const char* call, const columns& inputs, std::size_t keys,
                const traced_function& less) {
  columns sorted = add_sort(call, inputs, {keys}, &less);
  if (!less.draws.empty() && inputs.front().size() > 1) {
    const columns each(inputs.begin(), inputs.begin() + keys);
    check_draws(call, sorted.front(), less, detail::joined(each, each));
  }
  return sorted;
}

}  // namespace fusile::ops
