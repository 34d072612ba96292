find_path(MSGPACK_INCLUDE_DIR msgpack.hpp)
if(NOT MSGPACK_INCLUDE_DIR)
  message(STATUS "Building without the Nushell plugin: install msgpack-cxx")
  return()
endif()

add_executable(nu_plugin_vulkan_matrix
  call.cpp columns.cpp command.cpp main.cpp maths.cpp narrowing.cpp plugin.cpp store.cpp
  closure/block.cpp closure/collections.cpp closure/compiler.cpp closure/elements.cpp
  commands/arithmetic.cpp commands/arrangement.cpp commands/conversion.cpp commands/creation.cpp
  commands/files.cpp commands/linear_algebra.cpp commands/operators.cpp commands/reductions.cpp
  commands/series.cpp commands/session.cpp commands/tables.cpp
  protocol/codec.cpp protocol/connection.cpp protocol/item.cpp protocol/values.cpp)
target_include_directories(nu_plugin_vulkan_matrix PRIVATE .)
target_include_directories(nu_plugin_vulkan_matrix SYSTEM PRIVATE ${MSGPACK_INCLUDE_DIR})
target_compile_definitions(nu_plugin_vulkan_matrix PRIVATE
  MSGPACK_NO_BOOST FUSILE_VERSION="${PROJECT_VERSION}")
target_link_libraries(nu_plugin_vulkan_matrix PRIVATE fusile::fusile fmt::fmt Threads::Threads)
target_precompile_headers(nu_plugin_vulkan_matrix PRIVATE
  <algorithm> <condition_variable> <functional> <map> <memory> <mutex> <optional> <span> <string>
  <variant> <vector> <fmt/core.h>)
install(TARGETS nu_plugin_vulkan_matrix)

# What bench/nushell_transfers.nu measures the protocol by.
add_executable(nu_plugin_echo ../bench/nushell_echo.cpp protocol/codec.cpp protocol/item.cpp)
target_include_directories(nu_plugin_echo PRIVATE .)
target_include_directories(nu_plugin_echo SYSTEM PRIVATE ${MSGPACK_INCLUDE_DIR})
target_compile_definitions(nu_plugin_echo PRIVATE MSGPACK_NO_BOOST)
target_link_libraries(nu_plugin_echo PRIVATE fmt::fmt)
