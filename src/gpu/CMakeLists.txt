target_sources(fusile_objects PRIVATE accessors.cpp command_list.cpp dialect.cpp engine.cpp
  folds.cpp fork_guard.cpp fourier_pass.cpp map.cpp merge_sort.cpp mtgp32.cpp pacer.cpp
  parameters.cpp product.cpp program.cpp radix_sort.cpp rank_sort.cpp reduce.cpp row_sort.cpp
  row_stages.cpp scan.cpp scan_functions.cpp scatter.cpp sort.cpp staging.cpp time_estimate.cpp
  traversal.cpp)

set(kernels fold fourier_lines fourier_pass groups held_rows held_share held_stage indexing mailbox
  map merge_rows merge_runs merge_tiles mtgp32 philox product product_matrices product_values
  radix_count radix_digits radix_scan radix_scatter rank_sort reduce row_scan row_sort row_stage
  rows scan scan_look_back scan_passes scan_totals scan_warps scatter soft_f64 sort_keys stage_names
  status team_total teams transpose)
list(TRANSFORM kernels REPLACE ".+" "kernels/\\0.kernel")
fusile_embed(fusile_objects ${kernels})
