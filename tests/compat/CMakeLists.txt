add_executable(fusile-compat-tests agreement_test.cpp random_test.cpp spellings_test.cpp
  styles_test.cpp vectors_test.cpp)
target_link_libraries(fusile-compat-tests PRIVATE fusile::thrust fusile-test-support)
target_precompile_headers(fusile-compat-tests REUSE_FROM fusile-test-support)
add_device_test(compat cpu cpu)
add_device_test(compat gpus gpus)
add_device_test(compat lavapipe c0 ${system_lavapipe})
# The device forms have their own tests on lavapipe, where each kernel is slow to compile.
set_property(TEST compat.lavapipe APPEND PROPERTY ENVIRONMENT
  "GTEST_FILTER=-Agreement.*:Differential.*")
add_under_each_pose(compat "GTEST_FILTER=-Agreement.*:Differential.*")

# One table of calls with mixed types, built against each implementation of Thrust's interface.
set(tables differential/device_forms.cpp differential/host_forms.cpp
  differential/standard_library.cpp)
target_sources(fusile-compat-tests PRIVATE differential/differential_test.cpp ${tables})
set_source_files_properties(${tables} differential/real_thrust.cpp PROPERTIES
  COMPILE_OPTIONS -Wno-sign-compare)

# Only CUDA 13 has the folder cccl. Thrust 2 gives some totals other types.
find_path(FUSILE_REAL_THRUST_DIR thrust/version.h PATHS ${FUSILE_CUDA_INCLUDE_DIR}/cccl
  NO_DEFAULT_PATH DOC "The folder of Thrust 3's headers, which the tests compare results with")
if(FUSILE_REAL_THRUST_DIR)
  add_library(fusile-real-thrust OBJECT differential/real_thrust.cpp)
  target_include_directories(fusile-real-thrust SYSTEM PRIVATE
    ${FUSILE_REAL_THRUST_DIR} ${FUSILE_REAL_THRUST_DIR}/..)
  target_compile_features(fusile-real-thrust PRIVATE cxx_std_20)
  target_compile_definitions(fusile-real-thrust PRIVATE
    THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP THRUST_WRAPPED_NAMESPACE=real)
  target_link_libraries(fusile-compat-tests PRIVATE fusile-real-thrust)
  set_source_files_properties(differential/differential_test.cpp PROPERTIES
    COMPILE_DEFINITIONS FUSILE_HAS_REAL_THRUST)
endif()

# A program with nothing of Fusile's in it, which tests/clients runs.
add_executable(fusile-thrust-program weather.cpp)
target_link_libraries(fusile-thrust-program PRIVATE fusile::thrust)
