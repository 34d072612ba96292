#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "../support/vulkan_wrapper.hpp"
#include "poses.hpp"

// A Vulkan driver that passes all work on to a real one, and reports itself as one of poses.hpp.
// It lies below the validation layer, which so holds Fusile to the pose's features and limits.
//
//   POSE         The name of the pose.
//   POSE_LIBRARY The real driver.
//   POSE_FULL    While this is set, submissions are refused for lack of memory.
//
// Kernels run in the real driver's subgroups, and lavapipe's have at most 16 lanes. A pose keeps
// neither subnormals nor atomics that the real driver lacks, and its device stays `c0`.
namespace fusile_test {
namespace {

constexpr std::string_view portability_subset = "VK_KHR_portability_subset";

[[noreturn]] void give_up(std::string_view reason) {
  std::fprintf(stderr, "The posing driver: %s\n", std::string(reason).c_str());
  std::abort();
}

const char* setting(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr) give_up(std::string(variable) + " is not set");
  return text;
}

const pose& posed() {
  static const auto* found = std::ranges::find(poses, setting("POSE"), &pose::name);
  if (found == poses.end()) give_up("POSE names no pose");
  return *found;
}

template <class Function>
Function real_function(const char* name) {
  static void* const library = dlopen(setting("POSE_LIBRARY"), RTLD_NOW);
  if (library == nullptr) give_up(dlerror());
  return reinterpret_cast<Function>(dlsym(library, name));
}

/// Applies each change to every member that a struct has of that name, since Vulkan gives one
/// value in up to three structs.
#define POSE_MEMBER(member, ...) \
  if constexpr (requires { part.member; }) part.member = (__VA_ARGS__)

void pose_subgroups(auto& part) {
  POSE_MEMBER(subgroupSize, posed().lanes);
  POSE_MEMBER(minSubgroupSize, posed().min_lanes);
  POSE_MEMBER(maxSubgroupSize, posed().max_lanes);
  POSE_MEMBER(maxComputeWorkgroupSubgroups, posed().max_subgroups);
  POSE_MEMBER(requiredSubgroupSizeStages,
              posed().can_require_lanes ? VkShaderStageFlags{VK_SHADER_STAGE_COMPUTE_BIT} : 0);
}

void pose_floats(auto& part) {
  const auto has = [](std::uint8_t types, float_types type) { return (types & type) != 0; };
#define POSE_WIDTHS(member, types)                             \
  POSE_MEMBER(member##16, has(types, f16) && part.member##16); \
  POSE_MEMBER(member##32, has(types, f32) && part.member##32); \
  POSE_MEMBER(member##64, has(types, f64) && part.member##64)
  POSE_WIDTHS(shaderDenormPreserveFloat, posed().keeps_subnormals);
  POSE_WIDTHS(shaderSignedZeroInfNanPreserveFloat, posed().keeps_special_values);
  POSE_WIDTHS(shaderRoundingModeRTEFloat, posed().rounds_to_even);
#undef POSE_WIDTHS
  POSE_MEMBER(denormBehaviorIndependence, posed().subnormal_widths);
  POSE_MEMBER(roundingModeIndependence, posed().rounding_widths);
  POSE_MEMBER(shaderBufferFloat32AtomicAdd,
              has(posed().adds_atomically, f32) && part.shaderBufferFloat32AtomicAdd);
  POSE_MEMBER(shaderBufferFloat64AtomicAdd,
              has(posed().adds_atomically, f64) && part.shaderBufferFloat64AtomicAdd);
}

template <class Part>
void pose_part(VkBaseOutStructure* link, VkStructureType type) {
  if (link->sType != type) return;
  Part& part = *reinterpret_cast<Part*>(link);
  pose_subgroups(part);
  pose_floats(part);
  POSE_MEMBER(driverID, posed().driver);
  POSE_MEMBER(maxMemoryAllocationSize,
              std::min(posed().allocation_bytes, part.maxMemoryAllocationSize));
  POSE_MEMBER(maxBufferSize, std::min(posed().buffer_bytes, part.maxBufferSize));
  POSE_MEMBER(shaderBufferInt64Atomics, posed().has_u64_atomics && part.shaderBufferInt64Atomics);
  POSE_MEMBER(activeComputeUnitCount, posed().compute_units);
}

void pose_chain(void* first) {
  for (auto* link = static_cast<VkBaseOutStructure*>(first); link != nullptr; link = link->pNext) {
#define POSE_PART(Part, TYPE) \
  pose_part<VkPhysicalDevice##Part>(link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE)
    POSE_PART(Vulkan11Properties, VULKAN_1_1_PROPERTIES);
    POSE_PART(Vulkan12Properties, VULKAN_1_2_PROPERTIES);
    POSE_PART(Vulkan13Properties, VULKAN_1_3_PROPERTIES);
    POSE_PART(SubgroupProperties, SUBGROUP_PROPERTIES);
    POSE_PART(SubgroupSizeControlProperties, SUBGROUP_SIZE_CONTROL_PROPERTIES);
    POSE_PART(FloatControlsProperties, FLOAT_CONTROLS_PROPERTIES);
    POSE_PART(Maintenance3Properties, MAINTENANCE_3_PROPERTIES);
    POSE_PART(Maintenance4Properties, MAINTENANCE_4_PROPERTIES);
    POSE_PART(ShaderCoreProperties2AMD, SHADER_CORE_PROPERTIES_2_AMD);
    POSE_PART(Vulkan12Features, VULKAN_1_2_FEATURES);
    POSE_PART(ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT);
#undef POSE_PART
  }
}

void pose_core(VkPhysicalDeviceProperties& device) {
  device.vendorID = posed().vendor;
  std::snprintf(device.deviceName, sizeof device.deviceName, "posing as %s",
                std::string(posed().device).c_str());
  VkPhysicalDeviceLimits& limits = device.limits;
  // Lavapipe does not mind being asked for more than it offers.
  const bool is_software = device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  const auto set = [&](std::uint32_t& limit, std::uint32_t wanted) {
    limit = is_software ? wanted : std::min(limit, wanted);
  };
  set(limits.maxComputeSharedMemorySize, posed().shared_bytes);
  set(limits.maxComputeWorkGroupCount[0], posed().max_groups);
  set(limits.maxPushConstantsSize, posed().push_constant_bytes);
}

void pose_core(VkPhysicalDeviceFeatures& features) {
  if (!posed().has_f64) features.shaderFloat64 = VK_FALSE;
  if (!posed().binds_sparsely) features.sparseBinding = VK_FALSE;
}

std::vector<VkExtensionProperties> posed_extensions(PFN_vkEnumerateDeviceExtensionProperties real,
                                                    VkPhysicalDevice device) {
  std::uint32_t count = 0;
  real(device, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> all(count);
  real(device, nullptr, &count, all.data());
  std::erase_if(all, [](const VkExtensionProperties& extension) {
    const std::string_view name = extension.extensionName;
    return name.starts_with("VK_NV_") ||
           (name == VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME && posed().min_lanes == 0);
  });
  const auto add = [&](std::string_view name) {
    name.copy(all.emplace_back().extensionName, name.size());
  };
  if (posed().compute_units > 0) add(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME);
  if (posed().is_portability_subset) add(portability_subset);
  return all;
}

VkResult create_device(PFN_vkCreateDevice real, VkPhysicalDevice physical,
                       VkDeviceCreateInfo request, const VkAllocationCallbacks* allocator,
                       VkDevice* device) {
  std::vector<const char*> extensions(
      request.ppEnabledExtensionNames,
      request.ppEnabledExtensionNames + request.enabledExtensionCount);
  if ((std::erase(extensions, portability_subset) > 0) != posed().is_portability_subset) {
    give_up("VK_KHR_portability_subset must be enabled exactly where it is offered");
  }
  request.enabledExtensionCount = extensions.size();
  request.ppEnabledExtensionNames = extensions.data();
  return real(physical, &request, allocator, device);
}

/// Logs what a pipeline asks of its subgroups, and leaves their width to the real driver.
VkComputePipelineCreateInfo with_real_subgroups(VkComputePipelineCreateInfo request) {
  const auto* width =
      static_cast<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo*>(request.stage.pNext);
  const char* const topics = std::getenv("FUSILE_LOG");
  if (topics != nullptr && *topics != '\0' &&
      (request.stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) != 0) {
    std::fprintf(stderr, "posing: full subgroups of %u\n",
                 width != nullptr ? width->requiredSubgroupSize : posed().lanes);
  }
  request.stage.pNext = nullptr;
  return request;
}

#define WRAP(function, ...) \
  if (name == #function) return wrapped(reinterpret_cast<PFN_##function>(found), __VA_ARGS__)

PFN_vkVoidFunction posing_in_queries(std::string_view name, PFN_vkVoidFunction found) {
  const auto core = [](auto real, auto device, auto answer) {
    real(device, answer);
    pose_core(*answer);
  };
  WRAP(vkGetPhysicalDeviceProperties, core);
  WRAP(vkGetPhysicalDeviceFeatures, core);
  WRAP(vkGetPhysicalDeviceProperties2, [](auto real, auto device, auto all) {
    real(device, all);
    pose_core(all->properties);
    pose_chain(all->pNext);
  });
  WRAP(vkGetPhysicalDeviceFeatures2, [](auto real, auto device, auto all) {
    real(device, all);
    pose_core(all->features);
    pose_chain(all->pNext);
  });
  WRAP(vkGetPhysicalDeviceMemoryProperties, [](auto real, auto device, auto memory) {
    real(device, memory);
    if (posed().has_cached_memory) return;
    for (VkMemoryType& type : memory->memoryTypes)
      type.propertyFlags &= ~VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  });
  WRAP(vkEnumerateDeviceExtensionProperties,
       [](auto real, auto device, auto /*layer*/, auto count, auto list) {
         const std::vector<VkExtensionProperties> all = posed_extensions(real, device);
         if (list == nullptr || *count > all.size()) *count = all.size();
         if (list != nullptr) std::copy_n(all.begin(), *count, list);
         return *count == all.size() ? VK_SUCCESS : VK_INCOMPLETE;
       });
  return found;
}

PFN_vkVoidFunction posing(std::string_view name, PFN_vkVoidFunction found) {
  if (found == nullptr) return nullptr;
  WRAP(vkCreateDevice, [](auto real, auto physical, auto request, auto... rest) {
    return create_device(real, physical, *request, rest...);
  });
  WRAP(vkCreateComputePipelines,
       [](auto real, auto device, auto cache, auto count, auto request, auto... rest) {
         if (count != 1) give_up("it makes one pipeline at a time");
         const VkComputePipelineCreateInfo changed = with_real_subgroups(*request);
         return real(device, cache, count, &changed, rest...);
       });
  WRAP(vkAllocateMemory, [](auto real, auto device, auto request, auto... rest) {
    if (request->allocationSize > posed().allocation_bytes) give_up("an allocation is too large");
    return real(device, request, rest...);
  });
  WRAP(vkQueueSubmit, [](auto real, auto... arguments) {
    return std::getenv("POSE_FULL") != nullptr ? VK_ERROR_OUT_OF_DEVICE_MEMORY : real(arguments...);
  });
  WRAP(vkGetDeviceProcAddr, [](auto real, auto device, const char* wanted) {
    return posing(wanted, real(device, wanted));
  });
  return posing_in_queries(name, found);
}

}  // namespace
}  // namespace fusile_test

// The loader fixes these names.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" VkResult vk_icdNegotiateLoaderICDInterfaceVersion(std::uint32_t* version) {
  return fusile_test::real_function<VkResult (*)(std::uint32_t*)>(__func__)(version);
}

extern "C" PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  const auto real = fusile_test::real_function<PFN_vkGetInstanceProcAddr>(__func__);
  return fusile_test::posing(name, real(instance, name));
}
// NOLINTEND(readability-identifier-naming)
