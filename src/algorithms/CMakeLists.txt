target_sources(fusile_objects PRIVATE axes.cpp cumulative.cpp grouping.cpp indexing.cpp marks.cpp
  order.cpp ordering.cpp runs.cpp scan.cpp segments.cpp sorted_ranges.cpp writing.cpp)
target_sources(fusile_objects PRIVATE element_cache.cpp indexed.cpp layers.cpp range.cpp recognize.cpp
  reduce.cpp shuffle.cpp transaction.cpp vector_storage.cpp)
