#include "plan/fuse.hpp"

#include "plan/arrange.hpp"
#include "plan/inliner.hpp"

namespace fusile::plan {
namespace {

using graph::op;
using graph::value;
using graph::values;

/// Where the results of a pass that stores `result` go, by the pass's coordinates.
access destination(const graph::node& result, const pass& over) {
  if (const auto* writing = result.get<graph::update>()) return access::of(writing->region);
  if (over.does == pass::kind::alone) return access::of(graph::layout::row_major(over.lengths));
  const graph::layout packed = graph::layout::row_major(result.lengths);
  access at;
  for (std::size_t axis = 0, kept = 0; axis < over.lengths.size(); ++axis) {
    if (!over.folded[axis]) at.strides[axis] = packed.strides[kept++];
  }
  return at;
}

/// Sets reducers side by side, and adds their parameters to `planned`.
fold join(const std::vector<const graph::reducer*>& parts, step& planned) {
  fold joined;
  dtypes types;
  for (const graph::reducer* part : parts) {
    joined.identity.append(part->identity);
    for (const scalar start : part->identity) types.push_back(start.type());
  }

  graph::builder combining;
  graph::builder finishing;
  const values left = combining.arguments(types);
  const values right = combining.arguments(types);
  const values totals = finishing.arguments(types);
  values combined;
  values finished;
  for (const graph::reducer* part : parts) {
    const auto share = [&, first = combined.size()](const values& state) {
      return std::span(state).subspan(first, part->identity.size());
    };
    values both(share(left).begin(), share(left).end());
    both.append(share(right));
    combined.append(combining.call(part->combine, both));

    const std::size_t first_scalar = planned.add_scalars(part->parameters);
    const auto relink = [&](const graph::instruction& line, std::span<const value> operands) {
      return line.code == op::parameter
                 ? finishing.parameter(line.type, first_scalar + line.immediate)
                 : finishing.repeat(line, operands);
    };
    finished.append(finishing.call(part->finish, share(totals), relink));
  }
  joined.combine = combining.finish(combined);
  joined.finish = finishing.finish(finished);
  return joined;
}

/// `traced` on its own, with its scalars and tables added to `planned`.
graph::function adopt(const graph::call& traced, std::span<const graph::view> tables,
                      step& planned) {
  graph::builder code;
  return code.finish(
      inline_call(code, traced, code.arguments(traced.body.arguments), tables, planned));
}

void add_targets(const entry& member, const access& at, step& planned) {
  for (std::size_t output = 0; output < member.node().types.size(); ++output) {
    planned.targets.push_back({{*member.owner, output}, at});
  }
}

/// The step of a sort, a product or an MTGP32 draw.
step on_whole_buffers(const entry& member) {
  const graph::node& result = member.node();
  step planned{.lengths = result.lengths};
  std::span<const graph::view> inputs = result.inputs;
  add_targets(member, access::of(graph::layout::row_major(result.lengths)), planned);

  if (const auto* sorting = result.get<graph::sort>()) {
    planned.ending = sort{sorting->keys, sorting->less.has_value(), sorting->descending};
    if (sorting->less)
      planned.element = adopt(*sorting->less, inputs.subspan(result.types.size()), planned);
    inputs = inputs.first(result.types.size());
  } else if (const auto* drawing = result.get<graph::mtgp32_draw>()) {
    planned.ending = mtgp32_draw{drawing->streams, drawing->position};
    planned.element = adopt(drawing->convert, {}, planned);
  }
  for (const graph::view& input : inputs) {
    planned.sources.push_back(
        {source::kind::memory, input.type(), access::of(input.map), {input.source, input.output}});
  }
  if (result.get<graph::product>() != nullptr) {
    planned.ending = product{};
    const std::size_t m = result.lengths.size() - 2;
    planned.lengths.push_back(inputs[0].lengths()[m + 1]);
    auto& left = planned.sources[0].at.strides;
    auto& right = planned.sources[1].at.strides;
    std::swap(left[m + 1], left[m + 2]);
    std::swap(right[m], right[m + 2]);
  }
  return planned;
}

/// Sets the ending of a step that stores one scan or scatter.
void end_alone(const graph::node& result, step& planned) {
  if (const auto* scattering = result.get<graph::scatter>())
    planned.ending = scatter{scattering->mode};
  if (const auto* scanning = result.get<graph::scan>()) {
    const auto tables = std::span(result.inputs).subspan(scanning->streamed_inputs());
    planned.ending =
        scan{scanning->stores, adopt(scanning->combine, tables, planned),
             adopt(scanning->finish, tables.subspan(scanning->combine_tables), planned)};
  }
}

}  // namespace

step fuse(const survey& nodes, std::span<const std::size_t> members, route_table& routes) {
  const graph::node& first = nodes[members.front()].node();
  if (takes_whole_buffers(first)) return on_whole_buffers(nodes[members.front()]);

  const pass over = pass::storing(first);
  const std::size_t start = routes.start(over);
  step planned{.lengths = over.lengths};
  inliner body(nodes, members, routes, planned);

  values results;
  std::vector<const graph::reducer*> reducers;
  for (const std::size_t number : members) {
    const graph::node& result = nodes[number].node();
    add_targets(nodes[number], destination(result, over), planned);
    values own = over.does == pass::kind::map ? body.outputs_of(number, start)
                                              : body.streamed_inputs(nodes[number], start);
    if (const auto* reducing = result.get<graph::reduction>()) {
      own = body.code().call(reducing->fold.lift, own);
      reducers.push_back(&reducing->fold);
    }
    results.append(own);
  }
  planned.element = body.code().finish(results);
  if (!reducers.empty()) planned.ending = join(reducers, planned);
  end_alone(first, planned);
  arrange_axes(planned, over.folded);
  return planned;
}

step copy_step(const slot& from, const graph::layout& read, const slot& to,
               const graph::layout& written) {
  graph::builder code;
  step planned{.lengths = written.lengths,
               .sources = {{source::kind::memory, from.type(), access::of(read), from}},
               .element = code.finish({code.argument(from.type())}),
               .targets = {{to, access::of(written)}}};
  arrange_axes(planned, {});
  return planned;
}

}  // namespace fusile::plan
