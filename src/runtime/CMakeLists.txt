find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
target_include_directories(fusile_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(fusile_objects PUBLIC ${XXHASH_LIBRARY} TBB::tbb)
target_link_libraries(fusile_objects PRIVATE nlohmann_json::nlohmann_json)
target_sources(fusile_objects PRIVATE backend.cpp counters.cpp device.cpp disk_cache.cpp
  evaluation.cpp fourier_pass.cpp kernel_cache.cpp labels.cpp launcher.cpp llvm_library.cpp log.cpp
  memory_pool.cpp orphans.cpp product.cpp profiler.cpp readers.cpp registry.cpp schedule_cache.cpp
  shared_library.cpp threads.cpp trace.cpp transfers.cpp)
if(APPLE)
  target_sources(fusile_objects PRIVATE exit_macos.cpp)
else()
  target_sources(fusile_objects PRIVATE exit.cpp)
endif()
