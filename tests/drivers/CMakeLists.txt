# Drivers that misreport or fail, through libraries that the tests put in front of the real ones.
add_executable(fusile-drivers-tests vulkan_test.cpp)
target_link_libraries(fusile-drivers-tests PRIVATE fusile-test-support ${CMAKE_DL_LIBS})
target_precompile_headers(fusile-drivers-tests REUSE_FROM fusile-test-support)

# add_stand_in(NAME SOURCE FILE...): a library with these file names, in a folder of its own. The
# tests know that folder as the macro NAME.
function(add_stand_in name source)
  string(TOLOWER ${name} target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target})
  add_library(${target} MODULE ${source})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}$<0:>)
  file(MAKE_DIRECTORY ${folder})
  foreach(file IN LISTS ARGN)
    file(CREATE_LINK lib${target}.so ${folder}/${file} SYMBOLIC)
  endforeach()
  add_dependencies(fusile-drivers-tests ${target})
  set_property(SOURCE vulkan_test.cpp cuda_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS
    ${name}="${folder}")
endfunction()

add_library(fusile-posing-vulkan MODULE posing_vulkan.cpp)
target_include_directories(fusile-posing-vulkan SYSTEM PRIVATE ${FUSILE_VULKAN_INCLUDE_DIR})
target_link_libraries(fusile-posing-vulkan PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(fusile-drivers-tests fusile-posing-vulkan)
target_compile_definitions(fusile-drivers-tests PRIVATE FUSILE_POSES="${pose_folder}")

# The loader hides a driver that is only a portability subset, unless a program asks for those.
foreach(pose ${gpu_poses} sparse plain)
  file(GENERATE OUTPUT ${pose}.json CONTENT "{\"file_format_version\": \"1.0.1\", \"ICD\": {
    \"library_path\": \"$<TARGET_FILE:fusile-posing-vulkan>\", \"api_version\": \"1.3.0\",
    \"is_portability_driver\": $<IF:$<STREQUAL:${pose},apple>,true,false>}}\n")
endforeach()

# The quick part of the poses: one test of each kind of kernel. Only the old lavapipe can run all of
# them in 16 lanes, which is what Intel's GPUs are asked for. Its cache ignores the width.
add_executable(fusile-self-tests IMPORTED)
set_property(TARGET fusile-self-tests PROPERTY IMPORTED_LOCATION
  ${CMAKE_CURRENT_SOURCE_DIR}/self-test.sh)
foreach(pose IN LISTS gpu_poses)
  set(icd ${system_lavapipe})
  set(settings LP_NATIVE_VECTOR_WIDTH=512 MESA_SHADER_CACHE_DISABLE=true)
  if(FUSILE_EXTRA_LAVAPIPE AND NOT pose STREQUAL intel)
    set(icd ${FUSILE_EXTRA_LAVAPIPE})
    set(settings "")
  endif()
  add_pose_test(self as_${pose} ${pose} ${icd} ENVIRONMENT FUSILE_CLI=$<TARGET_FILE:fusile-cli>
    ${settings})
endforeach()

if(EXISTS "${FUSILE_CUDA_INCLUDE_DIR}/cuda.h")
  add_stand_in(FUSILE_FAKE_CUDA fake_cuda.cpp libcuda.so.1 libnvrtc.so.12 libcublas.so.12
    libnvrtc-builtins.so.12.4)
  target_include_directories(fusile_fake_cuda SYSTEM PRIVATE ${FUSILE_CUDA_INCLUDE_DIR})
  target_sources(fusile-drivers-tests PRIVATE cuda_test.cpp)
endif()

function(add_driver_tests name icd)
  add_device_test(drivers ${name} c0 ${icd})
  pose_over(drivers.${name} ${icd})

  # Told that the processor lacks AVX-512, lavapipe rounds f64 through integers on any machine.
  add_device_test(results ${name}_without_avx512 c0 ${icd})
  set_property(TEST results.${name}_without_avx512 APPEND PROPERTY ENVIRONMENT
    GALLIUM_OVERRIDE_CPU_CAPS=avx GTEST_FILTER=Accuracy.Rounding*:Accuracy.FunctionsOfTwoNumbers)
endfunction()

add_driver_tests(lavapipe "${system_lavapipe}")
if(FUSILE_EXTRA_LAVAPIPE)
  add_driver_tests(extra_lavapipe ${FUSILE_EXTRA_LAVAPIPE})
endif()
