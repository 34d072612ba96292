#pragma once

#include <vector>

#include <fusile/array.hpp>

#include "graph/node.hpp"

// What a device has of its own for factorisations: a library for whole matrices, kernels for
// panels, both or neither.
namespace fusile::matrices {

/// Whether the device of these matrices has a library that takes them, and that beats its kernels.
/// A vendor's takes one matrix at a time, which matters less if the work `iterates`.
bool suits_library(const array& a, bool iterates = false);

/// The outputs of a library's routine. One of three axes is a batch of matrices, and may be
/// complex.
std::vector<array> call_library(const char* call, graph::routine name,
                                const std::vector<array>& inputs,
                                const std::vector<graph::output>& outputs, scalars arguments = {});

/// Whether the device of these matrices has the routines on panels, and those take their sides.
bool has_panel_kernels(const array& a);

/// The columns that a blocked form eliminates before a product updates the rest.
std::int64_t panel_width(const array& a);

/// The first output of a routine on panels, which has this shape and the inputs' type, and then any
/// `other` output.
std::vector<array> call_panel_kernel(const char* call, graph::routine name,
                                     const std::vector<array>& inputs, const shape& lengths,
                                     const std::vector<graph::output>& other = {},
                                     scalars arguments = {});

}  // namespace fusile::matrices
