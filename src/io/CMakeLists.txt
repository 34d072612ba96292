target_sources(fusile_objects PRIVATE files.cpp host_buffer.cpp names.cpp npy.cpp npy_contents.cpp
  npy_header.cpp npy_rows.cpp npz.cpp)

# Debian 12's CMake package for libzip names programs that libzip-dev does not install.
find_library(ZIP_LIBRARY zip)
find_path(ZIP_INCLUDE_DIR zip.h)
if(NOT ZIP_LIBRARY OR NOT ZIP_INCLUDE_DIR)
  message(STATUS "Building without .npz files: install libzip")
  target_sources(fusile_objects PRIVATE zip_absent.cpp)
  return()
endif()

target_sources(fusile_objects PRIVATE zip_directory.cpp zip_reader.cpp zip_writer.cpp)
target_include_directories(fusile_objects SYSTEM PRIVATE ${ZIP_INCLUDE_DIR})
target_link_libraries(fusile_objects PUBLIC ${ZIP_LIBRARY})
