target_sources(fusile_objects PRIVATE arrange.cpp cache.cpp describe.cpp fuse.cpp grouping.cpp
  inliner.cpp reuse.cpp routes.cpp schedule.cpp signature.cpp step.cpp storing.cpp survey.cpp)
