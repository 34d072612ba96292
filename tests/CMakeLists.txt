find_package(GTest REQUIRED)

set(FUSILE_EXTRA_LAVAPIPE "" CACHE FILEPATH "The ICD file of a second lavapipe to test on")
file(GLOB system_lavapipe /usr/share/vulkan/icd.d/lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json
  /usr/share/vulkan/icd.d/lvp_icd.json)
set(kernel_cache FUSILE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernel-cache)

# Tests compute on devices, so optimising them would only slow the build.
add_compile_options(-O0)
add_compile_definitions(FUSILE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

add_library(fusile-test-support STATIC
  support/checks.cpp support/child_process.cpp support/mirrored.cpp support/reference.cpp)
target_include_directories(fusile-test-support PUBLIC support)
target_link_libraries(fusile-test-support PUBLIC fusile::fusile GTest::gmock_main)
target_precompile_headers(fusile-test-support PRIVATE <gmock/gmock.h>)

# add_device_test(SUITE NAME DEVICE [ICD]): one suite on one device; see on-device.sh.
function(add_device_test suite name device)
  # The dearest tests start first, so that no core waits for one at the end.
  set(cost 100)
  if(device STREQUAL c0)
    set(cost 200)
  endif()
  add_test(NAME ${suite}.${name} COMMAND bash ${PROJECT_SOURCE_DIR}/tests/on-device.sh
    $<TARGET_FILE:fusile-cli> $<TARGET_FILE:fusile-${suite}-tests> ${device} ${ARGN})
  set_tests_properties(${suite}.${name} PROPERTIES
    SKIP_RETURN_CODE 77
    TIMEOUT 1200
    COST ${cost}
    FAIL_REGULAR_EXPRESSION "Validation (Error|Warning);VUID-"
    ENVIRONMENT ${kernel_cache})
endfunction()

include(drivers/poses.cmake)

# Each folder is one body of tests through the public API, run on every kind of device.
foreach(suite arrays vectors algorithms random matrices faults results allocation loops)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(fusile-${suite}-tests ${sources})
  target_link_libraries(fusile-${suite}-tests PRIVATE fusile-test-support)
  target_precompile_headers(fusile-${suite}-tests REUSE_FROM fusile-test-support)

  add_device_test(${suite} lavapipe c0 ${system_lavapipe})
  if(FUSILE_EXTRA_LAVAPIPE)
    add_device_test(${suite} extra_lavapipe c0 ${FUSILE_EXTRA_LAVAPIPE})
  endif()
  add_device_test(${suite} cpu cpu)
  add_device_test(${suite} gpus gpus)
  add_under_each_pose(${suite})
endforeach()

# Lavapipe's subgroups have a lane for each 32 bits of its vectors, which have 256 unless it is told.
set(subgroup_tests Subgroups.* Scan.KeepsTheOrder* Compact.CopyIf* Partition.IsStable*
  Sort.IsStableFor*)
list(JOIN subgroup_tests : subgroup_tests)
function(add_subgroup_tests name icd)
  foreach(lanes 4 16)
    math(EXPR bits "32 * ${lanes}")
    add_device_test(algorithms ${name}_${lanes}_lanes c0 ${icd})
    set_property(TEST algorithms.${name}_${lanes}_lanes APPEND PROPERTY ENVIRONMENT
      LP_NATIVE_VECTOR_WIDTH=${bits} GTEST_FILTER=${subgroup_tests})
  endforeach()
endfunction()

add_subgroup_tests(lavapipe "${system_lavapipe}")
if(FUSILE_EXTRA_LAVAPIPE)
  add_subgroup_tests(extra_lavapipe ${FUSILE_EXTRA_LAVAPIPE})
endif()

# f64 in software, as on GPUs that have none.
add_device_test(results emulated_f64 c0 ${system_lavapipe})
set_property(TEST results.emulated_f64 APPEND PROPERTY ENVIRONMENT
  FUSILE_F64=emulated GTEST_FILTER=EmulatedF64.*)

find_package(nlohmann_json REQUIRED)
target_link_libraries(fusile-arrays-tests PRIVATE nlohmann_json::nlohmann_json)

find_package(rapidcheck REQUIRED)
target_link_libraries(fusile-results-tests PRIVATE rapidcheck)

# Arrays of several gibibytes. They run only on request: ctest -C large -L large.
add_executable(fusile-large-tests large/large_test.cpp)
target_link_libraries(fusile-large-tests PRIVATE fusile-test-support)
target_precompile_headers(fusile-large-tests REUSE_FROM fusile-test-support)
foreach(device cpu gpus)
  add_test(NAME large.${device} CONFIGURATIONS large COMMAND bash
    ${CMAKE_CURRENT_SOURCE_DIR}/on-device.sh $<TARGET_FILE:fusile-cli>
    $<TARGET_FILE:fusile-large-tests> ${device})
  set_tests_properties(large.${device} PROPERTIES
    LABELS large SKIP_RETURN_CODE 77 RUN_SERIAL ON ENVIRONMENT ${kernel_cache})
endforeach()

# Tests of the inner layers.
file(GLOB sources CONFIGURE_DEPENDS inner/*.cpp)
add_executable(fusile-inner-tests ${sources} support/child_process.cpp loops/random_loop.cpp)
target_link_libraries(fusile-inner-tests PRIVATE fusile_objects GTest::gmock_main)
target_precompile_headers(fusile-inner-tests PRIVATE <gmock/gmock.h>)
foreach(suite loops inner)
  target_link_libraries(fusile-${suite}-tests PRIVATE fusile_loop_programs)
endforeach()
add_test(NAME inner COMMAND fusile-inner-tests)
set_tests_properties(inner PROPERTIES TIMEOUT 600 ENVIRONMENT ${kernel_cache})
set(FUSILE_OLDER_CUDA "" CACHE PATH "The prefix of an NVRTC 12, for GPUs that later ones dropped")
if(FUSILE_OLDER_CUDA)
  set_property(TEST inner APPEND PROPERTY ENVIRONMENT CUDA_HOME=${FUSILE_OLDER_CUDA})
endif()

add_test(NAME inner.forgotten_kind COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/inner/forgotten_kind.sh
  ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR})

add_subdirectory(arrays/compile_errors)
add_subdirectory(clients)
add_subdirectory(compat)
add_subdirectory(lifting)
add_subdirectory(nushell)
add_subdirectory(drivers)
add_subdirectory(spills)
add_subdirectory(interop)
add_subdirectory(mpi)
add_subdirectory(docs)

# Whichever the compiler, only tests/lifting lifts. The others check what happens without it.
foreach(folder . compat drivers spills interop mpi clients)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY FUSILE_NO_LIFTING ON)
endforeach()
