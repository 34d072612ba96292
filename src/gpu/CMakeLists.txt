target_sources(fusile_objects PRIVATE accessors.cpp command_list.cpp dialect.cpp engine.cpp
  folds.cpp fork_guard.cpp map.cpp merge_sort.cpp mtgp32.cpp parameters.cpp product.cpp program.cpp
  pacer.cpp radix_sort.cpp rank_sort.cpp reduce.cpp row_stages.cpp scan.cpp scan_functions.cpp scatter.cpp
  sort.cpp staging.cpp time_estimate.cpp traversal.cpp)

fusile_embed(fusile_objects kernels/fold.kernel kernels/groups.kernel kernels/indexing.kernel
  kernels/mailbox.kernel
  kernels/map.kernel kernels/merge_rows.kernel kernels/merge_runs.kernel kernels/merge_tiles.kernel
  kernels/mtgp32.kernel kernels/philox.kernel kernels/product.kernel kernels/product_values.kernel
  kernels/radix_count.kernel kernels/radix_digits.kernel kernels/radix_scan.kernel
  kernels/radix_scatter.kernel kernels/rank_sort.kernel kernels/reduce.kernel
  kernels/row_stage.kernel kernels/rows.kernel kernels/scan.kernel kernels/scan_look_back.kernel
  kernels/scan_passes.kernel kernels/scan_warps.kernel kernels/scatter.kernel
  kernels/sort_keys.kernel kernels/stage_names.kernel kernels/status.kernel kernels/teams.kernel
  kernels/soft_f64.kernel kernels/transpose.kernel)
