#include "vulkan/backend.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/system.hpp"
#include "gpu/fork_guard.hpp"
#include "runtime/shared_library.hpp"
#include "vulkan/adapter.hpp"
#include "vulkan/driver.hpp"
#include "vulkan/traits.hpp"

namespace fusile::vulkan {
namespace {

/// The first letters of ids, best first.
constexpr std::string_view id_letters = "divc";

char id_letter(vk::PhysicalDeviceType type) {
  switch (type) {
    case vk::PhysicalDeviceType::eDiscreteGpu: return 'd';
    case vk::PhysicalDeviceType::eIntegratedGpu: return 'i';
    case vk::PhysicalDeviceType::eCpu: return 'c';
    default: return 'v';
  }
}

bool owns(std::string_view id) {
  return id.size() > 1 && id_letters.find(id[0]) != std::string_view::npos &&
         id.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

bool offers(const vk::raii::Context& loader, std::string_view extension) {
  return std::ranges::any_of(
      loader.enumerateInstanceExtensionProperties(),
      [&](const auto& offered) { return offered.extensionName.data() == extension; });
}

vk::raii::Instance create_instance(const vk::raii::Context& loader) {
  const vk::ApplicationInfo application{.pEngineName = "Fusile", .apiVersion = VK_API_VERSION_1_2};
  vk::InstanceCreateInfo request{.pApplicationInfo = &application};
  std::vector<const char*> extensions;
  // The loader hides MoltenVK from a program that does not ask for this extension.
  if (offers(loader, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    request.flags = vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR;
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
  }
  if (offers(loader, VK_EXT_DEBUG_UTILS_EXTENSION_NAME))
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  request.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  request.ppEnabledExtensionNames = extensions.data();
  return loader.createInstance(request);
}

/// The devices that can run kernels, and why the others cannot.
struct inventory {
  inventory() {
    std::vector<adapter> usable;
    for (const vk::raii::PhysicalDevice& device : instance.enumeratePhysicalDevices()) {
      try {
        adapter found = examine(device);
        found.has_labels = offers(loader, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
        // One GPU can appear under two drivers.
        const bool is_listed = std::ranges::count(usable, found.uuid, &adapter::uuid) > 0;
        if (!is_listed || found.quirks.repeats_device_uuids) usable.push_back(std::move(found));
      } catch (const error& problem) {
        problems.push_back(
            fmt::format("{}: {}", device.getProperties().deviceName.data(), problem.what()));
      }
    }
    for (const char letter : id_letters) {
      int number = 0;
      for (const adapter& device : usable) {
        if (id_letter(device.properties.deviceType) != letter) continue;
        devices.emplace_back(fmt::format("{}{}", letter, number++), device);
      }
    }
    process.guard_exit();
  }

  runtime::shared_library file{base::library_names("vulkan", 1)};
  gpu::fork_guard process{"Vulkan", file.outlives_statics()};
  vk::raii::Context loader{file.function<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr")};
  vk::raii::Instance instance = create_instance(loader);
  std::vector<std::pair<std::string, adapter>> devices;
  std::vector<std::string> problems;
};

const inventory& installed() {
  try {
    // Never destroyed, as a static array may need its device after main returns.
    static const inventory& found = *new inventory;
    return found;
  } catch (const vk::SystemError& problem) {
    fail("no Vulkan driver found a device ({}); install your GPU's Vulkan driver", problem.what());
  }
}

runtime::found_device describe(const std::string& id, const adapter& device) {
  const std::uint32_t version = device.properties.apiVersion;
  return {.id = id,
          .name = device.properties.deviceName.data(),
          .api = fmt::format("Vulkan {}.{}, {}", VK_API_VERSION_MAJOR(version),
                             VK_API_VERSION_MINOR(version), device.driver),
          .memory = device.device_bytes(),
          .multiprocessors = traits_of(device).multiprocessors,
          .unrolled_instructions = device.properties.deviceType == vk::PhysicalDeviceType::eCpu
                                       ? runtime::unrolled_on_cpu
                                       : runtime::unrolled_on_gpu,
          // Longer rows would not fit a thread's registers.
          .row_sort_bytes = std::min<std::size_t>(traits_of(device).shared_bytes, 48 << 10),
          .fourier_line_bytes = traits_of(device).held_bytes(),
          .strided_fourier_line_bytes = traits_of(device).strided_fourier_line_bytes(),
          .held_matrix_bytes = traits_of(device).held_bytes(),
          .scans_rows = traits_of(device).warp_size > 1,
          .half_product_multiple = device.has_matrix_units ? 8 : 1,
          .has_f64 = device.has_f64,
          .flushes_subnormals = device.flushes_subnormals(),
          .atomics = device.atomics,
          .open = [id] { return gpu::make_engine(open_driver(id)); }};
}

runtime::discovery discover() {
  runtime::discovery found{.problems = installed().problems};
  for (const auto& [id, device] : installed().devices)
    found.devices.push_back(describe(id, device));
  if (found.devices.empty() && found.problems.empty()) {
    found.problems.emplace_back(
        "no Vulkan driver found a device; install your GPU's Vulkan driver");
  }
  return found;
}

}  // namespace

runtime::backend backend() { return {.name = "Vulkan", .owns = owns, .discover = discover}; }

std::unique_ptr<gpu::driver> open_driver(std::string_view id) {
  for (const auto& [known_id, device] : installed().devices) {
    if (known_id != id) continue;
    std::unique_ptr<gpu::driver> opened = make_driver(device, installed().process);
    installed().process.guard_exit();
    return opened;
  }
  fail("device: Vulkan has no device \"{}\"", id);
}

}  // namespace fusile::vulkan
