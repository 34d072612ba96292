# Only this library links MPI. It is a client of Fusile's public API.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "Building without fusile::mpi: install Open MPI or MPICH")
  return()
endif()

add_library(fusile_mpi SHARED array.cpp creation.cpp cuda_awareness.cpp environment.cpp exchange.cpp
  files.cpp group.cpp grouping.cpp products.cpp reductions.cpp rows.cpp scans.cpp sort.cpp views.cpp)
add_library(fusile::mpi ALIAS fusile_mpi)
target_link_libraries(fusile_mpi PUBLIC fusile::fusile MPI::MPI_CXX PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
target_precompile_headers(fusile_mpi PRIVATE <fmt/format.h> <fusile/fusile.hpp>)
set_target_properties(fusile_mpi PROPERTIES
  EXPORT_NAME mpi
  FUSILE_NO_LIFTING ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Clusters each have their own MPI, so the packages leave this out.
install(TARGETS fusile_mpi EXPORT fusile-mpi COMPONENT mpi)
install(EXPORT fusile-mpi NAMESPACE fusile:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/fusile
  COMPONENT mpi)
