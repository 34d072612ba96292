#include "vulkan/adapter.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/ranges.h>

#include "base/fail.hpp"

namespace fusile::vulkan {
namespace {

constexpr std::uint32_t any_version = std::numeric_limits<std::uint32_t>::max();

struct known_fault {
  vk::DriverId driver;
  std::uint32_t before_version;
  bool workarounds::* remedy;
};

constexpr std::array known_faults{
    // To end runaway shaders, lavapipe 22.3 leaves all loops after 65,535 turns, with no error.
    // Version 26.2 does not; those in between are assumed to.
    known_fault{vk::DriverId::eMesaLlvmpipe, VK_MAKE_API_VERSION(0, 26, 2, 0),
                &workarounds::cuts_loops_short},
    // These run kernels on the host's cores, and polling would take one of them away.
    known_fault{vk::DriverId::eMesaLlvmpipe, any_version, &workarounds::never_poll},
    known_fault{vk::DriverId::eGoogleSwiftshader, any_version, &workarounds::never_poll},
    // Vulkan does not promise that a started workgroup keeps running. These drivers were seen to.
    known_fault{vk::DriverId::eNvidiaProprietary, any_version, &workarounds::has_forward_progress},
    known_fault{vk::DriverId::eMesaLlvmpipe, any_version, &workarounds::has_forward_progress},
    // Nor that `fma` rounds once. This one was seen to.
    known_fault{vk::DriverId::eNvidiaProprietary, any_version, &workarounds::fuses_mul_add},
    // See idle_guard.hpp.
    known_fault{vk::DriverId::eNvidiaProprietary, any_version, &workarounds::slows_when_idle},
    // MoltenVK gives the two GPUs of one card the same UUID.
    known_fault{vk::DriverId::eMoltenvk, any_version, &workarounds::repeats_device_uuids},
};

workarounds workarounds_for(vk::DriverId driver, std::uint32_t version) {
  workarounds needed;
  for (const known_fault& fault : known_faults) {
    if (fault.driver == driver && version < fault.before_version) needed.*fault.remedy = true;
  }
  // A wait would be cut short too.
  if (needed.cuts_loops_short) needed.has_forward_progress = false;
  return needed;
}

bool has_extension(const vk::raii::PhysicalDevice& device, std::string_view name) {
  return std::ranges::any_of(
      device.enumerateDeviceExtensionProperties(),
      [&](const auto& extension) { return name == extension.extensionName.data(); });
}

using feature_chain =
    vk::StructureChain<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                       vk::PhysicalDeviceVulkan12Features>;

/// The features that every kernel may use, by name.
auto required_features(feature_chain& chain) {
  auto& core = chain.get<vk::PhysicalDeviceFeatures2>().features;
  auto& of_1_1 = chain.get<vk::PhysicalDeviceVulkan11Features>();
  auto& of_1_2 = chain.get<vk::PhysicalDeviceVulkan12Features>();
  return std::to_array<std::pair<std::string_view, vk::Bool32*>>({
      {"bufferDeviceAddress", &of_1_2.bufferDeviceAddress},
      {"timelineSemaphore", &of_1_2.timelineSemaphore},
      {"shaderInt8", &of_1_2.shaderInt8},
      {"shaderInt16", &core.shaderInt16},
      {"shaderInt64", &core.shaderInt64},
      {"storageBuffer8BitAccess", &of_1_2.storageBuffer8BitAccess},
      {"storageBuffer16BitAccess", &of_1_1.storageBuffer16BitAccess},
  });
}

void check_support(const vk::raii::PhysicalDevice& device,
                   const vk::PhysicalDeviceProperties& properties) {
  if (properties.apiVersion < VK_API_VERSION_1_2) {
    fail("its driver has Vulkan 1.{}, and Fusile needs 1.2; update the driver",
         VK_API_VERSION_MINOR(properties.apiVersion));
  }
  feature_chain features =
      device.getFeatures2<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                          vk::PhysicalDeviceVulkan12Features>();
  std::vector<std::string_view> missing;
  for (const auto& [name, present] : required_features(features)) {
    if (*present == VK_FALSE) missing.push_back(name);
  }
  if (!missing.empty()) fail("it lacks the Vulkan features {}", fmt::join(missing, ", "));

  const std::uint32_t threads = std::min(properties.limits.maxComputeWorkGroupInvocations,
                                         properties.limits.maxComputeWorkGroupSize[0]);
  if (threads < gpu::group_size) {
    fail("its workgroups hold {} threads, and Fusile needs {}", threads, gpu::group_size);
  }
}

/// One that does no graphics if there is one, which on an H100 answers 4 us sooner.
std::uint32_t compute_family(const vk::raii::PhysicalDevice& device) {
  using enum vk::QueueFlagBits;
  const auto families = device.getQueueFamilyProperties();
  for (const vk::QueueFlags considered : {eCompute | eGraphics, vk::QueueFlags(eCompute)}) {
    for (std::uint32_t index = 0; index < families.size(); ++index) {
      if ((families[index].queueFlags & considered) == eCompute) return index;
    }
  }
  fail("it has no compute queue");
}

void find_copy_queues(adapter& found) {
  using enum vk::QueueFlagBits;
  const auto families = found.handle.getQueueFamilyProperties();
  for (std::uint32_t index = 0; index < families.size() && !found.copy_family; ++index) {
    if ((families[index].queueFlags & ~vk::QueueFlags(eSparseBinding | eProtected)) != eTransfer)
      continue;
    found.copy_family = index;
    found.copy_queues = std::min(families[index].queueCount, 2U);
  }
}

template <class Properties>
Properties properties_of(const vk::raii::PhysicalDevice& device) {
  return device.getProperties2<vk::PhysicalDeviceProperties2, Properties>()
      .template get<Properties>();
}

template <class Features>
Features features_of(const vk::raii::PhysicalDevice& device) {
  return device.getFeatures2<vk::PhysicalDeviceFeatures2, Features>().template get<Features>();
}

std::uint64_t max_buffer_bytes(const vk::raii::PhysicalDevice& device) {
  if (!has_extension(device, VK_KHR_MAINTENANCE_4_EXTENSION_NAME)) {
    return std::numeric_limits<std::uint64_t>::max();
  }
  return properties_of<vk::PhysicalDeviceMaintenance4Properties>(device).maxBufferSize;
}

std::optional<int> multiprocessors_of(const vk::raii::PhysicalDevice& device) {
  std::uint32_t count = 0;
  if (has_extension(device, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
    count = properties_of<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>(device).shaderSMCount;
  } else if (has_extension(device, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) {
    count =
        properties_of<vk::PhysicalDeviceShaderCoreProperties2AMD>(device).activeComputeUnitCount;
  }
  return count > 0 ? std::optional<int>(count) : std::nullopt;
}

/// Sets the limits on memory, and finds a queue for sparse binding if that raises them.
void examine_memory(adapter& found, std::uint64_t allocation_bytes) {
  const std::uint64_t buffer_bytes = max_buffer_bytes(found.handle);
  found.max_allocation_bytes = found.max_buffer_bytes = std::min(allocation_bytes, buffer_bytes);
  const std::uint64_t sparse_bytes =
      std::min(buffer_bytes, found.properties.limits.sparseAddressSpaceSize);
  if (found.handle.getFeatures().sparseBinding == VK_FALSE ||
      std::min(sparse_bytes, found.device_bytes()) <= allocation_bytes) {
    return;
  }
  const auto families = found.handle.getQueueFamilyProperties();
  for (std::uint32_t index = 0; index < families.size(); ++index) {
    if (!(families[index].queueFlags & vk::QueueFlagBits::eSparseBinding)) continue;
    if (!found.sparse_family || index == found.queue_family) found.sparse_family = index;
    found.max_buffer_bytes = sparse_bytes;
  }
}

/// Without VK_EXT_subgroup_size_control, a driver may leave lanes empty and choose the width kernel
/// by kernel, as Mesa's for Intel does.
subgroup_choice subgroups_of(const vk::raii::PhysicalDevice& device,
                             const vk::PhysicalDeviceVulkan11Properties& of_1_1) {
  constexpr auto needed =
      vk::SubgroupFeatureFlagBits::eBallot | vk::SubgroupFeatureFlagBits::eShuffle;
  constexpr auto compute = vk::ShaderStageFlagBits::eCompute;
  if ((of_1_1.subgroupSupportedOperations & needed) != needed ||
      !(of_1_1.subgroupSupportedStages & compute) ||
      !has_extension(device, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) {
    return {};
  }
  const auto control = features_of<vk::PhysicalDeviceSubgroupSizeControlFeatures>(device);
  if (control.computeFullSubgroups == VK_FALSE) return {};

  // Narrow subgroups leave each lane more registers, and the radix sort wants 16 lanes.
  const auto sizes = properties_of<vk::PhysicalDeviceSubgroupSizeControlProperties>(device);
  const std::uint32_t best = std::clamp(16U, sizes.minSubgroupSize, sizes.maxSubgroupSize);
  if (control.subgroupSizeControl == VK_TRUE && sizes.requiredSubgroupSizeStages & compute &&
      sizes.maxComputeWorkgroupSubgroups >= gpu::group_size / best) {
    return {best, /*is_required=*/true};
  }
  return {of_1_1.subgroupSize};
}

/// FUSILE_F64=emulated hides the hardware's, to try a program as it runs on GPUs that have none.
bool has_f64(const vk::raii::PhysicalDevice& device) {
  const char* wanted = std::getenv("FUSILE_F64");
  return device.getFeatures().shaderFloat64 == VK_TRUE &&
         (wanted == nullptr || std::string_view(wanted) != "emulated");
}

/// The glslang of Debian 12 knows NVIDIA's extension for them, and not yet Khronos's.
bool has_matrix_units(const vk::raii::PhysicalDevice& device) {
  if (!has_extension(device, VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME) ||
      features_of<vk::PhysicalDeviceCooperativeMatrixFeaturesNV>(device).cooperativeMatrix ==
          VK_FALSE ||
      features_of<vk::PhysicalDeviceVulkan12Features>(device).shaderFloat16 == VK_FALSE) {
    return false;
  }
  return std::ranges::any_of(device.getCooperativeMatrixPropertiesNV(), [](const auto& offered) {
    using type = vk::ComponentTypeNV;
    return offered.MSize == 16 && offered.NSize == 16 && offered.KSize == 16 &&
           offered.AType == type::eFloat16 && offered.BType == type::eFloat16 &&
           offered.CType == type::eFloat32 && offered.DType == type::eFloat32 &&
           offered.scope == vk::ScopeNV::eSubgroup;
  });
}

runtime::atomic_support atomics_of(const vk::raii::PhysicalDevice& device) {
  const auto of_integers = features_of<vk::PhysicalDeviceVulkan12Features>(device);
  const bool has_u64 = of_integers.shaderBufferInt64Atomics == VK_TRUE;
  if (!has_extension(device, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME))
    return {has_u64, false, false};
  const auto adds = features_of<vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT>(device);
  return {has_u64, adds.shaderBufferFloat32AtomicAdd == VK_TRUE,
          adds.shaderBufferFloat64AtomicAdd == VK_TRUE && has_f64(device)};
}

/// Every rule that the device supports.
std::vector<float_mode> float_modes_of(const vk::PhysicalDeviceVulkan12Properties& device) {
  using independence = vk::ShaderFloatControlsIndependence;
  std::vector<float_mode> modes;
  // Widths that are not independent must all have a rule, or none of them.
  const auto add = [&](float_rule rule, independence widths, bool f16, bool f32, bool f64) {
    if (widths == independence::eNone) f32 = f64 = f16 && f32 && f64;
    if (widths == independence::e32BitOnly) f64 = f16 && f64;
    if (widths == independence::eAll ? f16 : f64) modes.push_back({rule, 16});
    if (f32) modes.push_back({rule, 32});
    if (f64) modes.push_back({rule, 64});
  };
  add(float_rule::keep_subnormals, device.denormBehaviorIndependence,
      device.shaderDenormPreserveFloat16, device.shaderDenormPreserveFloat32,
      device.shaderDenormPreserveFloat64);
  add(float_rule::keep_signed_zero_infinity_and_nan, independence::eAll,
      device.shaderSignedZeroInfNanPreserveFloat16, device.shaderSignedZeroInfNanPreserveFloat32,
      device.shaderSignedZeroInfNanPreserveFloat64);
  add(float_rule::round_to_nearest_even, device.roundingModeIndependence,
      device.shaderRoundingModeRTEFloat16, device.shaderRoundingModeRTEFloat32,
      device.shaderRoundingModeRTEFloat64);
  return modes;
}

}  // namespace

adapter examine(const vk::raii::PhysicalDevice& device) {
  const vk::PhysicalDeviceProperties properties = device.getProperties();
  check_support(device, properties);
  const auto of_1_1 = properties_of<vk::PhysicalDeviceVulkan11Properties>(device);
  const auto of_1_2 = properties_of<vk::PhysicalDeviceVulkan12Properties>(device);
  const workarounds quirks = workarounds_for(of_1_2.driverID, properties.driverVersion);
  adapter found{.handle = device,
                .properties = properties,
                .memory = device.getMemoryProperties(),
                .driver = fmt::format("{} {}", of_1_2.driverName.data(), of_1_2.driverInfo.data()),
                .uuid = of_1_1.deviceUUID,
                .queue_family = compute_family(device),
                .multiprocessors = multiprocessors_of(device),
                .subgroups = subgroups_of(device, of_1_1),
                .has_f64 = has_f64(device),
                .has_matrix_units = has_matrix_units(device),
                .atomics = atomics_of(device),
                .float_modes = float_modes_of(of_1_2),
                .quirks = quirks};
  found.needs_spare_queue = quirks.slows_when_idle &&
                            device.getQueueFamilyProperties()[found.queue_family].queueCount > 1;
  found.converts_halves =
      features_of<vk::PhysicalDeviceVulkan12Features>(device).shaderFloat16 == VK_TRUE &&
      std::ranges::count(found.float_modes, 16U, &float_mode::bits) == float_rule_count;
  found.has_tools = has_extension(device, VK_EXT_TOOLING_INFO_EXTENSION_NAME) &&
                    !device.getToolPropertiesEXT().empty();
  find_copy_queues(found);
  examine_memory(found, of_1_1.maxMemoryAllocationSize);
  return found;
}

std::uint64_t adapter::device_bytes() const {
  // Vulkan promises a device-local memory type.
  const auto type = std::ranges::find_if(memory.memoryTypes, [](const vk::MemoryType& candidate) {
    return static_cast<bool>(candidate.propertyFlags & vk::MemoryPropertyFlagBits::eDeviceLocal);
  });
  return memory.memoryHeaps[type->heapIndex].size;
}

bool adapter::flushes_subnormals() const {
  const auto keeps = [&](std::uint32_t bits) {
    return std::ranges::count(float_modes, float_mode{float_rule::keep_subnormals, bits}) > 0;
  };
  return !keeps(32) || (has_f64 && !keeps(64));
}

vk::raii::Device adapter::create_device() const {
  feature_chain features;
  for (const auto& [name, enabled] : required_features(features)) *enabled = VK_TRUE;
  features.get().features.shaderFloat64 = has_f64 ? VK_TRUE : VK_FALSE;
  features.get().features.sparseBinding = sparse_family ? VK_TRUE : VK_FALSE;

  auto& of_1_2 = features.get<vk::PhysicalDeviceVulkan12Features>();
  of_1_2.shaderBufferInt64Atomics = atomics.has_u64 ? VK_TRUE : VK_FALSE;

  std::vector<const char*> extensions;
  const auto enable = [&](const char* extension, auto& its_features) {
    extensions.push_back(extension);
    its_features.pNext = std::exchange(of_1_2.pNext, &its_features);
  };
  vk::PhysicalDeviceSubgroupSizeControlFeatures size_control{
      .subgroupSizeControl = subgroups.is_required ? VK_TRUE : VK_FALSE,
      .computeFullSubgroups = VK_TRUE};
  if (subgroups.size > 1) enable(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, size_control);
  vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics{
      .shaderBufferFloat32AtomicAdd = atomics.adds_f32 ? VK_TRUE : VK_FALSE,
      .shaderBufferFloat64AtomicAdd = atomics.adds_f64 ? VK_TRUE : VK_FALSE};
  if (atomics.adds_f32 || atomics.adds_f64) {
    enable(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, float_atomics);
  }
  vk::PhysicalDeviceCooperativeMatrixFeaturesNV matrices{.cooperativeMatrix = VK_TRUE};
  if (has_matrix_units) enable(VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME, matrices);
  of_1_2.shaderFloat16 = converts_halves || has_matrix_units ? VK_TRUE : VK_FALSE;
  // A device that offers this extension, as MoltenVK does, must be opened with it.
  const char* const portability = "VK_KHR_portability_subset";
  if (has_extension(handle, portability)) extensions.push_back(portability);
  const std::array priorities{1.F, 0.F};
  std::vector<vk::DeviceQueueCreateInfo> queues;
  for (const std::uint32_t family : std::set{queue_family, sparse_family.value_or(queue_family),
                                             copy_family.value_or(queue_family)}) {
    const bool has_two =
        family == queue_family ? needs_spare_queue : family == copy_family && copy_queues > 1;
    queues.push_back({.queueFamilyIndex = family,
                      .queueCount = has_two ? 2U : 1U,
                      .pQueuePriorities = priorities.data()});
  }
  return handle.createDevice(
      {.pNext = &features.get(),
       .queueCreateInfoCount = static_cast<std::uint32_t>(queues.size()),
       .pQueueCreateInfos = queues.data(),
       .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
       .ppEnabledExtensionNames = extensions.data()});
}

}  // namespace fusile::vulkan
