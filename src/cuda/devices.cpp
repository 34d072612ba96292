#include "cuda/devices.hpp"

#include <array>

#include "base/fail.hpp"
#include "cuda/backend.hpp"
#include "cuda/cusolver.hpp"
#include "cuda/driver.hpp"

namespace fusile::cuda {
namespace {

/// Starts the driver, and gives its devices in order.
std::vector<CUdevice> all_devices() {
  api().process.check();
  check(api().cuInit(0), "start");
  int count = 0;
  check(api().cuDeviceGetCount(&count), "count its devices");
  std::vector<CUdevice> devices(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    check(api().cuDeviceGet(&devices[ordinal], ordinal), "find a device");
  }
  return devices;
}

std::string id_of(std::size_t ordinal) { return fmt::format("cuda{}", ordinal); }

std::string name_of(CUdevice device) {
  std::array<char, 256> name{};
  check(api().cuDeviceGetName(name.data(), name.size() - 1, device), "name a device");
  return name.data();
}

version driver_version() {
  int packed = 0;
  check(api().cuDriverGetVersion(&packed), "give its version");
  return {packed / 1000, packed % 1000 / 10};
}

int architecture_of(CUdevice device) {
  return 10 * attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

std::unique_ptr<nvrtc_compiler> compiler_for(CUdevice device) {
  return std::make_unique<nvrtc_compiler>(architecture_of(device), driver_version());
}

runtime::found_device describe(CUdevice device, const std::string& id) {
  std::size_t memory = 0;
  check(api().cuDeviceTotalMem(&memory, device), "measure a device's memory");
  const version cuda = driver_version();
  return {.id = id,
          .name = name_of(device),
          .api = fmt::format("CUDA {}.{}", cuda.major, cuda.minor),
          .memory = memory,
          .multiprocessors = attribute_of(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .row_sort_bytes = traits().shared_bytes,
          .fourier_line_bytes = traits().held_bytes(),
          .strided_fourier_line_bytes = traits().strided_fourier_line_bytes(),
          .held_matrix_bytes = traits().held_bytes(),
          .factorises = [device] { return has_cusolver(*compiler_for(device)); },
          .factors_lower_triangle = true,
          .scans_rows = true,
          .half_product_multiple = 8,
          .atomics = {.adds_f64 = architecture_of(device) >= 60},
          .open = [id] { return gpu::make_engine(open_driver(id)); }};
}

}  // namespace

runtime::discovery discover() {
  runtime::discovery found;
  const std::vector<CUdevice> devices = all_devices();
  for (std::size_t ordinal = 0; ordinal < devices.size(); ++ordinal) {
    const CUdevice device = devices[ordinal];
    try {
      // A GPU that nothing can compile for must not become the default device.
      compiler_for(device);
      found.devices.push_back(describe(device, id_of(ordinal)));
    } catch (const error& problem) {
      found.problems.push_back(fmt::format("{}: {}", name_of(device), problem.what()));
    }
  }
  return found;
}

std::unique_ptr<gpu::driver> open_driver(std::string_view id) {
  const std::vector<CUdevice> devices = all_devices();
  for (std::size_t ordinal = 0; ordinal < devices.size(); ++ordinal) {
    if (id == id_of(ordinal)) return make_driver(devices[ordinal], compiler_for(devices[ordinal]));
  }
  fail("device: CUDA has no device \"{}\"", id);
}

}  // namespace fusile::cuda
