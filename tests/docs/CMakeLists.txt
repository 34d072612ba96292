set(headers $<TARGET_PROPERTY:fusile_thrust,INTERFACE_INCLUDE_DIRECTORIES>)
if(TARGET fusile::mpi)
  list(APPEND headers $<TARGET_PROPERTY:fusile_mpi,INCLUDE_DIRECTORIES>)
endif()
add_test(NAME docs.snippets COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/snippets.sh
  ${CMAKE_CXX_COMPILER} -DOMPI_SKIP_MPICXX "-I$<JOIN:${headers},;-I>" COMMAND_EXPAND_LISTS)
