# add_cases(SUITE SCRIPT CASE...): each case is a function of the same name in the script.
function(add_cases suite script)
  set(environment
    BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND}
    CXX=${CMAKE_CXX_COMPILER} LIBDIR=${CMAKE_INSTALL_LIBDIR} VERSION=${PROJECT_VERSION}
    FUSILE_DEVICE=cpu FUSILE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernel-cache)
  foreach(case IN LISTS ARGN)
    add_test(NAME ${suite}.${case} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${case})
    set_tests_properties(${suite}.${case} PROPERTIES
      ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

add_cases(cli cli.sh help version bad_usage devices without_drivers unknown_device
  check check_unknown_device check_reports_failures cache cache_folders)
add_cases(packaging packaging.sh exports moved_install lifting_from_moved_install subproject packages)
add_cases(clients cases.sh
  tour
  describe_columns describe_other_ranks describe_nan describe_every_sample describe_one_pass
  describe_bad_input
  random_matrix asian_option
  example_arithmetic example_saxpy example_norm example_variance example_group_by example_k_means
  example_heat example_mandelbrot example_pagerank example_principal_components
  example_out_of_core example_spectral thrust_program
  bench_table bench_filters bench_loops bench_everyday bench_toolbox bench_bad_usage)

# The benchmark's figures rest on its check, which must be able to fail.
add_executable(fusile-measure-tests measure_test.cpp ${PROJECT_SOURCE_DIR}/bench/measure.cpp)
target_include_directories(fusile-measure-tests PRIVATE ${PROJECT_SOURCE_DIR}/bench)
find_package(TBB REQUIRED)
target_link_libraries(fusile-measure-tests PRIVATE fmt::fmt TBB::tbb Threads::Threads GTest::gmock_main)
add_test(NAME clients.bench_check COMMAND fusile-measure-tests)

# So must the comparisons of `fusile check`.
add_executable(fusile-expect-tests expect_test.cpp)
target_include_directories(fusile-expect-tests PRIVATE ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(fusile-expect-tests PRIVATE fmt::fmt GTest::gmock_main)
add_test(NAME cli.comparisons COMMAND fusile-expect-tests)
