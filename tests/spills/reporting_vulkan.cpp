#include <dlfcn.h>

#include <cinttypes>
#include <cstdio>
#include <string_view>
#include <vector>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "../support/vulkan_wrapper.hpp"

// A libvulkan.so.1 that stands in front of the real loader, and prints what the driver's compiler
// says of each pipeline, through VK_KHR_pipeline_executable_properties.
namespace {

PFN_vkGetDeviceProcAddr find_in_device = nullptr;

VkResult create_device(PFN_vkCreateDevice real, VkPhysicalDevice physical,
                       const VkDeviceCreateInfo* asked, const VkAllocationCallbacks* allocator,
                       VkDevice* made) {
  std::vector<const char*> extensions(
      asked->ppEnabledExtensionNames,
      asked->ppEnabledExtensionNames + asked->enabledExtensionCount);
  extensions.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pNext = const_cast<void*>(asked->pNext),
      .pipelineExecutableInfo = VK_TRUE};
  VkDeviceCreateInfo request = *asked;
  request.pNext = &feature;
  request.enabledExtensionCount = extensions.size();
  request.ppEnabledExtensionNames = extensions.data();
  return real(physical, &request, allocator, made);
}

VkResult print_statistics(VkDevice device, VkPipeline pipeline) {
  const auto describe = reinterpret_cast<PFN_vkGetPipelineExecutablePropertiesKHR>(
      find_in_device(device, "vkGetPipelineExecutablePropertiesKHR"));
  const auto measure = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
      find_in_device(device, "vkGetPipelineExecutableStatisticsKHR"));

  const VkPipelineInfoKHR whole{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
  VkPipelineExecutablePropertiesKHR properties{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
  std::uint32_t count = 1;
  if (const VkResult result = describe(device, &whole, &count, &properties); result < 0) {
    return result;
  }
  std::printf("Width: %" PRIu32 "\n", properties.subgroupSize);

  const VkPipelineExecutableInfoKHR first{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                          .pipeline = pipeline};
  if (const VkResult result = measure(device, &first, &count, nullptr); result < 0) return result;
  std::vector<VkPipelineExecutableStatisticKHR> statistics(
      count, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  const VkResult result = measure(device, &first, &count, statistics.data());
  for (const VkPipelineExecutableStatisticKHR& next : statistics) {
    if (next.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR) continue;
    std::printf("%s: %" PRIu64 "\n", next.name, next.value.u64);
  }
  return result;
}

/// Fusile creates one pipeline at a time.
VkResult create_pipeline(PFN_vkCreateComputePipelines real, VkDevice device, VkPipelineCache cache,
                         std::uint32_t /*count*/, const VkComputePipelineCreateInfo* asked,
                         const VkAllocationCallbacks* allocator, VkPipeline* made) {
  VkComputePipelineCreateInfo request = *asked;
  request.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  const VkResult result = real(device, cache, 1, &request, allocator, made);
  return result == VK_SUCCESS ? print_statistics(device, *made) : result;
}

PFN_vkVoidFunction reporting(std::string_view name, PFN_vkVoidFunction found) {
  using fusile_test::wrapped;
  if (found == nullptr) return nullptr;
  if (name == "vkCreateDevice") {
    return wrapped(reinterpret_cast<PFN_vkCreateDevice>(found),
                   [](auto... arguments) { return create_device(arguments...); });
  }
  if (name == "vkCreateComputePipelines") {
    return wrapped(reinterpret_cast<PFN_vkCreateComputePipelines>(found),
                   [](auto... arguments) { return create_pipeline(arguments...); });
  }
  if (name != "vkGetDeviceProcAddr") return found;
  find_in_device = reinterpret_cast<PFN_vkGetDeviceProcAddr>(found);
  return wrapped(find_in_device, [](auto real, auto device, const char* wanted) {
    return reporting(wanted, real(device, wanted));
  });
}

}  // namespace

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  static const auto real = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen(FUSILE_REAL_VULKAN, RTLD_NOW), "vkGetInstanceProcAddr"));
  return reporting(name, real(instance, name));
}
