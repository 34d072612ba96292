# Lavapipe behind posing_vulkan.cpp, which reports it as each of these GPUs.
set(gpu_poses intel amd apple adreno)
set(pose_folder ${CMAKE_CURRENT_BINARY_DIR}/drivers)

# pose_over(TEST ICD): the driver in that file runs the kernels of the test's poses.
function(pose_over test icd)
  file(READ ${icd} manifest)
  string(JSON library GET "${manifest}" ICD library_path)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT POSE_LIBRARY=${library})
endfunction()

# add_pose_test(SUITE NAME POSE ICD [ONLY_ON_REQUEST] [ENVIRONMENT VARIABLE=VALUE...])
function(add_pose_test suite name pose icd)
  cmake_parse_arguments(PARSE_ARGV 4 given ONLY_ON_REQUEST "" ENVIRONMENT)
  if(given_ONLY_ON_REQUEST)
    add_device_test(${suite} ${name} c0 ${pose_folder}/${pose}.json CONFIGURATIONS poses)
    set_property(TEST ${suite}.${name} PROPERTY LABELS poses)
  else()
    add_device_test(${suite} ${name} c0 ${pose_folder}/${pose}.json)
  endif()
  set_property(TEST ${suite}.${name} APPEND PROPERTY ENVIRONMENT POSE=${pose} ${given_ENVIRONMENT})
  pose_over(${suite}.${name} ${icd})
endfunction()

# add_under_each_pose(SUITE [VARIABLE=VALUE...]): a whole suite, for ctest -C poses -L poses. That
# takes the current lavapipe, since a pose hides that the old one cuts loops short.
function(add_under_each_pose suite)
  if(FUSILE_EXTRA_LAVAPIPE)
    foreach(pose IN LISTS gpu_poses)
      add_pose_test(${suite} as_${pose} ${pose} ${FUSILE_EXTRA_LAVAPIPE} ONLY_ON_REQUEST
        ENVIRONMENT ${ARGN})
    endforeach()
  endif()
endfunction()
