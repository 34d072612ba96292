#include "ops/nodes.hpp"

#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/deferred_checks.hpp"
#include "runtime/device.hpp"
#include "runtime/labels.hpp"

namespace fusile::ops {

array_state::array_state(graph::view&& its_values, const device& home)
    : values(std::move(its_values)), where(home) {
  values.source->handles.fetch_add(1, std::memory_order_relaxed);
}

array_state::~array_state() {
  const graph::node_ptr& source = values.source;
  if (source->handles.fetch_sub(1, std::memory_order_relaxed) > 1) return;
  graph::record_release(source->call);
  if (source->has_memory.load(std::memory_order_relaxed) && source.use_count() > 1) {
    where.state().note_orphan(source);
  }
}

array to_array(graph::view values, const device& where) {
  return array(std::make_shared<array_state>(std::move(values), where));
}

array with_layout(const array& x, const graph::layout& map) {
  if (is_complex(x.dtype()))
    return by_parts(x, [&](const array& part) { return with_layout(part, map); });
  const auto& [values, where] = x.state();
  return to_array(values.through(map), where);
}

graph::node_ptr add_node(const char* call, const device& where, graph::node_kind kind,
                         graph::output_list outputs, std::vector<graph::view> inputs) {
  if (outputs.empty() || outputs.front().lengths.elements() == 0) {
    return std::make_shared<graph::node>(graph::constant{false}, std::move(outputs));
  }
  auto made = std::make_shared<graph::node>(std::move(kind), std::move(outputs), std::move(inputs));
  made->emulates_f64 = !where.has_f64();
  made->label = runtime::current_label();
  made->call_name = call;
  inherit_checks(call, where, *made);
  where.state().record(call, made);
  return made;
}

array add_array(const char* call, const device& where, graph::node_kind kind, const shape& lengths,
                dtype type, std::vector<graph::view> inputs) {
  graph::output_list outputs;
  outputs.push_back({lengths, type});
  return to_array(graph::view::whole(add_node(call, where, std::move(kind), std::move(outputs),
                                              std::move(inputs))),
                  where);
}

array converted(const char* call, const array& x, dtype type) {
  if (x.dtype() == type) return x;
  if (is_complex(type)) {
    const auto typed = [&](const array& part) {
      return converted(call, part, component_type(type));
    };
    return is_complex(x.dtype()) ? by_parts(x, typed) : make_complex(typed(x), 0);
  }
  if (is_complex(x.dtype())) {
    if (type == boolean) return logical_or(real(x), imag(x));
    fail("{}: {} would lose its imaginary part as {}; take real, imag or abs first", call,
         x.dtype(), type);
  }
  const auto& [values, where] = x.state();
  return add_array(call, where, graph::elementwise{graph::op::cast}, values.lengths(), type,
                   {values});
}

array as_whole_node(const char* call, const array& x) {
  if (is_complex(x.dtype()))
    return by_parts(x, [&](const array& part) { return as_whole_node(call, part); });
  const auto& [values, where] = x.state();
  if (values.is_identity()) return x;
  return add_array(call, where, graph::elementwise{graph::op::copy}, values.lengths(),
                   values.type(), {values});
}

array worth_storing(const char* call, const array& x) {
  if (is_complex(x.dtype()))
    return by_parts(x, [&](const array& part) { return worth_storing(call, part); });
  const auto& [part, where] = x.state();
  const bool is_small = x.size() <= part.source_elements() / 2;
  return is_small && !where.state().is_stored(*part.source) ? as_whole_node(call, x) : x;
}

bool is_sliver(const array& x) {
  constexpr std::int64_t least_elements = 1 << 18;
  constexpr std::int64_t share = 64;
  const graph::view& part = x.state().values;
  const std::int64_t whole = part.source_elements();
  const std::int64_t count = x.size();
  return whole >= least_elements && count > 0 && count <= whole / share &&
         !x.device().state().is_foreign(part);
}

graph::view constant_view(scalar value, const shape& lengths) {
  return {std::make_shared<graph::node>(graph::constant{value},
                                        graph::output_list{{shape(), value.type()}}),
          0, graph::layout{lengths}};
}

graph::view broadcast_view(const char* call, const graph::view& values, const shape& lengths) {
  const shape& own = values.lengths();
  if (own == lengths) return values;

  graph::view repeated{values.source,
                       values.output,
                       {.lengths = lengths, .offset = values.map.offset},
                       values.slice_id};
  for (std::size_t from_end = 1; from_end <= own.size(); ++from_end) {
    const std::size_t axis = own.size() - from_end;
    if (from_end > lengths.size() ||
        (own[axis] != 1 && own[axis] != lengths[lengths.size() - from_end])) {
      fail("{}: shape {} does not broadcast to {}", call, own, lengths);
    }
    repeated.map.strides[lengths.size() - from_end] = values.map.strides[axis];
  }
  return repeated;
}

}  // namespace fusile::ops
