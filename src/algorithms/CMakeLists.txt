target_sources(fusile_objects PRIVATE axes.cpp cumulative.cpp element_cache.cpp flags.cpp fold.cpp
  grouping.cpp histogram_edges.cpp host_copy.cpp host_mapping.cpp indexed.cpp indexing.cpp
  members.cpp order.cpp ordering.cpp page_faults.cpp range.cpp recognize.cpp reduce.cpp runs.cpp
  scan.cpp segments.cpp shuffle.cpp sorted_ranges.cpp totals.cpp transaction.cpp vector_buffer.cpp
  vector_state.cpp vector_storage.cpp writing.cpp)
