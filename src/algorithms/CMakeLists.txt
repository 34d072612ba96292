target_sources(fusile_objects PRIVATE axes.cpp chosen_elements.cpp compaction.cpp cumulative.cpp
  element_cache.cpp exact_sums.cpp expansion.cpp flags.cpp fold.cpp grouping.cpp histogram_edges.cpp
  host_copy.cpp host_mapping.cpp indexed.cpp indexing.cpp members.cpp order.cpp ordering.cpp
  padding.cpp page_faults.cpp quantiles.cpp range.cpp recognize.cpp reduce.cpp row_sort.cpp
  row_updates.cpp runs.cpp scan.cpp segments.cpp selection.cpp sets.cpp short_segments.cpp
  shuffle.cpp sorted_ranges.cpp sparse.cpp tally.cpp totals.cpp transaction.cpp vector_buffer.cpp
  vector_state.cpp vector_storage.cpp writing.cpp)
