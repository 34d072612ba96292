if(NOT FUSILE_CLANG)
  return()
endif()

add_executable(fusile-write-random-functors write_random_functors.cpp)
target_link_libraries(fusile-write-random-functors PRIVATE fmt::fmt)
set(random_tests ${CMAKE_CURRENT_BINARY_DIR}/random_test.cpp)
add_custom_command(OUTPUT ${random_tests} COMMAND fusile-write-random-functors 0 40 ${random_tests}
  DEPENDS fusile-write-random-functors)

add_executable(fusile-lifting-tests)
add_lifted_sources(fusile-lifting-tests
  SOURCES functors_test.cpp pointers_test.cpp structs_test.cpp other_file.cpp ${random_tests}
  OPTIONS -O0 -I${PROJECT_SOURCE_DIR}/tests/support)
target_link_libraries(fusile-lifting-tests PRIVATE fusile-test-support)
add_device_test(lifting cpu cpu)
add_device_test(lifting gpus gpus)
add_under_each_pose(lifting)
add_device_test(lifting lavapipe c0 ${system_lavapipe})
if(FUSILE_EXTRA_LAVAPIPE)
  add_device_test(lifting extra_lavapipe c0 ${FUSILE_EXTRA_LAVAPIPE})
endif()
