target_sources(fusile_objects PRIVATE axes.cpp cumulative.cpp grouping.cpp indexing.cpp marks.cpp
  order.cpp ordering.cpp runs.cpp scan.cpp segments.cpp sorted_ranges.cpp writing.cpp)
target_sources(fusile_objects PRIVATE element_cache.cpp host_copy.cpp host_mapping.cpp indexed.cpp
  range.cpp recognize.cpp reduce.cpp shuffle.cpp transaction.cpp vector_buffer.cpp vector_state.cpp
  vector_storage.cpp)
