#include "matrices/library.hpp"

#include "matrices/batch.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "runtime/device.hpp"

namespace fusile::matrices {
namespace {

shape held_as(const shape& lengths, dtype type) {
  return {lengths[0], lengths[2], lengths[1], is_complex(type) ? 2 : 1};
}

}  // namespace

bool suits_library(const array& a) {
  return std::max(a.shape()[1], a.shape()[2]) <= INT32_MAX &&
         a.device().state().facts().factorises();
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
