target_sources(fusile_objects PRIVATE csv_cells.cpp csv_layout.cpp csv_load.cpp csv_rows.cpp
  csv_save.cpp files.cpp host_buffer.cpp names.cpp npy.cpp npy_contents.cpp npy_header.cpp
  npy_rows.cpp npz.cpp)

find_library(CSV_LIBRARY csv)
find_path(CSV_INCLUDE_DIR csv.h)
if(CSV_LIBRARY AND CSV_INCLUDE_DIR)
  target_sources(fusile_objects PRIVATE csv_parser.cpp)
  target_include_directories(fusile_objects SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
  target_link_libraries(fusile_objects PUBLIC ${CSV_LIBRARY})
else()
  message(STATUS "Building without CSV files: install libcsv")
  target_sources(fusile_objects PRIVATE csv_absent.cpp)
endif()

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
