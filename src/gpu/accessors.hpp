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

/// Whether each target is a single number, which `store` then sends to the host mailbox too.
bool mails_targets(const plan::step& planned);

/// Those targets, or the count of a scan with flags.
std::vector<plan::buffer_ref> mailed_outputs(const plan::step& planned);

/// For `plan::row_stages`, `struct RowResults`, with a member for each target of a fold. A `Place`
/// carries those of its row, and `load` takes them from there.
std::string write_row_results(const plan::step& planned);

/// `Inputs load(Place)`, `InputPack load_pack(Place)` and `store(Place, Outputs)`. Of
/// `plan::row_stages`, the `Outputs` are the map's.
std::string write_accessors(const plan::step& planned, const traversal& walk);

/// `Inputs with_row_results(Inputs, Place)`, for inputs that were loaded before those were known.
std::string write_row_result_update(const plan::step& planned);

/// `prefetch_sources(Place)`, for those that are dense.
std::string write_prefetch(const plan::step& planned, const traversal& walk);

/// `store_pack(Place, OutputPack)`.
std::string write_pack_store(const plan::step& planned, const traversal& walk);

/// `Transposed load_transposed(Place)`, for those sources, and `Inputs load_beside(Place,
/// Transposed)`.
std::string write_transposed_loads(const plan::step& planned, const traversal& walk);

}  // namespace fusile::gpu
