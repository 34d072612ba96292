#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fusile::runtime {

/// Loaded machine code. Each back end has its own kind.
class kernel {
 public:
  kernel() = default;
  kernel(const kernel&) = delete;
  kernel& operator=(const kernel&) = delete;
  virtual ~kernel() = default;
};

/// Turns source text into a binary that can be kept on disk, and a binary into a kernel.
class compiler {
 public:
  compiler() = default;
  compiler(const compiler&) = delete;
  compiler& operator=(const compiler&) = delete;
  virtual ~compiler() = default;

  /// All that a binary depends on besides its source: the compiler's version, target and options.
  virtual std::string identity() const = 0;

  /// Throws `error` with the compiler's log on failure.
  virtual std::vector<std::byte> compile(const std::string& source) = 0;

  virtual std::unique_ptr<kernel> load(std::span<const std::byte> binary) = 0;

  /// Whether it works while the program's static objects are destroyed; see runtime/exit.hpp.
  virtual bool outlives_statics() const { return false; }
};

/// One device's kernels: in memory by structure, and on disk by source.
class kernel_cache {
 public:
  /// The kernel whose code is decided by `structure`. Calls `write_source` only if that is new to
  /// this process, and compiles only if the source is new to the disk cache too.
  kernel& get(std::span<const std::uint64_t> structure, compiler& tool,
              const std::function<std::string()>& write_source);

  /// An empty list in which to gather a structure, with the memory of the last.
  std::vector<std::uint64_t>& blank_structure() {
    structure_.clear();
    return structure_;
  }

 private:
  std::vector<std::uint64_t> structure_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::unique_ptr<kernel>> kernels_;
};

}  // namespace fusile::runtime
