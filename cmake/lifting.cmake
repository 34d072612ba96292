# The project's own programs with ordinary functors are compiled by fusile-c++, whichever compiler
# builds the rest.
find_program(FUSILE_CLANG NAMES clang++-19 clang++-20 clang++-21 clang++-22 clang++-18 clang++-17
  clang++-16 DOC "The clang++ that compiles the tests and the benchmark of ordinary functors")
if(APPLE)
  message(STATUS "Building without the programs that lift functors: lifting needs ELF")
  set(FUSILE_CLANG OFF)
elseif(NOT FUSILE_CLANG)
  message(STATUS "Building without the programs that lift functors: install clang 16 or later")
endif()

# add_lifted_sources(TARGET SOURCES file... OPTIONS option...)
function(add_lifted_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;OPTIONS")
  if(FUSILE_WERROR)
    list(APPEND given_OPTIONS -Werror)
  endif()
  foreach(source ${given_SOURCES})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.lifted.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${CMAKE_COMMAND} -E env FUSILE_CLANG=${FUSILE_CLANG} ${PROJECT_BINARY_DIR}/bin/fusile-c++
        -Wall -Wno-deprecated-declarations -fPIE -ffp-contract=off -I${CMAKE_CURRENT_SOURCE_DIR}
        ${given_OPTIONS} -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source} ${PROJECT_BINARY_DIR}/bin/fusile-c++ DEPFILE ${object}.d VERBATIM)
    target_sources(${target} PRIVATE ${object})
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} is_generated)
    if(source MATCHES "\\.cpp$" AND NOT is_generated)
      list(APPEND written ${source})
    endif()
  endforeach()

  if(NOT written)
    return()
  endif()
  # This is never built. It puts the files among the compile commands, where linters look.
  add_library(${target}-lifted OBJECT EXCLUDE_FROM_ALL ${written})
  target_link_libraries(${target}-lifted PRIVATE fusile::thrust)
  target_compile_definitions(${target}-lifted PRIVATE FUSILE_LIFTS FUSILE_DECLARES_VECTOR_TYPES)
  target_compile_options(${target}-lifted PRIVATE ${given_OPTIONS})
endfunction()
