target_sources(fusile_objects PRIVATE equilibrate.cpp joining.cpp lu.cpp matmul.cpp parts.cpp
  solve.cpp)
