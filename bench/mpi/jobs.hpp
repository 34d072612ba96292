#pragma once

#include <cstdint>
#include <span>
#include <vector>

// The jobs of fusile-mpi-bench as one writes them with MPI and loops. Each takes this rank's rows.
namespace bench::by_hand {

inline constexpr int stencil_steps = 20;
inline constexpr int clustering_steps = 5;
inline constexpr int dimensions = 8;
inline constexpr int centre_count = 16;

/// Heat spreads over a plate whose edges stay as they are. Gives this rank's rows.
std::vector<float> stencil(std::span<const float> rows, std::int64_t columns);

/// Gives the centres after some of Lloyd's steps.
std::vector<float> k_means(std::span<const float> points, std::vector<float> centres);

/// A sample sort. Gives this rank's run.
std::vector<float> sort(std::span<const float> keys);

/// What those have sent to other ranks.
std::uint64_t bytes_sent();

}  // namespace bench::by_hand
