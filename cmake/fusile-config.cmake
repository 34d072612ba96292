# The library's own dependencies are all private.
include(${CMAKE_CURRENT_LIST_DIR}/fusile-targets.cmake)

# fusile::mpi is there if it was built, and if this project finds an MPI too.
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/fusile-mpi.cmake)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/fusile-mpi.cmake)
  endif()
endif()
if(fusile_FIND_REQUIRED_mpi AND NOT TARGET fusile::mpi)
  set(fusile_FOUND FALSE)
  set(fusile_NOT_FOUND_MESSAGE "fusile::mpi needs an MPI, both here and where Fusile was built")
endif()
