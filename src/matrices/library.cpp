#include "matrices/library.hpp"

#include "matrices/batch.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "runtime/device.hpp"
#include "runtime/matrix_blocks.hpp"

namespace fusile::matrices {
namespace {

shape held_as(const shape& lengths, dtype type) {
  return {lengths[0], lengths[2], lengths[1], is_complex(type) ? 2 : 1};
}

const runtime::found_device& facts_of(const array& a) { return a.device().state().facts(); }

bool has_32_bit_sides(const array& a) { return std::max(a.shape()[1], a.shape()[2]) <= INT32_MAX; }

/// Without kernels for panels, each column is a pass over its panel.
constexpr std::int64_t width_without_kernels = 32;

/// From this order on, one matrix fills a GPU.
constexpr std::int64_t large_order = 1024;

}  // namespace

bool suits_library(const array& a, bool iterates) {
  if (has_panel_kernels(a)) {
    const std::int64_t order = std::min(a.shape()[1], a.shape()[2]);
    const std::int64_t most = std::max<std::int64_t>(order / (iterates ? 8 : 128), 1);
    if (order <= panel_width(a) || (a.shape()[0] > most && order < large_order)) return false;
  }
  return has_32_bit_sides(a) && facts_of(a).factorises();
}

bool has_panel_kernels(const array& a) {
  return facts_of(a).held_matrix_bytes > 0 && has_32_bit_sides(a);
}

std::int64_t panel_width(const array& a) {
  return has_panel_kernels(a) ? runtime::max_panel_width(facts_of(a).held_matrix_bytes, a.dtype())
                              : width_without_kernels;
}

std::vector<array> call_panel_kernel(const char* call, graph::routine name,
                                     const std::vector<array>& inputs, const shape& lengths,
                                     const std::vector<graph::output>& other, scalars arguments) {
  const device where = inputs.front().device();
  std::vector<graph::view> edges;
  for (const array& input : inputs) {
    detail::columns parts = ops::parts_of(input);
    for (array& part : parts) part = ops::worth_storing(call, part);
    for (const array& part : ops::parts_of(ops::from_parts(parts)))
      edges.push_back(part.state().values);
  }
  const dtype type = inputs.front().dtype();
  const std::size_t part_count = is_complex(type) ? 2 : 1;
  graph::output_list outputs(part_count, {lengths, component_type(type)});
  outputs.append(other);
  const graph::node_ptr made = ops::add_node(
      call, where, graph::library_call{name, std::move(arguments)}, outputs, std::move(edges));

  std::vector<array> results;
  results.reserve(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i)
    results.push_back(ops::to_array(graph::view::whole(made, i), where));
  results[part_count - 1] = ops::from_parts(std::span(results).first(part_count));
  return {results.begin() + static_cast<std::ptrdiff_t>(part_count) - 1, results.end()};
}

std::vector<array> call_library(const char* call, graph::routine name,
                                const std::vector<array>& inputs,
                                const std::vector<graph::output>& outputs, scalars arguments) {
  const device where = inputs.front().device();
  std::vector<graph::view> edges;
  for (const array& input : inputs) {
    const array turned = linalg::matrix_transpose(input);
    const array packed = is_complex(input.dtype()) ? ops::interleaved(call, turned)
                                                   : ops::as_whole_node(call, turned);
    edges.push_back(packed.reshape(held_as(input.shape(), input.dtype())).state().values);
  }
  graph::output_list held;
  for (const graph::output& asked : outputs) {
    held.push_back({asked.lengths.size() == 3 ? held_as(asked.lengths, asked.type) : asked.lengths,
                    component_type(asked.type)});
  }
  const graph::node_ptr made = ops::add_node(
      call, where, graph::library_call{name, std::move(arguments)}, held, std::move(edges));

  std::vector<array> results;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    array result = ops::to_array(graph::view::whole(made, i), where);
    if (const shape& lengths = outputs[i].lengths; lengths.size() == 3) {
      if (is_complex(outputs[i].type)) result = ops::deinterleaved(call, result.reshape({-1, 2}));
      result = linalg::matrix_transpose(result.reshape({lengths[0], lengths[2], lengths[1]}));
    }
    results.push_back(result);
  }
  return results;
}

}  // namespace fusile::matrices
