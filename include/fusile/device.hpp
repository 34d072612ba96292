#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include <fusile/detail/never.hpp>
#include <fusile/error.hpp>

namespace fusile::runtime {
class device;
}

namespace fusile::core {

/// A processor and its memory. A cheap handle, valid until the process ends.
class device {
 public:
  /// Finds a device by id: `cuda0`, ... for CUDA; `d0`, `i0`, `v0`, `c0`, ... for discrete,
  /// integrated, virtual and software Vulkan devices; `cpu`. Throws if it is missing, listing those
  /// that are present.
  explicit device(std::string_view id);
  explicit device(runtime::device& state) : state_(&state) {}

  device(const device&) = default;
  device& operator=(const device&) & = default;
  ~device() = default;

  template <class Device>
  void operator=(const Device& /*other*/) && {  // NOLINT(misc-unconventional-assign-operator)
    static_assert(detail::never<Device>,
                  "this assigns to a copy of a device handle, and would change nothing: write "
                  "a = a.to(device), or set_default_device(device)");
  }

  const std::string& id() const;
  const std::string& name() const;

  /// What drives it, with a version, such as `Vulkan 1.3`.
  const std::string& api() const;

  /// Its memory in bytes.
  std::uint64_t memory() const;

  /// Whether the hardware computes in f64. If not, f64 works in software, and takes longer.
  bool has_f64() const;

  /// Whether arithmetic may treat subnormal floats, such as an f32 below 2^-126, as zero.
  bool flushes_subnormals() const;

  /// Makes any allocation that would take arrays and scratch past `bytes` throw `out_of_memory`.
  /// The limit starts at `memory()`.
  void set_memory_limit(std::uint64_t bytes) const;

  /// Waits for the device, then returns the memory pool's unused reserve to the system.
  void trim() const;

  /// The library's side of the handle.
  runtime::device& state() const { return *state_; }

  friend bool operator==(const device&, const device&) = default;

 private:
  runtime::device* state_;
};

/// Prints the id.
std::ostream& operator<<(std::ostream& out, const device& where);

/// Every usable device, best first.
std::vector<device> devices();

/// A back end, or one device of it, that cannot be used here.
struct unavailable_backend {
  std::string name;
  std::string reason;
};

/// Why `devices()` lacks what it lacks.
std::vector<unavailable_backend> unavailable_backends();

/// Where arrays go when a call names no device: the last `set_default_device`, else the variable
/// `FUSILE_DEVICE`, else the first of CUDA, discrete Vulkan, integrated Vulkan and `cpu`.
device default_device();

/// Sets the default for all threads.
void set_default_device(const device& where);

}  // namespace fusile::core
