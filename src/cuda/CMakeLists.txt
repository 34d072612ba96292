target_sources(fusile_objects PRIVATE backend.cpp)

# The driver and NVRTC are loaded at run time, so the build needs only their headers.
find_path(FUSILE_CUDA_INCLUDE_DIR nvrtc.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME ENV CONDA_PREFIX
  PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include
  DOC "The folder that holds cuda.h and nvrtc.h; OFF leaves CUDA out")
if(NOT EXISTS "${FUSILE_CUDA_INCLUDE_DIR}/cuda.h")
  message(STATUS "Building without CUDA: set FUSILE_CUDA_INCLUDE_DIR to the folder of cuda.h and nvrtc.h")
  target_sources(fusile_objects PRIVATE absent.cpp)
  return()
endif()

message(STATUS "Building with CUDA: ${FUSILE_CUDA_INCLUDE_DIR}")
target_sources(fusile_objects PRIVATE api.cpp compiler.cpp context.cpp cublas.cpp cusolver.cpp
  devices.cpp driver.cpp events.cpp nvtx.cpp sharing.cpp toolkit.cpp)
if(EXISTS "${FUSILE_CUDA_INCLUDE_DIR}/nvtx3/nvToolsExt.h")
  set_source_files_properties(nvtx.cpp TARGET_DIRECTORY fusile_objects PROPERTIES
    COMPILE_DEFINITIONS FUSILE_WITH_NVTX)
else()
  message(STATUS "Building without NVTX ranges: install NVTX's headers beside CUDA's")
endif()
cmake_path(SET toolkit NORMALIZE ${FUSILE_CUDA_INCLUDE_DIR}/..)
set_source_files_properties(toolkit.cpp TARGET_DIRECTORY fusile_objects PROPERTIES
  COMPILE_DEFINITIONS FUSILE_CUDA_TOOLKIT="${toolkit}")
target_include_directories(fusile_objects SYSTEM PRIVATE ${FUSILE_CUDA_INCLUDE_DIR})
target_compile_definitions(fusile_objects PUBLIC FUSILE_WITH_CUDA)
fusile_embed(fusile_objects prelude.cuh)
