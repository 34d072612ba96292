target_sources(fusile_objects PRIVATE fork_guard.cpp staging.cpp)
target_sources(fusile_objects PRIVATE accessors.cpp dialect.cpp engine.cpp map.cpp parameters.cpp
  program.cpp reduce.cpp traversal.cpp)
fusile_embed(fusile_objects kernels/indexing.kernel kernels/loop_check.kernel kernels/map.kernel
  kernels/echo.kernel kernels/philox.kernel kernels/reduce.kernel kernels/transpose.kernel)
target_sources(fusile_objects PRIVATE scan.cpp scan_functions.cpp scatter.cpp)
fusile_embed(fusile_objects kernels/scan.kernel kernels/scan_look_back.kernel
  kernels/scan_passes.kernel kernels/scan_warps.kernel kernels/scatter.kernel)
target_sources(fusile_objects PRIVATE mtgp32.cpp)
fusile_embed(fusile_objects kernels/mtgp32.kernel)
target_sources(fusile_objects PRIVATE merge_sort.cpp radix_sort.cpp rank_sort.cpp sort.cpp)
fusile_embed(fusile_objects kernels/merge_rows.kernel kernels/merge_runs.kernel
  kernels/merge_tiles.kernel kernels/radix_count.kernel kernels/radix_digits.kernel
  kernels/radix_scan.kernel kernels/radix_scatter.kernel kernels/rank_sort.kernel
  kernels/sort_keys.kernel)
target_sources(fusile_objects PRIVATE product.cpp)
fusile_embed(fusile_objects kernels/product.kernel kernels/product_values.kernel)
