# fusile_limit_exports(TARGET SCRIPT): the shared library exports only what a version script names,
# leaves no symbol undefined, and stays loaded after dlclose.
function(fusile_limit_exports target script)
  if(NOT APPLE)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${script}"
      "LINKER:--no-undefined" "LINKER:-z,nodelete")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
    return()
  endif()

  # Apple's linker takes the same patterns as a list, and refuses undefined symbols by default. Its
  # loader never unloads a library that has thread-local variables, as this one does.
  file(READ ${script} text)
  string(REGEX MATCHALL "_Z[^;]+" patterns "${text}")
  list(JOIN patterns "\n_" patterns)
  set(list ${CMAKE_CURRENT_BINARY_DIR}/exports.txt)
  file(CONFIGURE OUTPUT ${list} CONTENT "_${patterns}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  target_link_options(${target} PRIVATE "LINKER:-exported_symbols_list,${list}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${list})
endfunction()
