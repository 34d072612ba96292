#pragma once

#include <functional>

#include "cpu/ir_writer.hpp"
#include "cpu/jit.hpp"
#include "cpu/tile_runner.hpp"

namespace fusile::cpu {

/// Does a step's work, to its end.
using step_runner = std::function<void(const runtime::launch_arguments&)>;

/// A compiled module, which is ready by the time that its step is launched.
class module_ref {
 public:
  explicit module_ref(runtime::kernel_future code) : code_(std::move(code)) {}

  template <class Pointer>
  Pointer function(std::string_view name) const {
    return static_cast<loaded_module&>(*code_->get()).function<Pointer>(name);
  }

 private:
  runtime::kernel_future code_;
};

/// One step that is being prepared.
struct job {
  /// Asks for the step's module, whose source may depend on the step's structure and on `patterns`
  /// only.
  module_ref request(const std::function<std::string()>& write_source,
                     std::span<const pattern> patterns = {}) const;

  /// The same job for a step that does a part of this one's work.
  job for_part(const plan::step& part) const { return {part, kernels, compiler, prepared}; }

  const plan::step& planned;
  runtime::kernel_cache& kernels;
  jit_compiler& compiler;
  runtime::prepared_step& prepared;
};

/// Writes the functions of a step, given a pattern for each source, then for each target.
using tile_definitions = void (*)(ir_writer&, const plan::step&, std::span<const pattern>);

/// A step that runs in tiles, with its module.
struct tiled_step {
  tiled_step(const job& work, tile_definitions define_functions);
  tiled_step(const tiled_step&) = delete;
  tiled_step& operator=(const tiled_step&) = delete;
  virtual ~tiled_step() = default;

  /// Points the tiles at the memory and the values of a launch.
  virtual void bind(const runtime::launch_arguments& arguments);

  const plan::step planned;
  const tiling cut;
  tile_runner tiles;
  const module_ref code;
};

/// A map or a fold, any range of whose groups of tiles can run by itself.
struct grouped_step : tiled_step {
  using tiled_step::tiled_step;
  virtual void run_groups(std::int64_t first, std::int64_t end) const = 0;
};

std::shared_ptr<grouped_step> prepare_map(const job& work);

/// A group's tiles are folded in short runs, and the runs in a balanced tree whose branches go to
/// any thread. All states live on the stack.
std::shared_ptr<grouped_step> prepare_fold(const job& work);

/// Threads take blocks of rows that fit a cache, and run every stage on one block before the next.
step_runner prepare_row_stages(const job& work);

/// Threads total blocks of tiles, the totals are scanned, and the threads go over the blocks again
/// to store. Only the step decides how elements are grouped.
step_runner prepare_scan(const job& work);

step_runner prepare_scatter(const job& work);

/// For one key in numeric order. All threads split the rows by their highest digits until the parts
/// fit a cache; then one thread sorts each part from its lowest digit up.
step_runner prepare_radix_sort(const job& work);

/// For a comparison. Whatever that answers, the rows are only permuted.
step_runner prepare_merge_sort(const job& work);

/// On OpenBLAS if that is installed and takes it, and else by loops of our own.
step_runner prepare_product(const job& work);

step_runner prepare_mtgp32(const job& work);

/// Each lane of a vector holds a line, so a butterfly shuffles nothing.
step_runner prepare_fourier_pass(const job& work);

/// A plain loop, since a vector gather takes as long as its loads do one by one, and short rows
/// would leave lanes idle.
step_runner prepare_sparse_product(const job& work);

/// On LAPACK, which must be there.
step_runner prepare_factorisation(const job& work);

template <class Element>
Element* elements_at(runtime::location start) {
  return reinterpret_cast<Element*>(start.address());
}

}  // namespace fusile::cpu
