# What scripts/spills runs.
if(NOT FUSILE_WITH_VULKAN)
  return()
endif()

add_executable(fusile-spills main.cpp workloads.cpp ../inner/dry_device.cpp)
target_link_libraries(fusile-spills PRIVATE fusile_objects GTest::gtest)
target_compile_definitions(fusile-spills PRIVATE
  FUSILE_KERNELS="${PROJECT_SOURCE_DIR}/src/gpu/kernels")

find_library(FUSILE_REAL_VULKAN libvulkan.so.1 REQUIRED)
add_library(fusile_reporting_vulkan MODULE reporting_vulkan.cpp)
set_target_properties(fusile_reporting_vulkan PROPERTIES
  OUTPUT_NAME vulkan SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}$<0:>)
target_include_directories(fusile_reporting_vulkan SYSTEM PRIVATE ${FUSILE_VULKAN_INCLUDE_DIR})
target_compile_definitions(fusile_reporting_vulkan PRIVATE
  FUSILE_REAL_VULKAN="${FUSILE_REAL_VULKAN}")
target_link_libraries(fusile_reporting_vulkan PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(fusile-spills fusile_reporting_vulkan)
