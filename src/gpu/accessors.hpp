#pragma once

#include <string>
#include <string_view>

#include "gpu/traversal.hpp"

// The generated functions through which a skeleton reaches a step's sources and targets. Each takes
// `params` first.
namespace fusile::gpu {

/// `void NAME(number, Place&)`: sets the coordinates from axis `first` up to `end` to those of the
/// cell of the grid that is `number`th in row-major order among them.
std::string write_locate(std::string_view name, std::size_t first, std::size_t end);

/// Whether each target is a single number, which `store` then writes to `params.echoes` too.
bool is_echoed(const plan::step& planned);

/// How many targets, up to the last, are echoed: those, or the count of a scan with marks.
std::size_t count_echoes(const plan::step& planned);

/// `Inputs load(Place)`, `InputPack load_pack(Place)` and `store(Place, Outputs)`.
std::string write_accessors(const plan::step& planned, const traversal& walk);

/// `prefetch_sources(Place)`, for those that are dense.
std::string write_prefetch(const plan::step& planned, const traversal& walk);

/// `store_pack(Place, OutputPack)`.
std::string write_pack_store(const plan::step& planned, const traversal& walk);

/// `Crossed load_crossed(Place)`, for those sources, and `Inputs load_beside(Place, Crossed)`.
std::string write_crossed_loads(const plan::step& planned, const traversal& walk);

}  // namespace fusile::gpu
