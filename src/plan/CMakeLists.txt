target_sources(fusile_objects PRIVATE arrange.cpp backlog.cpp cuts.cpp describe.cpp fuse.cpp
  grouping.cpp index_map.cpp inliner.cpp iteration_space.cpp launch_values.cpp loop_history.cpp
  neighbours.cpp repetition.cpp reuse.cpp row_stages.cpp schedule.cpp segments.cpp signature.cpp
  step.cpp storing.cpp topological_order.cpp unrolling.cpp)
