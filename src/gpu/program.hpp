#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/command_list.hpp"

namespace fusile::gpu {

/// One step that is being prepared for a device.
struct job {
  /// Asks for scratch memory at each launch, and gives its address. With `is_cleared`, the next
  /// command zeroes it.
  launch_word scratch(std::uint64_t bytes, bool is_cleared = false) const;

  const plan::step& planned;
  plan::alignment aligned;
  const device_traits& traits;
  driver& device;
  runtime::kernel_cache& kernels;
  command_list& commands;
  /// The address of the `launch_serials::tile_status_bytes`.
  std::uint64_t tile_status = 0;
  /// Addresses that the next launches get as tables, after the step's own.
  std::vector<launch_word> more_tables = {};
};

/// A file of kernels/, and what it needs.
struct skeleton {
  std::string_view text;
  std::vector<named_constant> constants;

  /// Writes the text that goes before it, if any. That may depend only on the step's structure, the
  /// traversal, the constants and the traits.
  std::function<std::string()> write_functions;

  /// A cautious guess at what it spends on each element beside the step's functions, in their units
  /// of cost. This default allows for an access that misses every cache.
  int element_cost = 50;
};

/// The workgroups of a launch, and how many elements they take in all, if not the whole step's.
struct launch_size {
  launch_size(std::uint64_t group_count) : groups(group_count) {}
  launch_size(std::uint64_t group_count, std::uint64_t element_count)
      : groups(group_count), elements(element_count) {}

  std::uint64_t groups;
  std::optional<std::uint64_t> elements;
};

/// A kernel for one step. Its `params` hold the step's scalars and tables, and the settings. If it
/// runs a traced function, it ends with `check_loops`.
class program {
 public:
  /// With a traversal it also gets kernels/indexing.kernel, the functions of `write_accessors`, and
  /// RANK, FAST_AXIS and PACK. A skeleton's settings always have the same names.
  program(const job& work, const skeleton& code, std::initializer_list<named_word> settings,
          const traversal* walk = nullptr);

  /// Adds a launch, with some settings changed from now on.
  void launch(launch_size size, std::initializer_list<named_word> changes = {});

 private:
  parameter_list parameters(bool declares) const;

  const job& work_;
  const traversal* walk_;
  std::vector<named_word> settings_;
  bool has_loop_;
  double element_cost_;
  /// The scratch memory that `check_loops` reports to, where a driver may cut traced loops short.
  std::optional<std::size_t> loop_status_;
  runtime::kernel_future kernel_;
};

/// Whether the step computes so much f64 in software that its loads take no time beside that. Its
/// kernels then hold few copies of its functions.
bool is_bound_by_soft_f64(const job& work);

/// `RESULT element(params, Inputs)`, for the step's own element function or that of a stage.
std::string write_element(const job& work, std::string_view result,
                          const graph::function* stage = nullptr);

// These add the commands of each kind of step, each in its own file.

void prepare_map(const job& work);
void prepare_reduce(const job& work);
void prepare_row_stages(const job& work);
void prepare_scan(const job& work);
void prepare_scatter(const job& work);
void prepare_sort(const job& work);
void prepare_product(const job& work);
void prepare_mtgp32(const job& work);
void prepare_fourier_pass(const job& work);
void prepare_sparse_product(const job& work);
void prepare_panel(const job& work);

}  // namespace fusile::gpu
