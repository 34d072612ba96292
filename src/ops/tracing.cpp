#include "ops/tracing.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/fail.hpp"
#include "graph/faults.hpp"
#include "math/complex.hpp"

namespace fusile::ops {
namespace {

thread_local tracer* innermost = nullptr;
std::atomic<std::uint64_t> regions_opened = 0;

}  // namespace

tracer::tracer(const char* call) : call_(call), outer_(std::exchange(innermost, this)) {}

tracer::~tracer() { innermost = outer_; }

tracer& tracer::current() {
  if (innermost == nullptr) {
    fail(
        "expr: a traced value or an array's view was used outside a traced function; use them only "
        "within a function given to map, on the thread that called it");
  }
  return *innermost;
}

bool tracer::is_active() { return innermost != nullptr; }

graph::value tracer::value_of(detail::symbol given) {
  if (std::ranges::find(open_regions_, given.region) == open_regions_.end()) {
    fail(
        "{}: a traced value escaped the function or loop body that made it; carry values out of a "
        "loop in its state, out of if_else in its result, and between functions in arrays",
        call_);
  }
  return {&code_, given.position};
}

graph::values tracer::values_of(std::span<const detail::symbol> given) {
  graph::values values;
  values.reserve(given.size());
  for (const detail::symbol next : given) values.push_back(value_of(next));
  return values;
}

detail::symbol tracer::symbol_for(graph::value made) const {
  return {open_regions_.back(), made.position};
}

detail::symbols tracer::symbols_for(const graph::values& made) const {
  detail::symbols symbols;
  symbols.reserve(made.size());
  for (const graph::value next : made) symbols.push_back(symbol_for(next));
  return symbols;
}

graph::values tracer::run(detail::symbol_function body, const graph::values& arguments) {
  open_regions_.push_back(++regions_opened);
  try {
    graph::values results = values_of(body(symbols_for(arguments)));
    if (has_unfinished_loop_) {
      fail("{}: an exception left a traced loop unfinished; let it pass out of the function",
           call_);
    }
    open_regions_.pop_back();
    return results;
  } catch (...) {
    open_regions_.pop_back();
    has_unfinished_loop_ = true;
    throw;
  }
}

graph::instruction tracer::capture(scalar number) {
  parameters_.push_back(number);
  return {graph::op::parameter, number.type(), {}, parameters_.size() - 1};
}

std::size_t tracer::capture(const array& values, const graph::layout& map) {
  const auto known = std::ranges::find_if(tables_, [&](const table& earlier) {
    return &earlier.values.state() == &values.state() && earlier.map == map;
  });
  if (known != tables_.end()) return known - tables_.begin();

  // Unsigned, so that one comparison finds an index that is negative or too large.
  const auto word = [this](std::int64_t number) { return capture(scalar(number).astype(u64)); };
  table added{values, map, word(map.offset)};
  for (std::size_t axis = 0; axis < map.rank(); ++axis) {
    added.lengths.push_back(word(map.lengths[axis]));
    added.strides.push_back(word(map.strides[axis]));
  }
  tables_.push_back(std::move(added));
  return tables_.size() - 1;
}

void tracer::print(std::string format, const graph::values& arguments) {
  if (open_regions_.size() > 1) {
    fail("{}: print cannot run in a for_loop, while_loop or if_else; print its result", call_);
  }
  messages_.push_back({std::move(format), arguments.size()});
  printed_.append(arguments);
}

void tracer::note_draw(const reservation_key& source, graph::value drawn, graph::value index) {
  auto known =
      std::ranges::find_if(draws_, [&](const auto& other) { return other.first == source; });
  if (known == draws_.end()) known = draws_.insert(known, {source, {}});
  known->second.append(graph::values{drawn, index});
}

traced_function tracer::finish(const graph::values& results) {
  graph::values wanted = results;
  wanted.append(printed_);
  const std::size_t used = wanted.size();
  // Finishing moves instructions, and tells only where the results went.
  for (const auto& [source, positions] : draws_) wanted.append(positions);
  traced_function made{{code_.finish(wanted), std::move(parameters_)}};
  for (const table& read : tables_) made.tables.push_back(read.values);

  const auto moved = made.closure.body.results;
  made.closure.body.results.resize(used);
  std::size_t next = used;
  for (const auto& [source, positions] : draws_) {
    std::vector<graph::fault_source> lookups(positions.size() / 2);
    for (graph::fault_source& draw : lookups) draw = {moved[next++], moved[next++]};
    made.draws.push_back({source.size, graph::fault_of_results(made.closure.body, lookups)});
  }
  if (!messages_.empty()) {
    printout text{std::move(messages_), made};
    auto& shown = text.values.closure.body.results;
    shown = {shown.begin() + results.size(), shown.end()};
    made.closure.body.results.resize(results.size());
    made.printed = std::make_shared<printout>(std::move(text));
  }
  return made;
}

}  // namespace fusile::ops

namespace fusile::detail {

using ops::tracer;

symbol trace_parameter(scalar value) {
  tracer& trace = tracer::current();
  return trace.symbol_for(trace.code().repeat(trace.capture(value), {}));
}

symbol trace_literal(scalar value) {
  tracer& trace = tracer::current();
  return trace.symbol_for(trace.code().literal(value));
}

symbol trace_cast(symbol value, dtype type) {
  tracer& trace = tracer::current();
  return trace.symbol_for(trace.code().apply(op::cast, type, {trace.value_of(value)}));
}

symbol trace_operation(op code, std::initializer_list<symbol> operands) {
  tracer& trace = tracer::current();
  std::array<graph::value, graph::max_operands> known;
  std::size_t count = 0;
  for (const symbol next : operands) known.at(count++) = trace.value_of(next);
  return trace.symbol_for(trace.code().apply(code, std::span(known).first(count)));
}

symbols trace_complex(op code, std::initializer_list<symbols> operands) {
  tracer& trace = tracer::current();
  small_vector<math::complex_value, 2> numbers;
  for (const symbols& parts : operands)
    numbers.push_back(math::complex_value::of(trace.values_of(parts)));
  return trace.symbols_for(math::apply_to_complex(code, numbers).parts());
}

symbols trace_loop(const symbols& initial, symbol_function condition, symbol_function body) {
  tracer& trace = tracer::current();
  const graph::values state = trace.code().begin_loop(trace.values_of(initial));
  trace.code().loop_while(trace.run(condition, state).front());
  trace.code().end_loop(trace.run(body, state));
  return trace.symbols_for(state);
}

symbols trace_branch(symbol condition, symbol_function if_true, symbol_function if_false) {
  tracer& trace = tracer::current();
  trace.code().begin_if(trace.value_of(condition));
  const graph::values first = trace.run(if_true, {});
  trace.code().begin_else();
  const graph::values second = trace.run(if_false, {});
  return trace.symbols_for(trace.code().end_if(first, second));
}

std::shared_ptr<const ops::traced_function> trace_function(const char* call,
                                                           const dtypes& arguments,
                                                           symbol_function body) {
  tracer trace(call);
  const graph::values results = trace.run(body, trace.code().arguments(arguments));
  return std::make_shared<ops::traced_function>(trace.finish(results));
}

}  // namespace fusile::detail
