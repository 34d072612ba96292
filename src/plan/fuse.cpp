#include "plan/fuse.hpp"

#include "graph/arithmetic.hpp"
#include "plan/arrange.hpp"
#include "plan/inliner.hpp"

namespace fusile::plan {
namespace {

using graph::value;
using graph::values;
using space_kind = iteration_space::kind;

/// Where the results of an entry go, by the coordinates of `space`.
access destination(step_builder& step, const entry& member, const iteration_space& space) {
  if (const auto* writing = member.node->get<graph::update>()) {
    return {writing->region.strides, member.first_value, {}};
  }
  if (space.does == space_kind::alone)
    return step.values.fixed(graph::layout::row_major(space.lengths));

  const graph::layout packed = graph::layout::row_major(member.node->lengths());
  graph::layout spread{space.lengths};
  for (std::size_t axis = 0, kept = 0; axis < space.lengths.size(); ++axis) {
    if (!space.folded[axis]) spread.strides[axis] = packed.strides[kept++];
  }
  return step.values.fixed(spread);
}

void add_targets(step_builder& step, const entry& member, const access& at) {
  for (std::size_t output = 0; output < member.node->outputs.size(); ++output) {
    step.made.targets.push_back({member.buffer(output), at});
    step.made.outputs.push_back({member.buffer(output)});
  }
}

/// Sets the reducers of some entries side by side.
fold join_reducers(step_builder& step, const std::vector<const entry*>& members) {
  fold joined;
  dtypes types;
  for (const entry* member : members) {
    for (const scalar start : member->node->get<graph::reduction>()->fold.identity) {
      joined.identity.push_back(start);
      types.push_back(start.type());
    }
  }

  graph::builder combining;
  graph::builder finishing;
  const values left = combining.arguments(types);
  const values right = combining.arguments(types);
  const values totals = finishing.arguments(types);
  values combined;
  values finished;
  for (const entry* member : members) {
    const graph::reducer& part = member->node->get<graph::reduction>()->fold;
    const auto share = [&, first = combined.size()](const values& state) {
      return std::span(state).subspan(first, part.identity.size());
    };
    values both(share(left).begin(), share(left).end());
    both.append(share(right));
    combined.append(combining.inline_function(part.combine, both));
    const std::size_t first_scalar = step.add_scalars(part.parameters, member->first_value);
    finished.append(finishing.inline_function(part.finish, share(totals),
                                              {finishing.parameters_from(first_scalar)}));
  }
  joined.combine = combining.finish(combined);
  joined.finish = finishing.finish(finished);
  joined.is_ordered = joined.combine.rounds();
  return joined;
}

/// A closure of `holder` as a function of its own; see `step_builder::inline_closure`.
graph::function linked(step_builder& step, const graph::closure& traced, const entry& holder,
                       std::size_t skipped_values, std::size_t first_table) {
  graph::builder code;
  return code.finish(step.inline_closure(code, traced, code.arguments(traced.body.arguments),
                                         holder, holder.first_value + skipped_values, first_table));
}

/// Fills in the step of a sort or a library call.
void take_whole_buffers(step_builder& step, std::size_t number) {
  const entry& member = step.order[number];
  const graph::node& result = *member.node;
  step.made.lengths = result.lengths();
  add_targets(step, member, step.values.fixed(graph::layout::row_major(result.lengths())));

  const auto* sorting = result.get<graph::sort>();
  std::vector<shape> source_lengths;
  index_map_table& maps = step.values.maps();
  for (std::size_t input = 0; input < (sorting ? result.outputs.size() : result.inputs.size());
       ++input) {
    const graph::view& edge = result.inputs[input];
    const std::size_t map =
        maps.follow(maps.start({.lengths = edge.lengths()}), step.order, number, input);
    step.made.sources.push_back({source::kind::memory, edge.type(), step.values.affine_part(map),
                                 step.order[member.inputs[input]].buffer(edge.output)});
    source_lengths.push_back(edge.lengths());
  }

  if (sorting != nullptr) {
    step.made.kind = sort{sorting->keys, sorting->less.has_value(), sorting->descending};
    if (sorting->less)
      step.made.element = linked(step, *sorting->less, member, 0, result.outputs.size());
    return;
  }
  const auto& [name, arguments, epilogue] = *result.get<graph::library_call>();
  step.made.element = linked(step, epilogue, member, 0, result.inputs.size());
  library_call& called =
      step.made.kind.emplace<library_call>(library_call{name, std::move(source_lengths)});
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    called.arguments.push_back(member.first_value + (epilogue.parameters.size() + i));
  }
}

/// The number of a new table, which the step's function fills.
std::size_t written_table(step_builder& step, const entry& member) {
  step.made.outputs.push_back({member.buffer(0), {}, member.node->get<graph::status>() != nullptr});
  return step.table_number(member.buffer(0));
}

/// A scatter that only assigns is a map that writes where its position is in range.
void write_scattered(step_builder& step, inliner& body, const entry& member, const values& sent) {
  body.code().begin_if(cast(u64, sent[0]) < body.parameter(member.buffer(0).elements()));
  body.code().write(written_table(step, member), sent[0], sent[1]);
  body.code().begin_else();
  body.code().end_if({}, {});
}

step_kind kind_of(step_builder& step, const std::vector<const entry*>& members) {
  if (members.empty()) return map{};
  const entry& first = *members.front();
  if (first.can_fuse()) return map{};
  if (first.node->get<graph::reduction>() != nullptr) return join_reducers(step, members);
  if (const auto* scattering = first.node->get<graph::scatter>()) {
    return scatter{scattering->mode == graph::scatter_mode::add};
  }
  const auto* scanning = first.node->get<graph::scan>();
  if (scanning == nullptr) return map{};
  const std::size_t tables = scanning->streamed_inputs();
  return scan{scanning->stores, linked(step, scanning->combine, first, 0, tables),
              linked(step, scanning->finish, first, scanning->combine.parameters.size(),
                     tables + scanning->combine_tables),
              scanning->row_length};
}

/// Sets the step's element function and kind to those of one group, and adds its targets. `start`
/// is the index map of the step's own coordinates.
void fuse_group(step_builder& step, const group& fused, std::size_t start) {
  inliner body(step, fused.members);
  values results;
  std::vector<const entry*> with_targets;
  for (const std::size_t number : fused.members) {
    const entry& member = step.order[number];
    const graph::node& result = *member.node;
    values own =
        member.can_fuse() ? body.outputs_of(number, start) : body.streamed_inputs(number, start);
    const auto* scattering = result.get<graph::scatter>();
    if (result.get<graph::status>() != nullptr) {
      body.code().report(written_table(step, member), own.front());
    } else if (scattering != nullptr && scattering->mode == graph::scatter_mode::assign) {
      write_scattered(step, body, member, own);
    } else {
      const auto* reducing = member.is_unrolled() ? nullptr : result.get<graph::reduction>();
      results.append(reducing != nullptr ? body.code().inline_function(reducing->fold.lift, own)
                                         : own);
      add_targets(step, member, destination(step, member, fused.space));
      with_targets.push_back(&member);
    }
  }
  step.made.element = body.code().finish(results);
  step.made.kind = kind_of(step, with_targets);
}

void fuse_stages(step_builder& step, std::span<const group> stages, std::size_t start) {
  row_stages staged;
  for (const group& stage : stages) {
    fuse_group(step, stage, start);
    if (auto* folding = std::get_if<fold>(&step.made.kind)) {
      staged.folds.push_back({std::exchange(step.made.element, {}), std::move(*folding)});
    }
  }
  // A stage's function takes the sources that later stages have added too.
  dtypes types;
  for (const source& input : step.made.sources) types.push_back(input.type);
  step.made.element.arguments = types;
  for (row_stages::stage& next : staged.folds) next.element.arguments = types;
  step.made.kind = std::move(staged);
}

}  // namespace

step fuse(const topological_order& order, launch_values& values, std::span<const group> stages) {
  const iteration_space& space = stages.front().space;
  step_builder step{order, values, {.lengths = space.lengths}};
  if (space.does == space_kind::whole_buffers) {
    take_whole_buffers(step, stages.front().members.front());
    return std::move(step.made);
  }
  if (stages.size() == 1) {
    fuse_group(step, stages.front(), values.maps().start(space));
  } else {
    fuse_stages(step, stages, values.maps().start(space));
  }
  arrange_axes(step.made, step.made.first_fold() != nullptr ? space.folded : 0);
  return std::move(step.made);
}

step copy_step(const shape& lengths, const buffer_ref& from, const access& read,
               const buffer_ref& to, const access& written) {
  graph::builder code;
  step planned{.lengths = lengths,
               .sources = {{source::kind::memory, from.type, read, from}},
               .element = code.finish({code.argument(from.type)}),
               .targets = {{to, written}},
               .outputs = {{to}}};
  arrange_axes(planned, {});
  return planned;
}

}  // namespace fusile::plan
