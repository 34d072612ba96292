#include "ops/sharing.hpp"

#include "ops/deferred_checks.hpp"
#include "ops/nodes.hpp"
#include "runtime/device.hpp"

namespace fusile::ops {
namespace {

/// Whether no handle or pending result but `values` can read its node.
bool is_sole_reader(array& values) {
  // Copies of a handle share one state, which holds the node once. Hence a state of its own.
  values = with_layout(values, values.state().values.map);
  return values.state().values.source.use_count() == 1;
}

/// Users' kernels expect the alignment of `cudaMalloc`, or else the pointer that they gave.
bool is_laid_out_for_lending(const array& x) {
  const auto& [values, where] = x.state();
  return values.map.is_contiguous() && (values.map.offset == 0 || where.state().is_foreign(values));
}

}  // namespace

array adopt(const char* call, const device& where, std::shared_ptr<runtime::allocation> memory,
            std::uint64_t skipped, const shape& lengths, dtype type) {
  // As a slice of a node that is aligned, since kernels choose their loads by a view's offset.
  graph::layout map = graph::layout::row_major(lengths);
  map.offset = static_cast<std::int64_t>(skipped / size_of(type));
  const shape whole = skipped == 0 ? lengths : shape(map.offset + lengths.elements());
  return to_array({where.state().adopt(call, std::move(memory), whole, type), 0, map}, where);
}

loan::loan(const char* call, array& values) : where_(values.device()) {
  if (values.size() == 0) return;
  // First, as running pending work lets go of its inputs.
  require_checks(call, values);
  if (!is_sole_reader(values) || !is_laid_out_for_lending(values)) {
    values = add_array(call, where_, graph::elementwise{graph::op::copy}, values.shape(),
                       values.dtype(), {values.state().values});
  }
  const graph::view& elements = values.state().values;
  where_.state().evaluate(call, {&elements.source, 1});
  address_ = where_.state().lend(elements);
  lent_ = elements;
}

loan::~loan() {
  if (lent_) where_.state().take_back(*lent_);
}

}  // namespace fusile::ops
