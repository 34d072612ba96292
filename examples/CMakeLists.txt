foreach(example
    arithmetic asian_option describe group_by heat k_means mandelbrot norm out_of_core pagerank
    principal_components random_matrix saxpy spectral tour variance)
  string(REPLACE _ - name fusile-${example})
  add_executable(${name} ${example}.cpp)
  target_link_libraries(${name} PRIVATE fusile::fusile fmt::fmt)
endforeach()

if(FUSILE_CUDA_EXAMPLE)
  add_executable(fusile-cuda-interop cuda_interop.cu)
  # CMake knows nvcc's flag for C++20 only from 3.25.2.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  target_link_libraries(fusile-cuda-interop PRIVATE fusile::fusile)
endif()
