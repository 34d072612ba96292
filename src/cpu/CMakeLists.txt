target_sources(fusile_objects PRIVATE backend.cpp engine.cpp fold.cpp host_queue.cpp ir_writer.cpp
  jit.cpp kernels.cpp llvm_api.cpp philox.cpp primitives.cpp tile_runner.cpp
  tile_writer.cpp tiling.cpp transpose.cpp vector_function.cpp vectors.cpp
  launch.cpp merge_kernels.cpp merge_sort.cpp radix_kernels.cpp radix_sort.cpp scan.cpp
  scan_kernels.cpp scatter.cpp sort_rows.cpp)
target_sources(fusile_objects PRIVATE mtgp32.cpp)
target_sources(fusile_objects PRIVATE openblas.cpp product.cpp)
