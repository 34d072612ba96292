#pragma once

#include <initializer_list>

#include <fusile/array.hpp>

#include "graph/op_table.hpp"

// The typing and broadcasting that all element-wise functions share.
namespace fusile::ops {

/// The type in which two operands meet; see `operand`.
dtype common_type(const char* call, const operand& a, const operand& b);

/// The float or complex type in which a function such as `exp` takes `type`.
dtype real_type(dtype type);

struct typed_operand {
  const operand& given;
  dtype type;
};

/// `code` on the operands, each converted to its type and all broadcast together. With no array
/// among them, the result is 0-d, on the default device.
array apply(const char* call, graph::op code, std::initializer_list<typed_operand> operands);

}  // namespace fusile::ops
