if(NOT TARGET fusile::mpi)
  return()
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(fusile-mpi-tests main.cpp agreement_test.cpp faults_test.cpp traffic_test.cpp)
target_link_libraries(fusile-mpi-tests PRIVATE fusile::mpi fusile-test-support)
target_precompile_headers(fusile-mpi-tests PRIVATE <gmock/gmock.h> <fusile/mpi.hpp>)

# Open MPI otherwise refuses to run as root, or with more ranks than cores.
set(any_machine OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

# add_mpi_test(NAME RANKS DEVICE COMMAND...)
function(add_mpi_test name ranks device)
  add_test(NAME mpi.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_tests_properties(mpi.${name} PROPERTIES TIMEOUT 900 PROCESSORS 2 ENVIRONMENT
    "${kernel_cache};${any_machine};FUSILE_DEVICE=${device};VK_DRIVER_FILES=${system_lavapipe}")
endfunction()

foreach(ranks 1 2 3 4)
  add_mpi_test(cpu_${ranks} ${ranks} cpu $<TARGET_FILE:fusile-mpi-tests>)
endforeach()
add_mpi_test(lavapipe_2 2 c0 $<TARGET_FILE:fusile-mpi-tests> --gtest_filter=Faults.*:Traffic.*)
add_mpi_test(early_end 3 cpu $<TARGET_FILE:fusile-mpi-tests> --gtest_also_run_disabled_tests
  --gtest_filter=*EndsEarly*)
add_mpi_test(bench 2 cpu $<TARGET_FILE:fusile-mpi-bench> 65536)

add_test(NAME mpi.large CONFIGURATIONS large COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
  $<TARGET_FILE:fusile-mpi-tests> --gtest_also_run_disabled_tests --gtest_filter=*Gibibytes*)
set_tests_properties(mpi.large PROPERTIES LABELS large RUN_SERIAL ON
  ENVIRONMENT "${kernel_cache};${any_machine}")
