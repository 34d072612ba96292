target_sources(fusile_objects PRIVATE arrange.cpp describe.cpp fuse.cpp grouping.cpp index_map.cpp
  inliner.cpp iteration_space.cpp launch_values.cpp reuse.cpp row_stages.cpp schedule.cpp
  signature.cpp step.cpp storing.cpp topological_order.cpp)
