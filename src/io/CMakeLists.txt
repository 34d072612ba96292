# Debian 12's CMake package for libzip names programs that libzip-dev does not install.
find_library(ZIP_LIBRARY zip REQUIRED)
target_link_libraries(fusile_objects PUBLIC ${ZIP_LIBRARY})
target_sources(fusile_objects PRIVATE files.cpp host_buffer.cpp names.cpp npy.cpp npy_contents.cpp
  npy_header.cpp npz.cpp zip_directory.cpp zip_reader.cpp zip_writer.cpp)
