#pragma once

#include <fusile/fusile.hpp>
#include <fusile/mpi/array.hpp>

#include "exchange.hpp"

// Where rows lie, and moving them.
namespace fusile::mpi::detail {

using shared_partition = std::shared_ptr<const partition>;

/// With so many rows on each rank.
shared_partition partition_of(const communicator& ranks, const std::vector<std::int64_t>& counts);

/// The first ranks get the rows that are left over.
shared_partition even_partition(const communicator& ranks, std::int64_t rows);

inline row_range rows_on(const partition& parts, int rank) {
  return {parts.starts[rank], parts.starts[rank + 1]};
}
inline row_range own_rows(const partition& parts) { return rows_on(parts, parts.ranks.rank()); }
std::vector<std::int64_t> counts_of(const partition& parts);
std::vector<bool> holders_of(const partition& parts);
inline group& group_of(const array& sharded) { return sharded.parts()->ranks.state(); }

/// One with the shape of all of `x` that takes no memory, for a plain function to check its
/// arguments on, alike on every rank.
inline core::array blank_like(const array& x) {
  return core::zeros(x.shape(), x.dtype(), x.device());
}

/// Halves are added up as floats, and rounded once.
constexpr dtype working_type(dtype type) { return type == f16 || type == bf16 ? f32 : type; }

/// Whether the plain function of `x.local()` is all that there is to do.
inline bool is_on_one_rank(const array& x) { return !x.parts() || x.parts()->ranks.size() == 1; }

/// Gives each rank the rows of `x` that `wanted` names for it, in one or more runs. Collective
/// unless each has them.
std::vector<core::array> fetch_runs(const char* call, const array& x,
                                    const std::function<row_range(int rank)>& wanted);

/// This rank's rows of `x`, as `parts` would have them.
std::vector<core::array> runs_as(const char* call, const array& x, const partition& parts);

// The same, joined.
inline core::array fetch_rows(const char* call, const array& x,
                              const std::function<row_range(int rank)>& wanted) {
  return joined_runs(group_of(x), fetch_runs(call, x, wanted));
}
inline core::array rows_as(const char* call, const array& x, const partition& parts) {
  return joined_runs(parts.ranks.state(), runs_as(call, x, parts));
}

/// `body` of `inputs`, for lazy work. If that fails on this rank alone, the error is held, and this
/// gives arrays of the same shapes and types.
std::vector<core::array> held_if_failed(group& ranks, std::span<const core::array> inputs,
                                        const local_function& body);

/// `body` of this rank's rows of `x`, which gives as many.
array on_own_rows(const array& x, const std::function<core::array(const core::array&)>& body);

/// The axis from 0 up. Throws if `x` has none such.
std::size_t resolve_axis(const char* call, std::int64_t axis, const array& x);

}  // namespace fusile::mpi::detail
