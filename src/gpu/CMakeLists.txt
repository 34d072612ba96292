target_sources(fusile_objects PRIVATE accessors.cpp command_list.cpp dialect.cpp engine.cpp
  folds.cpp fork_guard.cpp fourier_pass.cpp map.cpp matrix_formulas.cpp merge_sort.cpp mtgp32.cpp
  numbers.cpp ordered_queue.cpp pacer.cpp panels.cpp parameters.cpp product.cpp program.cpp radix_sort.cpp
  rank_sort.cpp reduce.cpp row_sort.cpp row_stages.cpp scan.cpp scan_functions.cpp scatter.cpp
  sort.cpp sparse_product.cpp time_estimate.cpp transfers.cpp traversal.cpp)

file(GLOB kernels RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS kernels/*.kernel)
fusile_embed(fusile_objects ${kernels})
