# The library's target is called fusile already.
add_executable(fusile-cli cache.cpp check.cpp devices.cpp main.cpp self_tests.cpp)
set_target_properties(fusile-cli PROPERTIES OUTPUT_NAME fusile)
target_compile_definitions(fusile-cli PRIVATE FUSILE_VERSION="${PROJECT_VERSION}"
  FUSILE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(fusile-cli PRIVATE fusile::fusile CLI11::CLI11 fmt::fmt)
install(TARGETS fusile-cli)
