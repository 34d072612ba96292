add_executable(fusile-bench
  array_workloads.cpp host_costs.cpp host_inputs.cpp main.cpp measure.cpp options.cpp report.cpp workload.cpp)
target_sources(fusile-bench PRIVATE algorithm_checks.cpp algorithm_workloads.cpp f64_workloads.cpp)
target_sources(fusile-bench PRIVATE product_workloads.cpp program_workloads.cpp random_workloads.cpp)
target_sources(fusile-bench PRIVATE functors/table.cpp loops/table.cpp openblas_peers.cpp streaming.cpp)
target_sources(fusile-bench PRIVATE everyday/algorithm_workloads.cpp everyday/fusion_workloads.cpp
  everyday/inputs.cpp everyday/table.cpp everyday/toolbox_workloads.cpp)
if(FUSILE_CLANG)
  add_lifted_sources(fusile-bench SOURCES functors/programs.cu)
  set_source_files_properties(functors/table.cpp PROPERTIES COMPILE_DEFINITIONS FUSILE_LIFTED_PROGRAMS)
endif()

# The tests count what these cost. Some of them link the library's objects, so this links nothing.
add_library(fusile_loop_programs OBJECT loops/everyday_loops.cpp loops/row_loops.cpp)
target_include_directories(fusile_loop_programs PUBLIC .
  PRIVATE $<TARGET_PROPERTY:fusile::fusile,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_features(fusile_loop_programs PRIVATE cxx_std_20)
target_link_libraries(fusile-bench PRIVATE fusile_loop_programs)

find_package(TBB REQUIRED)
target_link_libraries(fusile-bench PRIVATE fusile::fusile CLI11::CLI11 fmt::fmt TBB::tbb Threads::Threads)
install(TARGETS fusile-bench)

if(TARGET fusile::mpi)
  add_executable(fusile-mpi-bench mpi/jobs.cpp mpi/main.cpp)
  target_link_libraries(fusile-mpi-bench PRIVATE fusile::mpi fmt::fmt)
  set_source_files_properties(mpi/jobs.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
endif()

set(thrust_peers algorithm_peers.cu array_peers.cu program_peers.cu)
list(TRANSFORM thrust_peers PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/thrust/)

option(FUSILE_OPENMP_PEERS "Build the benchmark's OpenMP peers: Thrust's, and loops by hand" OFF)
if(FUSILE_OPENMP_PEERS)
  add_subdirectory(openmp)
  target_link_libraries(fusile-bench PRIVATE fusile_openmp_peers)
endif()

if(FUSILE_CUDA_PEERS)
  set(CMAKE_CUDA_STANDARD 17)  # CMake knows nvcc's flag for C++20 only from 3.25.2.
  find_package(CUDAToolkit REQUIRED)

  add_library(fusile_cuda_peers STATIC ${thrust_peers} cuda/cub_peers.cu cuda/peers.cu)
  target_sources(fusile_cuda_peers PRIVATE
    cuda/product_peers.cu cuda/random_peers.cu cuda/reduction_peers.cu functors/programs.cu)
  target_compile_options(fusile_cuda_peers PRIVATE -O3 --extended-lambda)
  target_compile_definitions(fusile_cuda_peers INTERFACE FUSILE_CUDA_PEERS)
  target_link_libraries(fusile_cuda_peers PRIVATE CUDA::cublas CUDA::curand CUDA::cudart_static)
  target_link_libraries(fusile-bench PRIVATE fusile_cuda_peers)

  # cuRAND is too large to carry along, so look for it where toolkits are installed too.
  foreach(rpath BUILD_RPATH INSTALL_RPATH)
    set_property(TARGET fusile-bench APPEND PROPERTY ${rpath}
      ${CUDAToolkit_LIBRARY_DIR} /usr/local/cuda/lib64 /usr/local/cuda/lib)
  endforeach()
endif()
