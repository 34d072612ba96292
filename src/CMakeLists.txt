# The library's objects, which the shared library and the tests of its inner layers both link.
add_library(fusile_objects OBJECT backends.cpp)
set_target_properties(fusile_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(NOT APPLE)
  target_compile_options(fusile_objects PRIVATE -fno-semantic-interposition)
endif()
target_include_directories(fusile_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(fusile_objects PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

target_precompile_headers(fusile_objects PRIVATE <algorithm> <array> <complex> <functional> <memory>
  <optional> <span> <string> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

foreach(layer base graph math plan runtime ops algorithms lift random matrices signals
  gpu cuda vulkan cpu interop io)
  add_subdirectory(${layer})
endforeach()
set(FUSILE_WITH_VULKAN ${FUSILE_WITH_VULKAN} PARENT_SCOPE)

add_library(fusile SHARED)
if(NOT APPLE)
  target_sources(fusile PRIVATE runtime/exit_hooks.cpp)
endif()
target_include_directories(fusile PRIVATE .)
add_library(fusile::fusile ALIAS fusile)
# Its exit handlers and devices last as long as the process, so dlclose must leave it loaded.
fusile_limit_exports(fusile ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(fusile PRIVATE fusile_objects)
target_include_directories(fusile INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(fusile INTERFACE cxx_std_20)
# Under clang, functors are lifted; see docs/ordinary-functors.md. A target can opt out.
set(opts_out "$<BOOL:$<TARGET_PROPERTY:FUSILE_NO_LIFTING>>")
set(lifts "$<AND:$<COMPILE_LANG_AND_ID:CXX,Clang>,$<PLATFORM_ID:Linux>,$<NOT:${opts_out}>>")
target_compile_options(fusile INTERFACE "$<${lifts}:SHELL:-Xclang -fembed-bitcode=bitcode>")
target_compile_definitions(fusile INTERFACE "$<${lifts}:FUSILE_LIFTS>")
# The headers' templates call into the library, so any minor release may change its interface.
set_target_properties(fusile PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS fusile EXPORT fusile)
