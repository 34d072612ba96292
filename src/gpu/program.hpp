#pragma once

#include <functional>
#include <initializer_list>
#include <string>

#include "gpu/driver.hpp"
#include "gpu/parameters.hpp"
#include "runtime/memory_pool.hpp"

namespace fusile::gpu {

inline constexpr std::uint64_t ledger_bytes = 1 << 20;

/// One step on its way to a device.
struct job {
  const plan::step& planned;
  const runtime::bindings& buffers;
  driver& device;
  runtime::kernel_cache& kernels;
  runtime::memory_pool& scratch;

  /// Tells this step's echoes and flags from those of earlier ones. Never 0.
  std::uint32_t serial = 0;

  /// The address of `ledger_bytes` that need no clearing, which would cost a launch. Every step
  /// leaves the first word 0, and writes only its serial number to the high half of any other.
  std::uint64_t ledger = 0;
};

/// A file of kernels/, and what it needs.
struct skeleton {
  std::string_view text;

  /// Its `#define`s.
  std::vector<named_word> constants;

  /// Writes the text that goes before it, if any. That may depend only on the step's structure, the
  /// traversal and the constants.
  std::function<std::string()> write_functions;
};

/// A kernel for one step, compiled on construction if it is new. Its `params` hold the step's
/// scalars and tables, and the settings. If it runs a traced function, it ends with `check_loops`.
class program {
 public:
  /// With a traversal it also gets kernels/indexing.kernel, the functions of `write_accessors`, and
  /// RANK, FAST_AXIS and PACK. A skeleton's settings always have the same names.
  program(const job& work, const skeleton& code, std::initializer_list<named_word> settings,
          const traversal* walk = nullptr);

  /// Launches at least `groups` workgroups, with some settings changed from now on.
  void launch(std::uint64_t groups, std::initializer_list<named_word> changes = {});

 private:
  parameter_list parameters(bool declares) const;

  const job& work_;
  const traversal* walk_;
  std::vector<named_word> settings_;

  /// The flag that kernels/loop_check.kernel raises, where a driver may cut traced loops short.
  std::shared_ptr<runtime::buffer> loop_fault_;
  const runtime::kernel* kernel_ = nullptr;
};

/// `RESULT element(params, Inputs)`.
std::string write_element(const job& work, std::string_view result);

// The steps, each in its own file.

void run_map(const job& work);
void run_reduce(const job& work);
void run_scan(const job& work);
void run_scatter(const job& work);
void run_mtgp32(const job& work);
void run_sort(const job& work);

}  // namespace fusile::gpu
