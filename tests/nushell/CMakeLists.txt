if(NOT TARGET nu_plugin_vulkan_matrix)
  return()
endif()

set(FUSILE_NUSHELL "" CACHE FILEPATH "Nushell 0.115.1, which drives the plugin's tests")
set(FUSILE_OLDER_NUSHELL "" CACHE FILEPATH "Nushell 0.114.1, in which the plugin must load too")

add_executable(fusile-nushell-tests IMPORTED)
set_property(TARGET fusile-nushell-tests PROPERTY IMPORTED_LOCATION ${CMAKE_CURRENT_SOURCE_DIR}/run.sh)

add_device_test(nushell lavapipe c0 ${system_lavapipe})
add_device_test(nushell cpu cpu)
add_device_test(nushell gpus gpus)
set(programs NUSHELL=${FUSILE_NUSHELL} OLDER_NUSHELL=${FUSILE_OLDER_NUSHELL}
  PLUGIN=$<TARGET_FILE:nu_plugin_vulkan_matrix>)
set_property(TEST nushell.lavapipe nushell.cpu nushell.gpus APPEND PROPERTY ENVIRONMENT ${programs})
add_under_each_pose(nushell ${programs})
