#include "ops/complex.hpp"

#include <fusile/creation.hpp>

#include "base/fail.hpp"
#include "math/complex.hpp"
#include "ops/checks.hpp"
#include "ops/composer.hpp"
#include "ops/nodes.hpp"
#include "ops/primitives.hpp"

namespace fusile::ops {

void refuse_complex(const char* call, dtype type) {
  if (is_complex(type)) fail("{}: not defined for {}; take real, imag or abs first", call, type);
}

columns parts_of(const array& x) {
  return is_complex(x.dtype()) ? columns{real(x), imag(x)} : columns{x};
}

array from_parts(std::span<const array> parts) {
  return parts.size() == 1 ? parts[0] : make_complex(parts[0], parts[1]);
}

array interleaved(const char* call, const array& x) {
  const array column = x.reshape({x.size(), 1});
  const array is_first = add_array(call, x.device(), graph::counter{}, 2, i64) == 0;
  return where(is_first, real(column), imag(column));
}

array deinterleaved(const char* call, const array& pairs) {
  const auto part = [&](int number) { return as_whole_node(call, pairs.slice({range(), number})); };
  return make_complex(part(0), part(1));
}

array as_array(const char* call, const operand& given, dtype type, const device& where) {
  if (const array* values = given.if_array()) {
    check_same_device(call, where, values->device());
    return converted(call, *values, type);
  }
  return detail::fill(call, {}, given, detail::placement(type, where));
}

array apply_to_complex(const char* call, graph::op code, std::span<const typed_operand> operands,
                       const device& where) {
  composer f;
  columns inputs;
  small_vector<math::complex_value, 3> numbers;
  for (const auto& [given, wanted] : operands) {
    const dtype type = is_complex(given.dtype()) ? wanted : component_type(wanted);
    const columns parts = parts_of(as_array(call, given, type, where));
    inputs.append(parts);
    numbers.push_back(math::complex_value::of(f.arguments_like(parts)));
  }
  const math::complex_value result = math::apply_to_complex(code, numbers);
  if (result.real.owner == nullptr) refuse_complex(call, operands.back().type);
  return from_parts(map(call, f.finish(result.parts()), inputs));
}

}  // namespace fusile::ops

namespace fusile::core {

array make_complex(const operand& real_part, const operand& imaginary_part) {
  const char* call = "make_complex";
  const dtype common = ops::common_type(call, real_part, imaginary_part);
  ops::refuse_complex(call, common);
  const dtype type = result_type(common, f32);
  const array* first = (real_part.if_array() != nullptr ? real_part : imaginary_part).if_array();
  const device where = first != nullptr ? first->device() : default_device();

  std::array parts{ops::as_array(call, real_part, type, where),
                   ops::as_array(call, imaginary_part, type, where)};
  if (ops::layout_of(parts[0]) != ops::layout_of(parts[1])) {
    const shape lengths = ops::broadcast_shapes(call, parts[0].shape(), parts[1].shape());
    for (array& part : parts) {
      const array spread =
          ops::to_array(ops::broadcast_view(call, part.state().values, lengths), where);
      part = ops::as_whole_node(call, spread);
    }
  }
  parts[0].imaginary_ = std::move(parts[1].state_);
  return parts[0];
}

array real(const array& x) { return x.imaginary_ ? array(x.state_) : x; }

array imag(const array& x) {
  return x.imaginary_ ? array(x.imaginary_) : zeros(x.shape(), x.dtype(), x.device());
}

array conj(const array& x) { return is_complex(x.dtype()) ? make_complex(real(x), -imag(x)) : x; }

array angle(const array& x) { return atan2(imag(x), real(x)); }

}  // namespace fusile::core
