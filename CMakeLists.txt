cmake_minimum_required(VERSION 3.22)
project(fusile VERSION 0.2.0 DESCRIPTION "Fused arrays on CUDA, Vulkan and the CPU" LANGUAGES C CXX)

include(GNUInstallDirs)
include(cmake/embed.cmake)
include(cmake/exports.cmake)

option(FUSILE_WERROR "Treat compiler warnings as errors" OFF)
option(FUSILE_CUDA_PEERS "Build the benchmark's Thrust, CUB and cuRAND peers (needs nvcc)" OFF)
option(FUSILE_CUDA_EXAMPLE "Build the example with a hand-written CUDA kernel (needs nvcc)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(APPLE)
  set(CMAKE_INSTALL_RPATH "@loader_path/../${CMAKE_INSTALL_LIBDIR}")
else()
  set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
endif()

# These settings of a parent project would hide the API, clash names, or change results.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_VISIBILITY_PRESET default)
  set(CMAKE_UNITY_BUILD OFF)
  add_compile_options(-fno-fast-math)
endif()

# The kernels do the arithmetic, so -O3 would only slow the build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Aggregates here give their members defaults on purpose, hence the one warning that is off.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${FUSILE_WERROR}>>:-Werror>")

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(src)
add_subdirectory(compat)
add_subdirectory(mpi)
include(cmake/install.cmake)

# A parent project gets the library alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

if(FUSILE_CUDA_PEERS OR FUSILE_CUDA_EXAMPLE)
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs that nvcc compiles for")
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
endif()

include(cmake/lifting.cmake)
add_subdirectory(nushell)
add_subdirectory(examples)
find_package(CLI11 QUIET)
if(CLI11_FOUND)
  add_subdirectory(cli)
  add_subdirectory(bench)
else()
  message(STATUS "Building without the programs fusile and fusile-bench: install CLI11")
endif()
include(cmake/package.cmake)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  find_package(GTest CONFIG QUIET)
  if(TARGET GTest::gmock_main AND CLI11_FOUND AND NOT APPLE)
    enable_testing()
    add_subdirectory(tests)
  else()
    message(STATUS "Building without the tests: they need Linux, GoogleTest, GoogleMock and CLI11")
  endif()
endif()
