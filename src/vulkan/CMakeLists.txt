# The loader is found at run time, so the build needs only Vulkan's headers.
find_path(FUSILE_VULKAN_INCLUDE_DIR vulkan/vulkan_raii.hpp HINTS ENV VULKAN_SDK PATH_SUFFIXES include
  DOC "The folder that holds vulkan/vulkan_raii.hpp; OFF leaves Vulkan out")
if(FUSILE_VULKAN_INCLUDE_DIR)
  find_package(glslang CONFIG QUIET HINTS ENV VULKAN_SDK)
endif()
if(NOT TARGET glslang::glslang-default-resource-limits)
  message(STATUS "Building without Vulkan: install its headers, and glslang 12 or later")
  target_sources(fusile_objects PRIVATE absent.cpp)
  return()
endif()
set(FUSILE_WITH_VULKAN ON PARENT_SCOPE)

target_sources(fusile_objects PRIVATE adapter.cpp backend.cpp command_ring.cpp compiler.cpp
  copy_ring.cpp device.cpp driver.cpp idle_guard.cpp spirv.cpp timeline.cpp traits.cpp trial.cpp)
target_include_directories(fusile_objects SYSTEM PRIVATE ${FUSILE_VULKAN_INCLUDE_DIR})
target_link_libraries(fusile_objects PRIVATE glslang::glslang glslang::SPIRV
  glslang::glslang-default-resource-limits)
fusile_embed(fusile_objects prelude.glsl)

# glslang is built without type information, which this check of UndefinedBehaviorSanitizer needs.
set_source_files_properties(compiler.cpp TARGET_DIRECTORY fusile_objects PROPERTIES
  COMPILE_OPTIONS -fno-sanitize=vptr)
