#pragma once

#include <vector>

#include <fusile/array.hpp>

#include "graph/node.hpp"

// Factorisations by a device's library, which wants its matrices column-major and interleaved.
namespace fusile::matrices {

/// Whether the device of these matrices has one that takes them.
bool suits_library(const array& a);

/// The outputs of a routine. One of three axes is a batch of matrices, and may be complex.
std::vector<array> call_library(const char* call, graph::routine name,
                                const std::vector<array>& inputs,
                                const std::vector<graph::output>& outputs, scalars arguments = {});

}  // namespace fusile::matrices
