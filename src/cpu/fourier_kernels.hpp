#pragma once

#include "cpu/job.hpp"

// The compiled parts of a pass of an FFT. They work on *rows*: a vector of real parts and then one
// of imaginary parts, with a lane for each line.
namespace fusile::cpu {

inline constexpr std::string_view fourier_function_name = "fourier";

/// One stage on `count` rows, in blocks of `span`. Consecutive roots of the order `span` lie
/// `root_step` elements apart.
using stage_function = void (*)(void* rows, std::int64_t count, std::int64_t span,
                                const void* real_roots, const void* imaginary_roots,
                                std::int64_t root_step);
module_ref request_stage(const job& work, dtype type, int radix);

/// Copies the rows at `count` positions, times the scale that has these bits. If it twiddles, also
/// times the one row `coarse`, and each times its own row of `fine`.
using output_function = void (*)(const void* rows, const std::uint32_t* positions,
                                 std::int64_t count, const void* fine, const void* coarse,
                                 std::uint64_t scale, void* to);
module_ref request_output(const job& work, dtype type, bool twiddles);

}  // namespace fusile::cpu
