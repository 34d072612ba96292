find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(CUDAToolkit REQUIRED)  # Only for Thrust's headers.

set(FUSILE_OPENMP_PEERS_ARCH native CACHE STRING "The -march of the OpenMP peers")

set(loops algorithm_loops.cpp array_loops.cpp loops.cpp program_loops.cpp sort_loops.cpp)
set_source_files_properties(${loops} PROPERTIES COMPILE_OPTIONS -ffast-math)
set(sources peers.cu ${thrust_peers})
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
add_library(fusile_openmp_peers STATIC ${sources} ${loops})
target_compile_options(fusile_openmp_peers PRIVATE
  -O3 -march=${FUSILE_OPENMP_PEERS_ARCH} -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(fusile_openmp_peers PRIVATE -mprefer-vector-width=512)
endif()
# Without nvcc, Thrust has no inner namespace, and its symbols would be those of Fusile's Thrust headers.
target_compile_definitions(fusile_openmp_peers
  PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP
    "THRUST_NS_PREFIX=inline namespace peer {" "THRUST_NS_POSTFIX=}" THRUST_NS_QUALIFIER=::peer::thrust
  INTERFACE FUSILE_OPENMP_PEERS)
target_include_directories(fusile_openmp_peers SYSTEM PRIVATE
  ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_INCLUDE_DIRS}/cccl)
target_link_libraries(fusile_openmp_peers PRIVATE OpenMP::OpenMP_CXX)
