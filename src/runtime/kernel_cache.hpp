#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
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

/// Turns source text into a binary that can be kept on disk, and a binary into a kernel. Several
/// threads may do either at once, beside the work of the device.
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

/// A kernel that may not be built yet. Whichever thread first waits for it builds it.
using kernel_future = std::shared_ptr<const std::shared_future<std::unique_ptr<kernel>>>;

/// Whether it has been built, or has failed to.
bool is_finished(const kernel_future& asked);

/// A digest of words that decide a kernel or a schedule.
using structure_key = std::pair<std::uint64_t, std::uint64_t>;
structure_key key_of(std::span<const std::uint64_t> words);

/// One device's kernels: in memory by structure, and on disk by source. Safe from any thread.
class kernel_cache {
 public:
  /// The kernel whose code is decided by `structure`. Calls `write_source` only if that is new.
  /// Building it compiles only if the source is new to the disk cache too.
  kernel_future request(std::span<const std::uint64_t> structure, compiler& tool,
                        const std::function<std::string()>& write_source);

  /// Waits for the kernels, and builds side by side those that no other thread is building. Throws
  /// the first error. A kernel that fails is forgotten, so that the next request tries again.
  void build(std::span<const kernel_future> wanted);

  std::size_t size();

  /// Drops kernels that nothing else holds, those asked for longest ago first, until `count` are
  /// left. The device must be idle.
  void shrink_to(std::size_t count);

 private:
  struct entry {
    kernel_future built;
    std::uint64_t last_request = 0;
  };

  void forget_failures();

  std::mutex mutex_;
  std::map<structure_key, entry> kernels_;
  std::uint64_t requests_ = 0;
};

}  // namespace fusile::runtime
