#pragma once

#include <span>
#include <string_view>

#include "cpu/ir_writer.hpp"
#include "cpu/tile.hpp"
#include "plan/step.hpp"

namespace fusile::cpu {

/// The `tile_function` of a step that only stores.
inline constexpr std::string_view map_name = "map";

/// The functions of a fold. They work on vectors of states, which hold all the lanes of the state's
/// first member, then all those of the second, and so on.
///
///   accumulate  A `tile_function` that folds each row's turns into its states, lane by lane.
///   merge       A `merge_function`.
///   finish      A `tile_function` that stores the results of each row's states.
inline constexpr std::string_view accumulate_name = "accumulate";
inline constexpr std::string_view merge_name = "merge";
inline constexpr std::string_view finish_name = "finish";

/// How many turns `accumulate` combines among themselves before they join the running state.
std::int64_t turns_per_batch(const plan::step& planned);

/// How many turns `map` computes side by side.
std::int64_t interleaved_turns(const plan::step& planned);

/// `patterns` has one entry for each source, then for each target.
void define_map(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns);
void define_fold(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns);

}  // namespace fusile::cpu
