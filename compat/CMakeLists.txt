# fusile::thrust offers Thrust's headers. Each only forwards to fusile_thrust/libcudacxx.hpp, which
# includes the rest, and for random and complex numbers to one more.
set(thrust_headers
  addressof adjacent_difference advance binary_search complex copy count device_allocator
  device_delete device_free device_malloc device_malloc_allocator device_new device_new_allocator
  device_ptr device_reference
  device_vector distance equal execution_policy extrema fill find for_each
  functional gather generate host_vector inner_product logical memory merge mismatch pair partition
  random reduce remove replace reverse scan scatter sequence set_operations shuffle sort swap
  system_error tabulate transform transform_reduce transform_scan tuple uninitialized_copy
  uninitialized_fill unique universal_vector version zip_function
  detail/config detail/raw_pointer_cast detail/raw_reference_cast detail/static_assert
  iterator/constant_iterator iterator/counting_iterator iterator/discard_iterator
  iterator/iterator_adaptor iterator/iterator_categories iterator/iterator_facade
  iterator/iterator_traits iterator/permutation_iterator iterator/reverse_iterator
  iterator/strided_iterator iterator/tabulate_output_iterator
  iterator/transform_input_output_iterator iterator/transform_iterator
  iterator/transform_output_iterator iterator/zip_iterator
  random/discard_block_engine random/linear_congruential_engine
  random/linear_feedback_shift_engine random/normal_distribution
  random/subtract_with_carry_engine random/uniform_int_distribution
  random/uniform_real_distribution random/xor_combine_engine
  system/cpp/execution_policy system/cuda/execution_policy system/omp/execution_policy
  system/system_error system/tbb/execution_policy
  system/cpp/vector system/cuda/vector system/omp/vector system/tbb/vector)

foreach(header ${thrust_headers})
  set(content "#pragma once\n\n#include <fusile_thrust/libcudacxx.hpp>\n")
  if(header MATCHES "^(random|complex)")
    string(APPEND content "#include <fusile_thrust/${CMAKE_MATCH_1}.hpp>\n")
  endif()
  file(CONFIGURE OUTPUT include/thrust/${header}.h CONTENT "${content}")
endforeach()

# The parts of libcu++ that Thrust programs use are the standard library's.
foreach(header atomic cmath functional iterator type_traits utility
    std/algorithm std/array std/atomic std/bit std/cassert std/cfloat std/chrono std/climits
    std/cmath std/complex std/concepts std/cstddef std/cstdint std/cstdlib std/cstring
    std/functional std/iterator std/limits std/mdspan std/numbers std/numeric std/optional
    std/ranges std/span std/tuple std/type_traits std/utility std/variant)
  cmake_path(GET header FILENAME standard)
  if(standard STREQUAL mdspan)
    set(standard fusile_thrust/mdspan.hpp)
  endif()
  file(CONFIGURE OUTPUT include/cuda/${header}
    CONTENT "#pragma once\n\n#include <${standard}>\n\n#include <fusile_thrust/libcudacxx.hpp>\n")
endforeach()

file(CONFIGURE OUTPUT include/cuda/__cccl_config
  CONTENT "#pragma once\n\n#include <fusile_thrust/macros.hpp>\n")

# configure_driver(OUTPUT HEADER_FOLDERS LIBRARY_FOLDER): the folders are words for the shell.
function(configure_driver output header_folders library_folder)
  configure_file(fusile-c++.in ${output} @ONLY FILE_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

configure_driver(${PROJECT_BINARY_DIR}/bin/fusile-c++
  "'${PROJECT_SOURCE_DIR}/include' '${CMAKE_CURRENT_SOURCE_DIR}' '${CMAKE_CURRENT_BINARY_DIR}/include'"
  [["$here/../lib"]])
foreach(folder INCLUDEDIR LIBDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder} BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
    OUTPUT_VARIABLE to_${folder})
endforeach()
configure_driver(fusile-c++ "\"$here/${to_INCLUDEDIR}\"{,/fusile/compat}" "\"$here/${to_LIBDIR}\"")
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/fusile-c++ TYPE BIN)

add_library(fusile_thrust INTERFACE)
add_library(fusile::thrust ALIAS fusile_thrust)
target_include_directories(fusile_thrust INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/fusile/compat>)
target_link_libraries(fusile_thrust INTERFACE fusile::fusile)

set_target_properties(fusile_thrust PROPERTIES EXPORT_NAME thrust)
install(TARGETS fusile_thrust EXPORT fusile)
install(DIRECTORY fusile_thrust ${CMAKE_CURRENT_BINARY_DIR}/include/thrust
  ${CMAKE_CURRENT_BINARY_DIR}/include/cuda DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/fusile/compat)
