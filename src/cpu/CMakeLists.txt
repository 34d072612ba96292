target_sources(fusile_objects PRIVATE backend.cpp engine.cpp factorisations.cpp fold.cpp
  fourier_kernels.cpp fourier_pass.cpp host_queue.cpp ir_writer.cpp jit.cpp job.cpp kernels.cpp
  lapack.cpp llvm_api.cpp map.cpp merge_kernels.cpp merge_sort.cpp mtgp32.cpp openblas.cpp
  philox.cpp primitives.cpp product.cpp radix_kernels.cpp radix_sort.cpp row_stages.cpp scan.cpp
  scan_kernels.cpp scatter.cpp sort_rows.cpp sparse_product.cpp tile_runner.cpp tile_writer.cpp
  tiling.cpp transpose.cpp vector_function.cpp vectors.cpp)
