#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "../support/vulkan_wrapper.hpp"

// A libvulkan.so.1 that stands in front of the real loader and changes what the driver says of
// itself. Kernels really run, in the driver's own subgroups. These variables are read at each call:
//
//   POSE_DRIVER, POSE_VENDOR  The driver's id and the vendor's.
//   POSE_LANES                The width of a subgroup.
//   POSE_SIZE_CONTROL         1 to offer that width alone through VK_EXT_subgroup_size_control, and
//                             0 to hide the extension.
//   POSE_FULL                 1 to refuse submissions for lack of memory.
namespace {

std::uint32_t posed(const char* variable, std::uint32_t real) {
  const char* text = std::getenv(variable);
  return text == nullptr ? real : std::strtoul(text, nullptr, 0);
}

void pose(VkPhysicalDeviceProperties& device) {
  device.vendorID = posed("POSE_VENDOR", device.vendorID);
}

void pose(VkBaseOutStructure* part) {
  if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES) {
    auto& of_1_1 = *reinterpret_cast<VkPhysicalDeviceVulkan11Properties*>(part);
    of_1_1.subgroupSize = posed("POSE_LANES", of_1_1.subgroupSize);
  }
  if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES) {
    auto& of_1_2 = *reinterpret_cast<VkPhysicalDeviceVulkan12Properties*>(part);
    of_1_2.driverID = static_cast<VkDriverId>(posed("POSE_DRIVER", of_1_2.driverID));
  }
  if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES) {
    auto& control = *reinterpret_cast<VkPhysicalDeviceSubgroupSizeControlProperties*>(part);
    control.minSubgroupSize = posed("POSE_LANES", control.minSubgroupSize);
    control.maxSubgroupSize = posed("POSE_LANES", control.maxSubgroupSize);
  }
}

void pose(VkExtensionProperties& extension) {
  const std::string_view name = extension.extensionName;
  if (name == VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME && posed("POSE_SIZE_CONTROL", 1) == 0) {
    extension.extensionName[0] = '_';
  }
}

PFN_vkVoidFunction posing(std::string_view name, PFN_vkVoidFunction found) {
  if (found == nullptr) return nullptr;
#define WRAP(function, ...) \
  if (name == #function)    \
  return fusile_test::wrapped(reinterpret_cast<PFN_##function>(found), __VA_ARGS__)

  WRAP(vkGetPhysicalDeviceProperties, [](auto real, auto device, auto properties) {
    real(device, properties);
    pose(*properties);
  });
  WRAP(vkGetPhysicalDeviceProperties2, [](auto real, auto device, auto all) {
    real(device, all);
    pose(all->properties);
    for (auto* part = static_cast<VkBaseOutStructure*>(all->pNext); part; part = part->pNext) {
      pose(part);
    }
  });
  WRAP(vkEnumerateDeviceExtensionProperties,
       [](auto real, auto device, auto layer, auto count, auto list) {
         const VkResult result = real(device, layer, count, list);
         for (auto& extension : std::span(list, list == nullptr ? 0 : *count)) pose(extension);
         return result;
       });
  WRAP(vkQueueSubmit, [](auto real, auto... arguments) {
    return posed("POSE_FULL", 0) == 1 ? VK_ERROR_OUT_OF_DEVICE_MEMORY : real(arguments...);
  });
  WRAP(vkGetDeviceProcAddr, [](auto real, auto device, const char* wanted) {
    return posing(wanted, real(device, wanted));
  });
  return found;
#undef WRAP
}

}  // namespace

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  static const auto real = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen(FUSILE_REAL_VULKAN, RTLD_NOW), "vkGetInstanceProcAddr"));
  return posing(name, real(instance, name));
}
